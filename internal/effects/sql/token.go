package sql

import (
	"slices"
	"strings"
)

type tokenKind uint8

const (
	none   tokenKind = iota
	word             // a keyword, a bare name or a variable, in lower case
	quoted           // a quoted name
	literal
	number
	symbol
	group // brackets, whose text is the opening one
)

type token struct {
	kind tokenKind
	line int32
	text string
	// written is a word as it was written.
	written string
	inner   tokens
}

// is reports whether t is one of the keywords, symbols or brackets.
func (t token) is(texts ...string) bool {
	return (t.kind == word || t.kind == symbol || t.kind == group) && slices.Contains(texts, t.text)
}

// computed stands for text that the server works out, as a hole does for the shell.
const computed = "\ufffd"

// unknown reports whether s has a part that is only known at run time.
func unknown(s string) bool {
	return strings.ContainsFunc(s, func(char rune) bool { return 0xD0000 <= char && char <= 0xDFFFD || char == '\ufffd' })
}

// tokens is a statement, or a part of one. Indexes past its ends are harmless.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) from(i int) tokens { return ts[min(i, len(ts)):] }

// index returns where the first of the keywords is, outside brackets and CASE, or len(ts).
func (ts tokens) index(keywords ...string) int {
	cases := 0
	for i, t := range ts {
		switch {
		case ts.at(i - 1).is("."):
		case cases == 0 && t.is(keywords...):
			return i
		case t.is("case"):
			cases++
		case t.is("end") && cases > 0:
			cases--
		}
	}
	return len(ts)
}

func (ts tokens) has(keywords ...string) bool { return ts.index(keywords...) < len(ts) }

func (ts tokens) before(keywords ...string) tokens { return ts[:ts.index(keywords...)] }

func (ts tokens) after(keywords ...string) tokens { return ts.from(ts.index(keywords...) + 1) }

// skip drops any of the keywords from the start.
func (ts tokens) skip(keywords ...string) tokens {
	for ts.at(0).is(keywords...) {
		ts = ts[1:]
	}
	return ts
}

func (ts tokens) split(separators ...string) (parts []tokens) {
	for len(ts) > 0 {
		part := ts.before(separators...)
		parts, ts = append(parts, part), ts.from(len(part)+1)
	}
	return parts
}

// builder nests tokens by their brackets.
type builder struct {
	tokens tokens
	// open holds, for each open bracket, the tokens up to and including it.
	open  []tokens
	count int
	// broken is set by an unmatched bracket, and tooLarge past maxNesting or maxTokens.
	broken, tooLarge bool
}

func (b *builder) empty() bool { return len(b.tokens) == 0 && len(b.open) == 0 }

func (b *builder) add(t token) {
	switch b.count++; {
	case b.count > maxTokens:
		b.tooLarge = true
	case t.kind == symbol && t.is("(", "[", "{"):
		if len(b.open) == maxNesting {
			b.tooLarge = true
			return
		}
		t.kind = group
		b.open, b.tokens = append(b.open, append(b.tokens, t)), nil
	case t.kind == symbol && t.is(")", "]", "}"):
		if len(b.open) == 0 {
			b.broken = true
			return
		}
		b.close()
	default:
		b.tokens = append(b.tokens, t)
	}
}

func (b *builder) close() {
	outer := b.open[len(b.open)-1]
	outer[len(outer)-1].inner = b.tokens
	b.tokens, b.open = outer, b.open[:len(b.open)-1]
}

// finish closes what is still open.
func (b *builder) finish() tokens {
	for len(b.open) > 0 {
		b.broken = true
		b.close()
	}
	return b.tokens
}

// scanner is a place in a text.
type scanner struct {
	text     string
	at, line int
}

func (s *scanner) rest() string { return s.text[s.at:] }

// advance takes up to n bytes.
func (s *scanner) advance(n int) string {
	taken := s.text[s.at:min(s.at+n, len(s.text))]
	s.at, s.line = s.at+len(taken), s.line+strings.Count(taken, "\n")
	return taken
}

// takeLine takes the rest of the line, and leaves its end.
func (s *scanner) takeLine() string {
	line, _, _ := strings.Cut(s.rest(), "\n")
	return strings.TrimSpace(s.advance(len(line)))
}

// span returns how many bytes at the start of s are of a kind.
func span(s string, in func(byte) bool) (n int) {
	for n < len(s) && in(s[n]) {
		n++
	}
	return n
}

func isSpace(char byte) bool { return char <= ' ' }

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func isLetter(char byte) bool { return 'a' <= char|0x20 && char|0x20 <= 'z' }

func isNamePart(char byte) bool {
	return isLetter(char) || isDigit(char) || char == '_' || char == '$' || char >= 0x80
}

// unquote reads up to the closing quote, and returns the text and the bytes used. If doubling is
// set, two quotes stand for one.
func unquote(s, quote string, escapes, doubling bool) (text string, size int, closed bool) {
	var plain strings.Builder
	for i := 0; i < len(s); i++ {
		char := s[i]
		switch {
		case char == '\\' && escapes && i+1 < len(s):
			i++
			if char = s[i]; strings.IndexByte("nrt", char) >= 0 {
				char = "\n\r\t"[strings.IndexByte("nrt", char)]
			} else if char == 'x' || char|0x20 == 'u' || isDigit(char) {
				plain.WriteString(computed) // a character code, which could spell a keyword
			}
		case strings.HasPrefix(s[i:], quote):
			if !doubling || !strings.HasPrefix(s[i+len(quote):], quote) {
				return plain.String(), i + len(quote), true
			}
			i++
		}
		plain.WriteByte(char)
	}
	return plain.String(), len(s), false
}
