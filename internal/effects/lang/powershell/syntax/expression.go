package syntax

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/text/lazy"
)

// precedence returns how tightly a binary operator binds, or 0 if it is none.
func precedence(operator string) int {
	switch operator {
	case "-and", "-or", "-xor":
		return 1
	case "-band", "-bor", "-bxor":
		return 2
	case "-is", "-isnot", "-as", "-join", "-shl", "-shr":
		return 3
	case "??":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "%":
		return 6
	case "-f":
		return 7
	case "..":
		return 8
	}
	if name, ok := strings.CutPrefix(operator, "-"); ok {
		if slices.Contains(comparisons, name) || oneOf(first(name), "ci") && slices.Contains(comparisons, name[1:]) {
			return 3
		}
	}
	return 0
}

// comparisons are the operators that may start with c or i, to heed or ignore letter case.
var comparisons = []string{"eq", "ne", "gt", "ge", "lt", "le", "like", "notlike", "match", "notmatch", "replace", "contains", "notcontains", "in", "notin", "split"}

var unaryOperators = []string{"+", "-", "++", "--", "!", ",", "-not", "-bnot", "-split", "-isplit", "-csplit", "-join"}

// operator returns the operator that comes next, if any, and where it ends. It does not move.
func (p *parser) operator() (operator string, after int) {
	start := p.at
	defer func() { after, p.at = p.at, start }()
	switch char := p.next(); {
	case isDash(char) && isDash(p.peek()):
		p.next()
		return "--", 0
	case isDash(char) && oneOf(p.peek(), "_?"):
	case isDash(char) && isLetter(p.peek()):
		return "-" + strings.ToLower(p.while(isLetter)), 0
	case p.peek() == '=' && char != ',' && char != '!', char == '*' && p.peek() == '>':
	case isDash(char):
		return "-", 0
	case oneOf(char, "+.?") && p.peek() == char:
		if p.next(); char != '?' || p.peek() != '=' {
			return p.source[start:p.at], 0
		}
	case char != end && oneOf(char, "+*/%!,"):
		return string(char), 0
	}
	return "", 0
}

// expression reads operators of every precedence, and "? :".
func (p *parser) expression() Node {
	defer p.nest()()
	start := p.at
	condition := p.binary(1)
	if p.skip(); !p.sees("?") || p.sees("??") {
		return condition
	}
	if p.next(); !endsWord(p.peek()) && !isQuote(p.peek()) && p.peek() != '$' {
		p.unexpected()
	}
	p.skipLines()
	yes := p.expression()
	if p.close(":"); !endsWord(p.peek()) && !isQuote(p.peek()) && p.peek() != '$' {
		p.unexpected()
	}
	p.skipLines()
	no := p.expression()
	return &Operation{p.span(start), "?", []Node{condition, yes, no}}
}

func (p *parser) binary(lowest int) Node {
	start := p.at
	left := p.array()
	for links := 0; ; links++ {
		before := p.at
		p.skip()
		operator, after := p.operator()
		level := precedence(operator)
		if level < lowest {
			p.at = before
			return left
		}
		p.lengthen(links)
		p.at = after
		p.skipLines()
		right := p.binary(level + 1)
		left = &Operation{p.span(start), operator, []Node{left, right}}
	}
}

func (p *parser) array() Node {
	start := p.at
	items := []Node{p.unary()}
	for !p.noCommas {
		after := p.at
		if p.skip(); !p.accept(",") {
			p.at = after
			break
		}
		p.skipLines()
		items = append(items, p.unary())
	}
	if len(items) == 1 {
		return items[0]
	}
	return &Array{p.span(start), items}
}

// seesOperand reports whether an expression comes next, as opposed to a command or an operator.
func (p *parser) seesOperand() bool {
	if operator, _ := p.operator(); slices.Contains(unaryOperators, operator) {
		return true
	}
	return isQuote(p.peek()) || oneOf(p.peek(), "([{@") || p.sees("$(") || p.seesVariable() || p.number() != ""
}

