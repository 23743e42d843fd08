package cmd

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/text/lazy"
)

// node is a *simple, *sequence, *group, *condition or *loop, or nil for nothing.
type node any

type (
	// simple is a command. Its text keeps its quotes, but has lost its carets and redirections.
	simple struct {
		text      string
		redirects []redirect
	}

	// redirect has an operator of "<", ">" or ">>".
	redirect struct {
		operator, file string
		errors         bool
	}

	// sequence is commands joined by &, &&, || and |. operators[i] follows parts[i].
	sequence struct {
		parts     []node
		operators []string
	}

	group struct {
		body      []node
		redirects []redirect
	}

	// condition is an if. exists is the file that it looks for, if any.
	condition struct {
		exists          string
		then, otherwise node
	}

	// loop is a for. Its mode is "", "/d", "/r", "/l" or "/f", and option is the folder of /r or the options of /f.
	loop struct {
		mode, option, set string
		variable          byte
		body              node
	}

	// label is a place that goto and call lead to.
	label struct{}
)

// Limits on one line, with its brackets.
const (
	maxDepth    = 50
	maxCommands = 10_000
)

const (
	spaces     = " \t\r\v\f"
	delimiters = spaces + ",;="
)

type parser struct {
	text string
	// depth counts all nesting, and brackets only that in which ")" ends a command.
	depth, brackets int
	commands        int
	failure         string
}

// fail notes the first error, and ends the parse.
func (p *parser) fail(message string) {
	if p.text = ""; p.failure == "" {
		p.failure = message
	}
}

func (p *parser) skip(chars string) { p.text = strings.TrimLeft(p.text, chars) }

func (p *parser) accept(prefix string) (seen bool) {
	p.text, seen = strings.CutPrefix(p.text, prefix)
	return seen
}

func (p *parser) endsLine() bool {
	return p.text == "" || p.text[0] == '\n' || p.text[0] == ')' && p.brackets > 0
}

func (p *parser) skipLine() {
	p.text = strings.TrimLeftFunc(p.text, func(char rune) bool { return char != '\n' })
}

// line reads up to the end of a line, and any further lines that brackets hold.
func (p *parser) line() node {
	if p.depth++; p.depth > maxDepth {
		p.fail("it is nested too deeply")
	}
	defer func() { p.depth-- }()
	var all sequence
	for {
		part := p.command()
		all.parts = append(all.parts, part)
		p.skip(spaces)
		operator := ""
		for _, each := range [...]string{"&&", "||", "&", "|"} {
			if operator == "" && p.accept(each) {
				operator = each
			}
		}
		if part == nil && (operator != "" || len(all.operators) > 0 && all.operators[len(all.operators)-1] != "&") {
			p.fail("a command is missing")
		}
		if operator == "" {
			return &all
		}
		all.operators = append(all.operators, operator)
	}
}

// acceptWord reads a keyword, which carets may interrupt.
func (p *parser) acceptWord(keywords ...string) string {
	ahead := *p
	ahead.skip(delimiters)
	ahead.text = ahead.text[:min(len(ahead.text), 64)]
	length := len(ahead.text)
	word := strings.ToLower(ahead.word(delimiters + "("))
	if !slices.Contains(keywords, word) {
		return ""
	}
	p.skip(delimiters)
	p.text = p.text[length-len(ahead.text):]
	return word
}

// word reads up to one of the stops, an operator or the line's end, outside quotes.
func (p *parser) word(stops string) string {
	var word strings.Builder
	for quoted := false; p.text != "" && p.text[0] != '\n'; p.text = p.text[1:] {
		switch char := p.text[0]; {
		case char == '"':
			quoted = !quoted
		case quoted:
		case char == '^':
			if p.text = p.text[1:]; !p.accept("\r\n") {
				p.accept("\n")
			}
			if p.text == "" {
				return word.String()
			}
		case p.endsLine() || strings.IndexByte(stops+"&|<>", char) >= 0:
			return word.String()
		}
		if p.text[0] != '\r' {
			word.WriteByte(p.text[0])
		}
	}
	return word.String()
}

// operand reads a word that must be there.
func (p *parser) operand() string {
	p.skip(delimiters)
	word := p.word(delimiters)
	if word == "" {
		p.fail("a word is missing")
	}
	return word
}

