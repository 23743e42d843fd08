package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/elfhost/elfhost/internal/text/lazy"
)

// chain reads an assignment, or pipelines joined by && and ||.
func (p *parser) chain() Node {
	defer p.nest()()
	start := p.at
	head := p.head()
	if head != nil {
		if operator := p.assignmentOperator(); operator != "" {
			p.checkTarget(head, operator == "=")
			p.skipLines()
			value := p.statement()
			return &Assign{p.span(start), head, value, operator}
		}
	}
	chain := &Chain{}
	for {
		chain.Pipelines = append(chain.Pipelines, p.pipeline(head))
		if !p.accept("&&") && !p.accept("||") {
			break
		}
		chain.Operators = append(chain.Operators, p.source[p.at-2:p.at])
		p.skipLines()
		head = p.head()
	}
	if chain.Background = p.accept("&"); !chain.Background && !p.endsStatement() {
		p.unexpected()
	}
	chain.Span = p.span(start)
	return chain
}

// head reads the expression that starts a pipeline, unless a command does.
func (p *parser) head() Node {
	if !p.seesOperand() {
		return nil
	}
	defer p.commas(true)()
	return p.expression()
}

func (p *parser) assignmentOperator() string {
	if p.skip(); isDash(p.peek()) && p.second() == '=' {
		p.next()
		p.next()
		return "-="
	}
	for _, operator := range [...]string{"=", "+=", "*=", "/=", "%=", "??="} {
		if p.accept(operator) {
			return operator
		}
	}
	return ""
}

// checkTarget refuses what cannot be assigned to. several says that it may be a list.
func (p *parser) checkTarget(target Node, several bool) {
	switch target := target.(type) {
	case *Variable:
		if target.Drive != "using" {
			return
		}
	case *Member:
		if !target.Call && !target.IfSet && !usesCaller(target) {
			return
		}
	case *Index:
		if !target.IfSet && !usesCaller(target) {
			return
		}
	case *Cast:
		if _, automatic := target.Value.(*Variable); (target.Type.Name != "ref" || automatic) && !target.Type.is("void") {
			p.checkTarget(target.Value, false)
			return
		}
	case *Array:
		if several {
			for _, item := range target.Items {
				p.checkTarget(item, false)
			}
			return
		}
	}
	p.fail("this cannot be assigned to")
}

// usesCaller reports whether node is $using:name or a part of that.
func usesCaller(node Node) bool {
	switch node := node.(type) {
	case *Member:
		return usesCaller(node.Target)
	case *Index:
		return usesCaller(node.Target)
	case *Variable:
		return node.Drive == "using"
	}
	return false
}

// pipeline reads stages. head is the first, if that is an expression.
func (p *parser) pipeline(head Node) (stages Pipeline) {
	for {
		stage := Stage{Node: head}
		if head == nil {
			stage = p.command()
		}
		for streams := map[string]bool{}; head != nil && p.redirect(&stage, streams); {
		}
		stages, head = append(stages, stage), nil
		after := p.at
		if p.skipToPipe(); p.sees("||") || !p.accept("|") {
			p.at = after
			return stages
		}
		if p.skipLines(); p.seesOperand() {
			p.fail("an expression follows a pipe")
		}
	}
}

// skipToPipe passes a line end and whole lines of comment, since a pipe may start the line after them.
func (p *parser) skipToPipe() {
	for p.skip(); p.newline(); p.skip() {
		if p.while(isSpace); !p.sees("#") && !p.sees("<#") {
			return
		}
	}
}

var redirection = lazy.Regexp(`^([1-6*]?)>(&[12]|>)?`)

// redirect reads a redirection, if one comes next. streams holds those that the stage has already redirected.
func (p *parser) redirect(stage *Stage, streams map[string]bool) bool {
	if p.skip(); p.peek() != '>' && p.second() != '>' {
		return false
	}
	match := redirection().FindStringSubmatch(p.rest())
	if match == nil {
		return false
	}
	stream, mode := (match[1] + "1")[:1], match[2]
	if mode == "&2" || mode == "&1" && stream == "1" {
		p.fail("PowerShell has no %s", match[0])
	}
	p.distinct(streams, stream, "stream is redirected")
	if p.at += len(match[0]); mode != "&1" {
		p.skip()
		stage.Redirects = append(stage.Redirects, Redirect{stream[0], mode == ">", p.single()})
	}
	return true
}

func (p *parser) command() (stage Stage) {
	start, command := p.at, &Command{}
	command.Dot = p.seesDot()
	switch {
	case command.Dot || p.sees("&") && !p.sees("&&"):
		p.next()
		p.skip()
		command.Name = p.single()
	case isDash(p.peek()) || oneOf(p.peek(), "<>=*$@]!+") || p.sees("%=") || p.sees("/=") || p.sees("??"):
		p.unexpected()
	default:
		command.Name = p.word()
		if _, plain := command.Name.(*Literal); !plain {
			p.fail("a command's name holds a variable; put & in front of it")
		}
	}
	last, flagsEnded := p.at, false
	for streams := map[string]bool{}; ; last = p.at {
		if p.redirect(&stage, streams) {
			continue
		}
		if p.endsStatement() || oneOf(p.peek(), "|&") {
			break
		}
		from := p.at
		arg := p.element(flagsEnded)
		if word, ok := arg.(*Literal); ok && word.Form == Bare {
			if word.Text == "--%" {
				arg = p.verbatim()
			} else if !flagsEnded && isEndOfFlags(p.source[from:p.at]) {
				word.Text, flagsEnded = "--", true
			}
		}
		command.Args = append(command.Args, arg)
	}
	after := p.at
	p.at = last
	command.Span, stage.Node = p.span(start), command
	p.at = after
	return stage
}

