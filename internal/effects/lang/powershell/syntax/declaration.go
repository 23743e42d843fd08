package syntax

import (
	"strings"

	"github.com/elfhost/elfhost/internal/text/lazy"
)

// block reads a script block.
func (p *parser) block() *Block {
	defer p.nest()()
	start, block, inFinally := p.at, &Block{Braced: true}, p.inFinally
	p.inFinally = false
	p.expect("{")
	p.blockBody(block)
	p.expect("}")
	block.Span, p.inFinally = p.span(start), inFinally
	return block
}

// blockBody reads parameters, and then either statements or the named blocks of a function.
func (p *parser) blockBody(block *Block) {
	p.skipLines()
	if p.seesParams() {
		block.Attributes = p.types()
		p.acceptKeyword("param")
		block.Params = p.params()
	}
	p.skipSeparators()
	sections := map[string]*[]Node{"dynamicparam": &block.Begin, "begin": &block.Begin, "process": &block.Process, "end": &block.End, "clean": &block.End}
	if sections[p.keyword()] == nil {
		p.statements(&block.End)
		return
	}
	for seen := map[string]bool{}; sections[p.keyword()] != nil; p.skipSeparators() {
		name := p.keyword()
		p.distinct(seen, name, "block")
		p.at += len(name)
		*sections[name] = append(*sections[name], p.body()...)
	}
}

// seesParams reports whether "param (" comes next, after any attributes. It does not move.
func (p *parser) seesParams() bool {
	start, found := p.at, len(p.script.HereStrings)
	defer func() { p.at, p.script.HereStrings = start, p.script.HereStrings[:found] }()
	for p.sees("[") {
		if !attributeStart().MatchString(p.rest()) {
			return false
		}
		p.typeOrAttribute()
		p.skipLines()
	}
	if !p.acceptKeyword("param") {
		return false
	}
	p.skipLines()
	return p.sees("(")
}

func (p *parser) params() (params []Param) {
	names := map[string]bool{}
	p.list(func() {
		param := Param{Types: p.types()}
		if !p.seesVariable() {
			p.unexpected()
		}
		param.Variable = p.variable()
		p.distinct(names, param.Variable.Name, "parameter")
		constraints := map[string]bool{}
		for _, name := range param.Types {
			if !name.Attribute {
				p.distinct(constraints, "type", "kind of constraint")
			}
			if name.Name == "ordered" || name.is("void") {
				p.fail("[%s] cannot stand here", name.Name)
			}
		}
		if p.skipLines(); p.accept("=") {
			p.skipLines()
			param.Default = p.expression()
		}
		params = append(params, param)
	})
	return params
}

func (p *parser) function(start int, keyword string) Node {
	if p.skipLines(); !isLetter(p.peek()) {
		p.unexpected()
	}
	name, plain := p.word().(*Literal)
	if !plain {
		p.fail("a function's name holds a variable")
	}
	var params []Param
	p.skipLines()
	inline := p.sees("(")
	if inline {
		params = p.params()
		p.skipLines()
	}
	body := p.block()
	if inline && body.Params != nil {
		p.fail("a function has two lists of parameters")
	}
	body.Params = append(body.Params, params...)
	if keyword == "filter" && body.Process == nil {
		body.Process, body.End = body.End, nil
	}
	return &Function{p.span(start), name.Text, body}
}

func (p *parser) types() (list []*Type) {
	for ; p.sees("["); p.skipLines() {
		list = append(list, p.typeOrAttribute())
	}
	return list
}

// is reports whether t names a type of the System namespace.
func (t *Type) is(name string) bool { return strings.TrimPrefix(t.Name, "system.") == name }

var (
	attributeStart = lazy.Regexp(`^\[ *[\pL_][\pL\d_.]* *\(`)
	assembly       = lazy.Regexp(`^, *[A-Za-z][\w.]*(, *ContentType *= *WindowsRuntime)?`)
)

func (p *parser) typeOrAttribute() *Type {
	if !attributeStart().MatchString(p.rest()) {
		return p.typeName()
	}
	start := p.at
	p.next()
	attribute := &Type{Name: p.dottedName(), Attribute: true}
	names := map[string]bool{}
	p.list(func() {
		if !isLetter(p.peek()) {
			attribute.Args = append(attribute.Args, p.expression())
			return
		}
		from := p.at
		named := &Parameter{Name: p.while(isNamePart)}
		p.distinct(names, named.Name, "argument")
		if p.skip(); p.accept("=") {
			p.skipLines()
			named.Value = p.expression()
		}
		named.Span, attribute.Args = p.span(from), append(attribute.Args, named)
	})
	for _, arg := range attribute.Args {
		if !isConstant(arg) {
			p.fail("an attribute's argument is not a constant")
		}
	}
	p.close("]")
	attribute.Span = p.span(start)
	return attribute
}