func (p *parser) command() node {
	if p.commands++; p.commands > maxCommands {
		p.fail("it has too many commands")
	}
	p.skip(delimiters + "@")
	before := p.redirects()
	p.skip(delimiters + "@")
	switch {
	case strings.HasPrefix(p.text, ":") && before == nil && p.depth == 1:
		p.skipLine()
		return label{}
	case p.accept("("):
		body := p.group()
		return &group{body, append(before, p.redirects()...)}
	case p.brackets == 0 && strings.HasPrefix(p.text, ")"):
		p.fail(`a ")" closes nothing`)
	}
	switch p.acceptWord("if", "for", "rem", "else") {
	case "if":
		return &group{[]node{p.condition()}, before}
	case "for":
		return &group{[]node{p.loop()}, before}
	case "else":
		p.fail(`an "else" follows no bracket`)
	case "rem":
		p.skipLine()
		return &group{nil, before}
	}
	command := &simple{redirects: before}
	var text strings.Builder
	for {
		word := p.word("")
		if n := len(word); n > 1 && strings.HasPrefix(p.text, ">") && isDigit(word[n-1]) && strings.IndexByte(delimiters, word[n-2]) >= 0 {
			text.WriteString(word[:n-1])
			command.redirects = append(command.redirects, p.redirect(word[n-1])...)
			continue
		}
		if text.WriteString(word); p.text == "" || p.text[0] != '<' && p.text[0] != '>' {
			break
		}
		command.redirects = append(command.redirects, p.redirect('1')...)
	}
	if command.text = text.String(); command.text == "" && command.redirects == nil {
		return nil
	}
	return command
}

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

// redirects reads any that come next.
func (p *parser) redirects() (all []redirect) {
	for {
		stream := byte('1')
		if p.skip(spaces); len(p.text) > 1 && isDigit(p.text[0]) && p.text[1] == '>' {
			stream, p.text = p.text[0], p.text[1:]
		}
		if p.text == "" || p.text[0] != '<' && p.text[0] != '>' {
			return all
		}
		all = append(all, p.redirect(stream)...)
	}
}

// redirect reads one, and returns nothing if it only joins two streams.
func (p *parser) redirect(stream byte) []redirect {
	operator := p.text[:1]
	if p.text = p.text[1:]; operator == ">" && p.accept(">") {
		operator = ">>"
	}
	if len(p.text) > 1 && p.text[0] == '&' && isDigit(p.text[1]) {
		p.text = p.text[2:]
		return nil
	}
	return []redirect{{operator, unquote(p.operand()), stream != '1'}}
}

func unquote(word string) string { return strings.ReplaceAll(word, `"`, "") }

// group reads lines up to a closing bracket.
func (p *parser) group() (body []node) {
	p.brackets++
	defer func() { p.brackets-- }()
	for p.skip(spaces + "\n"); !p.accept(")"); p.skip(spaces + "\n") {
		if p.text == "" {
			p.fail(`a ")" is missing`)
			break
		}
		if strings.HasPrefix(p.text, "::") {
			p.skipLine()
		} else if body = append(body, p.line()); !p.endsLine() {
			p.fail("text follows a bracket")
		}
	}
	return body
}

// branch reads the command that an if or a for runs.
func (p *parser) branch() node {
	if p.skip(delimiters); p.endsLine() {
		p.fail("a command is missing")
	}
	return p.line()
}

func (p *parser) condition() node {
	var parsed condition
	p.acceptWord("/i")
	p.acceptWord("not")
	switch p.acceptWord("exist", "defined", "errorlevel", "cmdextversion") {
	case "exist":
		parsed.exists = unquote(p.operand())
	case "":
		p.operand()
		if p.skip(spaces); !p.accept("==") && p.acceptWord("equ", "neq", "lss", "leq", "gtr", "geq") == "" {
			p.fail("an if has no comparison")
		}
		fallthrough
	default:
		p.operand()
	}
	if parsed.then = p.branch(); p.acceptWord("else") != "" {
		parsed.otherwise = p.branch()
	}
	return &parsed
}

var loopVariable = lazy.Regexp(`^%%?[!-~]$`)

func (p *parser) loop() node {
	var parsed loop
	for mode := "?"; mode != ""; {
		if mode = p.acceptWord("/d", "/r", "/l", "/f"); mode != "" && parsed.mode != "/r" {
			parsed.mode = mode
		}
	}
	word := p.operand()
	if !loopVariable().MatchString(word) && (parsed.mode == "/r" || parsed.mode == "/f") {
		parsed.option, word = unquote(word), p.operand()
	}
	if !loopVariable().MatchString(word) || p.acceptWord("in") == "" {
		p.fail("a for has no variable")
		return nil
	}
	if p.skip(spaces); !p.accept("(") {
		p.fail("a for has no list")
	}
	parsed.variable = word[len(word)-1]
	for parsed.set = p.word(")"); p.accept("\n"); {
		parsed.set += " " + p.word(")")
	}
	if !p.accept(")") || p.acceptWord("do") == "" {
		p.fail(`a for has no ") do"`)
	}
	parsed.body = p.branch()
	return &parsed
}