// seesDot reports whether a dot comes next that is not the start of a word.
func (p *parser) seesDot() bool {
	return p.peek() == '.' && (endsWord(p.second()) || oneOf(p.second(), `$"'`))
}

// verbatim reads the rest of a command after --%.
func (p *parser) verbatim() Node {
	p.while(isSpace)
	start, quoted := p.at, false
	rest := p.while(func(char rune) bool {
		quoted = quoted != isDoubleQuote(char)
		return !isNewline(char) && (quoted || char != '|' && !p.sees("&&"))
	})
	return &Literal{p.span(start), rest, Verbatim}
}

// element reads a parameter or an argument.
func (p *parser) element(flagsEnded bool) Node {
	start := p.at
	name, ok := p.parameterName()
	if !ok {
		return p.argument()
	}
	parameter := &Parameter{Name: name}
	switch colon := p.accept(":"); {
	case flagsEnded:
		return &Literal{p.span(start), p.source[start:p.at], Bare}
	case colon:
		p.skip()
		parameter.Value = p.checkValue(p.argument())
	}
	parameter.Span = p.span(start)
	return parameter
}

// parameterName reads -Name, if that comes next.
func (p *parser) parameterName() (string, bool) {
	start := p.at
	if isDash(p.next()) && (isLetter(p.peek()) || p.peek() == '?') {
		name := p.while(func(char rune) bool { return !endsWord(char) && !oneOf(char, ".[:") && !isQuote(char) })
		if !isQuote(p.peek()) {
			return name, true
		}
		if strings.ContainsAny(name, "$`") {
			p.unexpected()
		}
	}
	p.at = start
	return "", false
}

// single reads one value, where a list is not allowed.
func (p *parser) single() Node { return p.checkValue(p.operandOrWord()) }

// checkValue refuses the arguments that are not values.
func (p *parser) checkValue(arg Node) Node {
	switch arg := arg.(type) {
	case *Variable:
		if arg.Splat {
			p.fail("a splat stands where a value is needed")
		}
	case *Literal:
		if arg.Form == Bare && (arg.Text == "--%" || isEndOfFlags(arg.Text)) {
			p.fail("%s stands where a value is needed", arg.Text)
		}
	}
	return arg
}

func isEndOfFlags(word string) bool {
	return utf8.RuneCountInString(word) == 2 && strings.TrimFunc(word, isDash) == ""
}

// argument reads one value, or several joined by commas.
func (p *parser) argument() Node {
	start := p.at
	items := []Node{p.operandOrWord()}
	for {
		after := p.at
		if p.skip(); !p.accept(",") {
			p.at = after
			break
		}
		p.skipLines()
		items = append(items, p.operandOrWord())
	}
	if len(items) == 1 {
		return items[0]
	}
	for _, item := range items {
		p.checkValue(item)
	}
	return &Array{p.span(start), items}
}

// operandOrWord reads one value among a command's arguments, where most text needs no quotes.
func (p *parser) operandOrWord() Node {
	start := p.at
	switch char := p.peek(); {
	case oneOf(char, "<>") || p.second() == '>' && redirection().MatchString(p.rest()):
		p.unexpected()
	case char == ']' || p.seesDot():
		p.next()
		return &Literal{p.span(start), string(char), Bare}
	case char == '@' && isVariablePart(p.second()):
		splat := p.variable()
		if endsWord(p.peek()) {
			return splat
		}
		if oneOf(p.peek(), ".[=") || p.sees("::") {
			p.unexpected()
		}
	case p.seesVariable():
		variable := p.variable()
		special := oneOf(rune(p.source[start+1]), "$^?")
		if endsWord(p.peek()) || !special && (oneOf(p.peek(), ".[") || (p.sees("::") || p.sees("=")) && p.source[start+1] != '{') {
			return p.members(start, variable, true)
		}
	case char == ':' && isLetter(p.second()): // PowerShell takes it for a label, and expands nothing in it
		if strings.ContainsAny(p.while(func(char rune) bool { return !endsWord(char) }), "$`'\"‘’‚‛“”„") {
			p.unexpected()
		}
	case isQuote(char) || oneOf(char, "({@") || p.sees("$("):
		return p.members(start, p.primary(), true)
	case isDash(char):
		if name, ok := p.parameterName(); ok { // where a value is needed, a parameter is text
			if oneOf(p.peek(), ".[:") || strings.ContainsAny(name, "$`") {
				p.unexpected()
			}
			return &Literal{p.span(start), p.source[start:p.at], Bare}
		}
	}
	p.at = start
	return p.word()
}
