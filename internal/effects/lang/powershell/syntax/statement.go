package syntax

import (
	"slices"
	"strings"
)

// statements reads up to a closing bracket or the end. It appends as it goes, so that an error leaves those before it.
func (p *parser) statements(list *[]Node) {
	for p.skipSeparators(); !p.endsStatement(); p.skipSeparators() {
		statement := p.statement()
		*list = append(*list, statement)
	}
}

// body reads statements in braces.
func (p *parser) body() (list []Node) {
	p.open("{")
	p.statements(&list)
	p.expect("}")
	return list
}

func (p *parser) loopBody() []Node {
	p.loops++
	defer func() { p.loops-- }()
	return p.body()
}

// condition reads a pipeline in round brackets.
func (p *parser) condition() Node {
	p.open("(")
	inner := p.chain()
	p.close(")")
	return inner
}

func (p *parser) statement() Node {
	defer p.nest()()
	start := p.at
	if p.peek() == ':' && isLetter(p.second()) {
		p.next()
		p.while(isNamePart)
		ended := endsWord(p.peek())
		if p.skipLines(); !ended || !slices.Contains([]string{"for", "foreach", "while", "do", "switch"}, p.keyword()) {
			p.fail("a label needs a loop")
		}
	}
	keyword := p.keyword()
	p.at += len(keyword)
	switch keyword {
	case "if":
		return p.ifStatement(start)
	case "for":
		return p.forStatement(start)
	case "foreach":
		return p.foreach(start)
	case "while":
		loop := &Loop{Condition: p.condition(), Body: p.loopBody()}
		loop.Span = p.span(start)
		return loop
	case "do":
		return p.do(start)
	case "switch":
		return p.switchStatement(start)
	case "try":
		return p.try(start)
	case "trap":
		if p.skipLines(); p.sees("[") {
			p.typeName()
		}
		body := p.body()
		return &Trap{p.span(start), body}
	case "function", "filter":
		return p.function(start, keyword)
	case "return", "exit", "throw", "break", "continue":
		return p.jump(start, keyword)
	case "class":
		return p.class(start)
	case "enum":
		return p.enum(start)
	case "using", "data", "configuration", "workflow", "parallel", "sequence", "from", "define", "var", "dynamicparam":
		p.at = start
		p.fail("%q is not read here", keyword)
	}
	p.at = start
	return p.chain()
}

func (p *parser) ifStatement(start int) Node {
	var clauses []Clause
	for more := true; more; more = p.acceptKeyword("elseif") {
		clauses = append(clauses, Clause{p.condition(), p.body()})
	}
	if p.acceptKeyword("else") {
		clauses = append(clauses, Clause{Body: p.body()})
	}
	return &If{p.span(start), clauses}
}

func (p *parser) forStatement(start int) Node {
	loop := &Loop{}
	p.open("(")
	for _, part := range []*Node{&loop.Init, &loop.Condition, &loop.Step} {
		if !p.endsStatement() {
			*part = p.chain()
		}
		if p.skip(); part != &loop.Step {
			p.accept(";")
		}
		p.skipLines()
	}
	p.expect(")")
	loop.Body = p.loopBody()
	loop.Span = p.span(start)
	return loop
}

func (p *parser) foreach(start int) Node {
	if p.open("("); !p.seesVariable() {
		p.unexpected()
	}
	loop := &Foreach{Variable: p.variable()}
	if !endsWord(p.peek()) || !p.acceptKeyword("in") {
		p.fail(`an "in" is missing`)
	}
	p.skipLines()
	loop.In = p.chain()
	p.close(")")
	loop.Body = p.loopBody()
	loop.Span = p.span(start)
	return loop
}

func (p *parser) do(start int) Node {
	loop := &Loop{Body: p.loopBody(), BodyFirst: true}
	if !p.acceptKeyword("while") && !p.acceptKeyword("until") {
		p.fail(`a "while" or "until" is missing`)
	}
	loop.Condition = p.condition()
	loop.Span = p.span(start)
	return loop
}

func (p *parser) switchStatement(start int) Node {
	node := &Switch{}
	for p.skipLines(); isDash(p.peek()); p.skip() {
		name, _ := p.parameterName()
		abbreviates := func(option string) bool { return name != "" && strings.HasPrefix(option, strings.ToLower(name)) }
		if abbreviates("file") && !node.File {
			p.skipLines()
			node.File, node.Subject = true, p.single()
		} else if !slices.ContainsFunc([]string{"regex", "wildcard", "exact", "casesensitive"}, abbreviates) {
			p.fail("switch has no such option")
		}
	}
	if !node.File {
		if !p.sees("(") {
			p.unexpected()
		}
		node.Subject = p.condition()
	}
	defaults := map[string]bool{}
	for p.open("{"); len(node.Clauses) == 0 || !p.accept("}"); p.skipSeparators() {
		if p.keyword() == "default" {
			p.distinct(defaults, "default", "default clause")
		}
		node.Clauses = append(node.Clauses, Clause{p.single(), p.loopBody()})
	}
	node.Span = p.span(start)
	return node
}

func (p *parser) try(start int) Node {
	node := &Try{Body: p.body()}
	caught := map[string]bool{}
	for p.acceptKeyword("catch") {
		if caught[""] {
			p.fail("a catch follows the one for every error")
		}
		p.skipLines()
		caught[""] = !p.sees("[")
		for more := !caught[""]; more; more = p.accept(",") {
			p.skipLines()
			name := strings.TrimPrefix(p.typeName().Name, "system.")
			if caught["exception"] {
				p.fail("a catch follows the one for every exception")
			}
			p.distinct(caught, name, "type is caught")
			p.skipLines()
		}
		node.Catches = append(node.Catches, p.body())
	}
	if p.acceptKeyword("finally") {
		inFinally, loops := p.inFinally, p.loops
		p.inFinally, p.loops = true, 0
		node.Finally = p.body()
		p.inFinally, p.loops = inFinally, loops
	} else if node.Catches == nil {
		p.fail(`a "catch" or "finally" is missing`)
	}
	node.Span = p.span(start)
	return node
}

func (p *parser) jump(start int, keyword string) Node {
	node := &Jump{Keyword: keyword}
	leavesLoop := keyword == "break" || keyword == "continue"
	switch p.skip(); {
	case p.endsStatement():
	case !leavesLoop:
		node.Value = p.chain()
	default:
		node.Value = p.memberName(true)
		if p.skip(); !p.endsStatement() {
			p.unexpected()
		}
	}
	if p.inFinally && (keyword == "return" || leavesLoop && (p.loops == 0 || node.Value != nil)) {
		p.fail("%s cannot leave a finally block", keyword)
	}
	node.Span = p.span(start)
	return node
}
