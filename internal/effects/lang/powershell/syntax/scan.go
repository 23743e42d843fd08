package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elfhost/elfhost/internal/text/lazy"
)

// end is what peek returns after the last character. Parse refuses a text that holds it.
const end = 0

// PowerShell takes typographic dashes and quotes for the plain ones.
func isDash(char rune) bool        { return char == '-' || '–' <= char && char <= '―' }
func isSingleQuote(char rune) bool { return char == '\'' || '‘' <= char && char <= '‛' }
func isDoubleQuote(char rune) bool { return char == '"' || '“' <= char && char <= '„' }
func isQuote(char rune) bool       { return isSingleQuote(char) || isDoubleQuote(char) }
func isNewline(char rune) bool     { return char == '\n' || char == '\r' }
func isSpace(char rune) bool       { return unicode.IsSpace(char) && !isNewline(char) }
func isDigit(char rune) bool       { return '0' <= char && char <= '9' }

// isLetter leaves out what takes two UTF-16 units, as PowerShell does.
func isLetter(char rune) bool { return char == '_' || char <= 0xFFFF && unicode.IsLetter(char) }

func isNamePart(char rune) bool { return isLetter(char) || char <= 0xFFFF && unicode.IsDigit(char) }

func oneOf(char rune, set string) bool { return strings.ContainsRune(set, char) }

// endsWord reports whether char ends a bare word.
func endsWord(char rune) bool { return char == end || unicode.IsSpace(char) || oneOf(char, "&(),;{|}") }

func first(s string) rune {
	if s == "" {
		return end
	}
	char, _ := utf8.DecodeRuneInString(s)
	return char
}

func (p *parser) done() bool         { return p.at >= len(p.source) }
func (p *parser) rest() string       { return p.source[p.at:] }
func (p *parser) peek() rune         { return first(p.rest()) }
func (p *parser) sees(s string) bool { return strings.HasPrefix(p.rest(), s) }

// second returns the character after the next.
func (p *parser) second() rune {
	_, size := utf8.DecodeRuneInString(p.rest())
	return first(p.rest()[size:])
}

func (p *parser) next() rune {
	char := p.peek()
	_, size := utf8.DecodeRuneInString(p.rest())
	p.at += size
	return char
}

func (p *parser) accept(s string) bool {
	seen := p.sees(s)
	if seen {
		p.at += len(s)
	}
	return seen
}

func (p *parser) expect(s string) {
	if !p.accept(s) {
		p.fail("a %q is missing", s)
	}
}

// while reads the characters that pass a test.
func (p *parser) while(test func(rune) bool) string {
	start := p.at
	for !p.done() && test(p.peek()) {
		p.next()
	}
	return p.source[start:p.at]
}

// skip passes spaces, comments and escaped line ends.
func (p *parser) skip() {
	for {
		switch char := p.peek(); {
		case isSpace(char):
			p.next()
		case char == '`' && unicode.IsSpace(p.second()):
			if p.next(); !p.newline() {
				p.next()
			}
		case char == '#':
			if before, _ := utf8.DecodeLastRuneInString(p.source[:p.at]); p.at > 0 && !endsWord(before) && !isQuote(before) && before != '\ufeff' {
				p.fail("a comment touches a word")
			}
			p.checkRequires(p.while(func(char rune) bool { return !isNewline(char) }))
		case p.sees("<#"):
			length := strings.Index(p.rest()[2:], "#>")
			if length < 0 {
				p.fail("a comment is not closed")
			}
			p.at += length + len("<##>")
		default:
			return
		}
	}
}

var requirement = lazy.Regexp(`(?i)^#requires +-(version +\d{1,4}(\.\d{1,4})?|runasadministrator|psedition +(core|desktop)|modules? +[a-z][\w.]*(, *[a-z][\w.]*)*) *$`)

// checkRequires refuses all but the plain forms of #requires, which is a comment with a syntax of its own.
func (p *parser) checkRequires(comment string) {
	const prefix = "#requires"
	if len(comment) >= len(prefix) && strings.EqualFold(comment[:len(prefix)], prefix) && !requirement().MatchString(comment) {
		p.fail("this form of #requires is not read")
	}
}

// newline reads one line end, if that comes next.
func (p *parser) newline() bool { return p.accept("\r\n") || p.accept("\n") || p.accept("\r") }

// skipLines also passes line ends.
func (p *parser) skipLines() {
	for p.skip(); isNewline(p.peek()); p.skip() {
		p.next()
	}
}

// skipSeparators also passes semicolons.
func (p *parser) skipSeparators() {
	for p.skipLines(); p.accept(";"); {
		p.skipLines()
	}
}

// endsStatement reports whether the next character is one that may follow a statement.
func (p *parser) endsStatement() bool { return p.done() || oneOf(p.peek(), "\r\n;)}") }

// keyword returns the next word in lower case, if it is made of letters alone. It does not move.
func (p *parser) keyword() string {
	start := p.at
	word := p.while(func(char rune) bool { return char < utf8.RuneSelf && isLetter(char) })
	whole := endsWord(p.peek())
	if p.at = start; !whole {
		return ""
	}
	return strings.ToLower(word)
}

// acceptKeyword reads a keyword, which may be on a later line.
func (p *parser) acceptKeyword(word string) bool {
	start := p.at
	if p.skipLines(); p.keyword() == word {
		p.at += len(word)
		return true
	}
	p.at = start
	return false
}

// open reads an opening bracket, which may be on a later line.
func (p *parser) open(bracket string) {
	p.skipLines()
	p.expect(bracket)
	p.skipLines()
}

func (p *parser) close(bracket string) {
	p.skipLines()
	p.expect(bracket)
}