func (p *parser) unary() Node {
	start := p.at
	if operator, after := p.operator(); slices.Contains(unaryOperators, operator) {
		defer p.nest()()
		if operator == "," && p.noCommas || oneOf(first(operator), "+-!") && len(operator) == 1 && p.gluedToWord(after) {
			p.unexpected()
		}
		p.at = after
		p.skipLines()
		return p.operation(start, operator, p.unary())
	}
	if p.sees("[") {
		return p.typed()
	}
	operand := p.members(start, p.primary(), false)
	before := p.at
	p.skip()
	if operator, after := p.operator(); operator == "++" || operator == "--" {
		p.at = after
		return p.operation(start, operator, operand)
	}
	p.at = before
	return operand
}

// gluedToWord reports whether what follows a sign or "!" starts like a number but is none.
func (p *parser) gluedToWord(at int) bool {
	ahead := parser{source: p.source, at: at}
	return (isDigit(ahead.peek()) || ahead.peek() == '.') && ahead.number() == "" || p.peek() == '!' && isDigit(ahead.peek())
}

func (p *parser) operation(start int, operator string, operand Node) Node {
	switch operator {
	case ",":
		return &Array{p.span(start), []Node{operand}}
	case "++", "--":
		if _, cast := operand.(*Cast); cast {
			p.fail("this cannot be assigned to")
		}
		p.checkTarget(operand, false)
	}
	return &Operation{p.span(start), operator, []Node{operand}}
}

// typed reads a type and its static members, or a cast.
func (p *parser) typed() Node {
	defer p.nest()()
	start := p.at
	name := p.typeOrAttribute()
	after := p.at
	if name.Attribute {
		p.skipLines()
	} else if p.skip(); !p.seesOperand() || p.sees(",") || p.at == after && p.sees(".") {
		p.at = after
		return p.members(start, name, false)
	}
	value := p.unary()
	inner, twice := value.(*Cast)
	if name.Attribute && !isVariable(value) {
		p.fail("an attribute needs a variable")
	}
	if _, table := value.(*Table); name.Name == "ordered" && !table || twice && (name.Name == "ref" || inner.Type.Name == "ref") {
		p.fail("[%s] cannot stand here", name.Name)
	}
	return &Cast{p.span(start), name, value}
}

// isVariable reports whether node is a variable, with or without casts.
func isVariable(node Node) bool {
	if cast, ok := node.(*Cast); ok {
		return isVariable(cast.Value)
	}
	_, ok := node.(*Variable)
	return ok
}

var (
	number = lazy.Regexp(`(?i)^(0x[0-9a-f]{1,15}l?|0b[01]{1,31}|(\d+\.\d+|\.\d+|\d+)e[+-]?\d{1,2}|(\d{0,12}\.\d{1,20}|\d{1,12})[ld]|\d{0,99}\.\d+|\d{1,99})([kmgtp]b)?`)
	// oddNumber is what PowerShell may read as a number, and number does not.
	oddNumber = lazy.Regexp(`(?i)^(0x[0-9a-f]*|0b[01]*|[\d.]*\d[\d.]*(e[-+–—―]?\d*)?)(u?[lsy]|[udn])?([kmgtp]b)?`)
)

func endsNumber(char rune) bool { return endsWord(char) || isDash(char) || oneOf(char, "!#%*+./<=>]") }

// number returns the number that comes next, if any. It does not move.
func (p *parser) number() string {
	if !isDigit(p.peek()) && (p.peek() != '.' || !isDigit(p.second())) {
		return ""
	}
	digits := number().FindString(p.rest())
	rest := p.rest()[len(digits):]
	if len(digits) == 1 && first(rest) == '>' && p.progress != nil {
		p.fail("a redirection follows no command")
	}
	if digits != "" && endsNumber(first(rest)) && (first(rest) != '.' || strings.HasPrefix(rest, "..")) {
		return digits
	}
	if odd := oddNumber().FindString(p.rest()); p.progress != nil && (endsNumber(first(p.rest()[len(odd):])) || strings.Contains(odd, ".")) {
		p.fail("this form of number is not read")
	}
	return ""
}

