package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/elfhost/elfhost/internal/text/lazy"
)

// pieces collects text, and the variables and subexpressions in it.
type pieces struct {
	parts []Node
	plain strings.Builder
}

func (t *pieces) flush() {
	if t.plain.Len() > 0 {
		t.parts = append(t.parts, &Literal{Text: t.plain.String(), Form: Quoted})
		t.plain.Reset()
	}
}

func (t *pieces) add(part Node) {
	t.flush()
	t.parts = append(t.parts, part)
}

func (t *pieces) node(span Span, form Form) Node {
	if t.parts == nil {
		return &Literal{span, t.plain.String(), form}
	}
	t.flush()
	return &Interpolation{span, t.parts, form}
}

// word reads a bare word, which may have quoted parts.
func (p *parser) word() Node {
	start := p.at
	var t pieces
	for !endsWord(p.peek()) {
		if isQuote(p.peek()) {
			p.quotedPart(&t)
		} else {
			p.expandable(&t, false)
		}
	}
	if p.at == start {
		p.unexpected()
	}
	return t.node(p.span(start), Bare)
}

func (p *parser) quoted() Node {
	start := p.at
	var t pieces
	p.quotedPart(&t)
	return t.node(p.span(start), Quoted)
}

func quoteTest(opener rune) func(rune) bool {
	if isSingleQuote(opener) {
		return isSingleQuote
	}
	return isDoubleQuote
}

func (p *parser) quotedPart(t *pieces) {
	start, opener := p.at, p.next()
	closes := quoteTest(opener)
	for {
		switch {
		case p.done():
			p.at = start
			p.fail("a quote is not closed")
		case closes(p.peek()):
			if p.next(); !closes(p.peek()) {
				return
			}
			t.plain.WriteRune(p.next())
		case isSingleQuote(opener):
			t.plain.WriteRune(p.next())
		default:
			p.expandable(t, false)
		}
	}
}

// hereString reads @'...'@ or @"..."@.
func (p *parser) hereString() Node {
	start := p.at
	p.next()
	opener := p.next()
	if p.while(isSpace); !isNewline(p.peek()) {
		p.fail("text follows the start of a here-string on its line")
	}
	var t pieces
	for body := -1; !p.done(); {
		switch from := p.at; {
		case p.newline():
			if body < 0 {
				body, from = p.at, p.at
			}
			if quoteTest(opener)(p.peek()) && p.second() == '@' {
				p.script.HereStrings = append(p.script.HereStrings, Span{p.offset(body), p.offset(from)})
				p.next()
				p.next()
				return t.node(p.span(start), HereString)
			}
			t.plain.WriteString(p.source[from:p.at])
		case isSingleQuote(opener):
			t.plain.WriteString(p.while(func(char rune) bool { return !isNewline(char) }))
		default:
			p.expandable(&t, true)
		}
	}
	p.at = start
	p.fail("a here-string is not closed")
	return nil
}

// expandable reads one character, escape, variable or subexpression of text in which those count.
func (p *parser) expandable(t *pieces, inHereString bool) {
	switch char := p.peek(); {
	case char == '`':
		if p.next(); p.done() {
			p.unexpected()
		}
		t.plain.WriteRune(p.escape())
	case p.sees("$("):
		t.add(p.embedded(inHereString))
	case p.seesVariable():
		t.add(p.variable())
	default:
		t.plain.WriteRune(p.next())
	}
}

var codePoint = lazy.Regexp(`^\{([[:xdigit:]]{1,6})\}`)

// escape reads what follows a backtick.
func (p *parser) escape() rune {
	char := p.next()
	if at := strings.IndexRune("0abefnrtv", char); at >= 0 {
		return rune("\x00\a\b\x1b\f\n\r\t\v"[at])
	}
	if char != 'u' {
		return char
	}
	if match := codePoint().FindStringSubmatch(p.rest()); match != nil {
		// Higher planes hold no text that matters, and the analyser's marks for unknown text.
		if code, _ := strconv.ParseInt(match[1], 16, 32); code <= 0x3FFFF {
			p.at += len(match[0])
			return rune(code)
		}
	}
	p.fail("a `u escape is not valid")
	return unicode.ReplacementChar
}

// embedded reads $(...) inside text. PowerShell finds its end by counting brackets, quoted or not,
// and outside a here-string turns "" and `" into one quote before it parses what is between.
func (p *parser) embedded(inHereString bool) Node {
	start := p.at
	var dropped []int // offsets in code
	var code strings.Builder
	code.WriteRune(p.next())
	for depth := 0; ; {
		from := p.at
		switch char := p.next(); {
		case char == end:
			p.at = start
			p.fail(`a "$(" is not closed`)
		case char == '(':
			depth++
		case char == ')':
			depth--
		case !inHereString && (char == '`' || isDoubleQuote(char)) && isDoubleQuote(p.peek()):
			for range p.at - from {
				dropped = append(dropped, code.Len())
			}
			from = p.at
			p.next()
		}
		if code.WriteString(p.source[from:p.at]); depth == 0 {
			break
		}
	}
	inner := &parser{progress: p.progress, source: code.String(), inFinally: p.inFinally, loops: p.loops}
	inner.origin = func(at int) int {
		before, _ := slices.BinarySearch(dropped, at)
		return p.offset(start + at + before)
	}
	group := inner.primary()
	if !inner.done() {
		inner.unexpected()
	}
	return group
}

func isVariablePart(char rune) bool { return isNamePart(char) || char == '?' }

func (p *parser) seesVariable() bool {
	return p.peek() == '$' && (isVariablePart(p.second()) || oneOf(p.second(), "{$^:"))
}

// variable reads $name, ${name} or @name.
func (p *parser) variable() *Variable {
	start := p.at
	variable := &Variable{Splat: p.next() == '@'}
	switch {
	case p.accept("{"):
		variable.Name = p.bracedName()
	case oneOf(p.peek(), "$^?"):
		variable.Name = string(p.next())
	default:
		variable.Name = p.while(func(char rune) bool { return isVariablePart(char) || char == ':' && p.second() != ':' })
	}
	if drive, name, ok := strings.Cut(variable.Name, ":"); ok {
		if variable.Drive, variable.Name = strings.ToLower(drive), name; drive == "" {
			variable.Name = ""
		}
	}
	if variable.Name == "" || strings.HasSuffix(variable.Name, ":") {
		p.fail("a variable's name is missing; before a colon, write ${name}")
	}
	variable.Span = p.span(start)
	return variable
}

func (p *parser) bracedName() string {
	var name strings.Builder
	for !p.accept("}") {
		switch {
		case p.done() || p.sees("{"):
			p.unexpected()
		case p.accept("`"):
			name.WriteRune(p.escape())
		default:
			name.WriteRune(p.next())
		}
	}
	return name.String()
}