func isConstant(node Node) bool {
	switch node := node.(type) {
	case nil, *Literal, *Block, *Type:
		return true
	case *Parameter:
		return isConstant(node.Value)
	case *Variable:
		name := strings.ToLower(node.Name)
		return node.Drive == "" && (name == "true" || name == "false" || name == "null")
	case *Operation:
		literal, ok := node.Operands[0].(*Literal)
		return ok && literal.Form == Number && node.Operator == "-" && len(node.Operands) == 1
	case *Member:
		name, ok := node.Target.(*Type)
		member, plain := node.Name.(*Literal)
		return ok && plain && node.Static && !node.Call && integerLimit().MatchString(name.Name+"::"+strings.ToLower(member.Text))
	}
	return false
}

var integerLimit = lazy.Regexp(`^(system\.)?(int|long|u?int(16|32|64))::(min|max)value$`)

// typeName reads [Name], where the name may have type arguments, array brackets or an assembly.
func (p *parser) typeName() *Type {
	start := p.at
	p.expect("[")
	name := p.fullName()
	p.at += len(assembly().FindString(p.rest()))
	p.expect("]")
	return &Type{Span: p.span(start), Name: name}
}

func (p *parser) dottedName() string {
	if p.while(isSpace); !isLetter(p.peek()) {
		p.fail("a type's name is missing")
	}
	name := p.while(func(char rune) bool {
		return isNamePart(char) || oneOf(char, ".+") || char == '`' && isDigit(p.second())
	})
	p.while(isSpace)
	return strings.ToLower(name)
}

var arrayBrackets = lazy.Regexp(`^(\[,{0,8}\]){1,8}`)

// fullName returns a type's name without its type arguments, and with "[]" if it is an array.
func (p *parser) fullName() string {
	defer p.nest()()
	name := p.dottedName()
	if !arrayBrackets().MatchString(p.rest()) && p.accept("[") {
		for more := true; more; more = p.accept(",") {
			if p.while(isSpace); p.sees("[") {
				p.typeName()
			} else {
				p.fullName()
			}
		}
		p.expect("]")
	}
	if brackets := arrayBrackets().FindString(p.rest()); brackets != "" {
		if p.at += len(brackets); strings.TrimPrefix(name, "system.") == "void" {
			p.fail("there is no array of void")
		}
		name += "[]"
	}
	return name
}

var namespace = lazy.Regexp(`^[a-z]\w*(\.[a-z]\w*)*$`)

// usings reads the using statements that may start a script.
func (p *parser) usings(block *Block) {
	for p.acceptKeyword("using") {
		start := p.at - len("using")
		p.skip()
		kind := p.keyword()
		p.at += len(kind)
		p.skip()
		var name string
		switch kind {
		case "namespace":
			if name = p.dottedName(); !namespace().MatchString(name) {
				p.unexpected()
			}
		case "module", "assembly":
			p.operandOrWord()
		default:
			p.unexpected()
		}
		block.Begin = append(block.Begin, &Declaration{p.span(start), "using " + kind, name, nil})
		if p.skip(); !p.endsStatement() {
			p.unexpected()
		}
		p.accept(";")
	}
}

func (p *parser) declarationName() string {
	if p.skipLines(); !isLetter(p.peek()) {
		p.unexpected()
	}
	return p.while(isNamePart)
}

// class finds the code in a class. It does not make PowerShell's many checks of one.
func (p *parser) class(start int) Node {
	node := &Declaration{Keyword: "class", Name: p.declarationName()}
	p.skipLines()
	for more := p.accept(":"); more; more = p.accept(",") {
		p.fullName()
	}
	p.open("{")
	for p.skipSeparators(); !p.accept("}"); p.skipSeparators() {
		switch {
		case p.sees("["):
			node.Code = append(node.Code, p.typeOrAttribute())
		case p.acceptKeyword("static") || p.acceptKeyword("hidden"):
		case p.seesVariable():
			if p.variable(); p.assignmentOperator() != "" {
				p.skipLines()
				node.Code = append(node.Code, p.expression())
			}
		default:
			p.declarationName()
			params := p.params()
			if p.skipLines(); p.accept(":") {
				p.declarationName()
				p.list(func() { node.Code = append(node.Code, p.expression()) })
				p.skipLines()
			}
			method := p.block()
			method.Params, node.Code = params, append(node.Code, method)
		}
	}
	node.Span = p.span(start)
	return node
}

var enumValue = lazy.Regexp(`^= *(\d{1,9}|0x[[:xdigit:]]{1,7})`)

func (p *parser) enum(start int) Node {
	node, names := &Declaration{Keyword: "enum", Name: p.declarationName()}, map[string]bool{}
	p.distinct(p.enums, node.Name, "enum")
	p.open("{")
	for ; !p.accept("}"); p.skipSeparators() {
		p.distinct(names, p.declarationName(), "name")
		p.skip()
		p.at += len(enumValue().FindString(p.rest()))
		if p.while(isSpace); !p.endsStatement() && !p.sees("#") {
			p.unexpected()
		}
	}
	node.Span = p.span(start)
	return node
}