func (p *parser) primary() Node {
	start := p.at
	switch {
	case isQuote(p.peek()):
		return p.quoted()
	case p.peek() == '@' && isQuote(p.second()):
		return p.hereString()
	case p.seesVariable():
		return p.variable()
	case p.sees("{"):
		return p.block()
	case p.sees("@{"):
		return p.table()
	case p.accept("$(") || p.accept("@("):
		var body []Node
		p.statements(&body)
		p.expect(")")
		return &Group{p.span(start), p.source[start], body}
	case p.sees("("):
		inner := p.condition()
		return &Group{p.span(start), '(', []Node{inner}}
	}
	digits := p.number()
	if digits == "" {
		p.unexpected()
	}
	p.at += len(digits)
	return &Literal{p.span(start), digits, Number}
}

// members reads the properties, calls and indexes that follow a value with no space between.
func (p *parser) members(start int, target Node, inCommand bool) Node {
	for links := 0; ; links++ {
		p.lengthen(links)
		if p.sees("<#") { // PowerShell looks past a comment for a member
			p.fail("a comment touches a value")
		}
		ifSet := (p.sees("?.") && !p.sees("?..") || p.sees("?[")) && p.accept("?")
		before := p.at
		switch {
		case p.accept("["):
			restore := p.commas(true)
			p.skipLines()
			index := p.expression()
			p.close("]")
			restore()
			target = &Index{p.span(start), target, index, ifSet}
		case !p.sees("..") && (p.accept(".") || p.accept("::")):
			if inCommand && (p.done() || isSpace(p.peek()) || isNewline(p.peek())) && !ifSet {
				p.at = before
				return target
			}
			member := &Member{Target: target, Static: p.source[before] == ':', IfSet: ifSet}
			if !inCommand {
				p.skipLines()
			}
			member.Name = p.memberName(inCommand)
			if !inCommand && p.sees("[") {
				p.at += max(len(typeArguments().FindString(p.rest()))-1, 0)
			}
			p.callArguments(member)
			member.Span, target = p.span(start), member
		default:
			return target
		}
	}
}

func (p *parser) memberName(inCommand bool) Node {
	start := p.at
	switch {
	case isLetter(p.peek()):
		name := p.while(isNamePart)
		return &Literal{p.span(start), name, Bare}
	case p.seesVariable():
		variable := p.variable()
		if inCommand && !endsWord(p.peek()) && !oneOf(p.peek(), ".[") {
			p.unexpected()
		}
		return variable
	case !isQuote(p.peek()) && !p.sees("(") && !p.sees("$("):
		p.unexpected()
	}
	return p.primary()
}

var typeArguments = lazy.Regexp(`^\[[A-Za-z][\w.]*(, ?[A-Za-z][\w.]*)*\]\(`)

// callArguments reads (a, b), or the lone script block of .Where{...}, if either comes next.
func (p *parser) callArguments(member *Member) {
	switch {
	case p.sees("{"):
		member.Call, member.Args = true, []Node{p.block()}
	case p.sees("("):
		member.Call = true
		p.list(func() { member.Args = append(member.Args, p.expression()) })
	}
}

// list reads items between brackets, separated by commas.
func (p *parser) list(item func()) {
	defer p.commas(false)()
	if p.open("("); p.accept(")") {
		return
	}
	for {
		item()
		if p.skipLines(); !p.accept(",") {
			p.expect(")")
			return
		}
		p.skipLines()
	}
}

func (p *parser) table() Node {
	start, table, keys := p.at, &Table{}, map[string]bool{}
	for p.open("@{"); !p.accept("}"); p.skipSeparators() {
		var key Node
		if isLetter(p.peek()) {
			key = p.memberName(false)
		} else {
			restore := p.commas(false)
			key = p.expression()
			restore()
		}
		if literal, ok := key.(*Literal); ok {
			p.distinct(keys, literal.Text, "key")
		}
		p.skip()
		p.expect("=")
		p.skipLines()
		table.Keys, table.Values = append(table.Keys, key), append(table.Values, p.statement())
		if p.skip(); !p.endsStatement() {
			p.unexpected()
		}
	}
	table.Span = p.span(start)
	return table
}
