package inline

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
)

type tokenKind uint8

const (
	end tokenKind = iota
	name
	literal
	template // a literal with {names} in it
	backquoted
	symbol
)

type token struct {
	kind tokenKind
	text string
}

// lexer splits code into names, string literals and one-byte symbols, and drops comments.
type lexer struct {
	language program.Language
	rest     string
	next     token
	// unclosed is how much was left at the end of the last line with an unclosed quote, plus one.
	unclosed int
}

func (l *lexer) take() token {
	taken := l.next
	l.next = l.read()
	return taken
}

func (l *lexer) at(char string) bool { return l.next.kind == symbol && l.next.text == char }

func (l *lexer) atName(word string) bool { return l.next.kind == name && l.next.text == word }

func (l *lexer) read() token {
	l.skipBlanks()
	if l.rest == "" {
		return token{}
	}
	length := 0
	for length < len(l.rest) && isNameByte(l.rest[length]) {
		length++
	}
	word, rest := l.rest[:length], l.rest[length:]
	quoted := rest != "" && (rest[0] == '"' || rest[0] == '\'' || rest[0] == '`')
	if quoted && (word == "" || l.language == program.Python && length <= 2 && strings.Trim(word, "rbfuRBFU") == "") {
		if found, ok := l.quoted(strings.ToLower(word), rest); ok {
			return found
		}
	}
	if length > 0 {
		l.rest = rest
		return token{name, word}
	}
	if strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") && l.language != program.Python {
		l.rest = rest[2:]
		return token{symbol, "."}
	}
	for length = 1; strings.IndexByte("=!<>", rest[0]) >= 0 && length < len(rest) && (rest[length] == '=' || rest[length] == '>'); {
		length++ // ==, => and >> are neither assignments nor two symbols
	}
	l.rest = rest[length:]
	return token{symbol, rest[:length]}
}

func isNameByte(char byte) bool {
	return 'a' <= char|0x20 && char|0x20 <= 'z' || '0' <= char && char <= '9' || char == '_' || char == '$' || char >= 0x80
}

func (l *lexer) skipBlanks() {
	comment := "#"
	if l.language == program.JavaScript {
		comment = "//"
	}
	for {
		l.rest = strings.TrimLeft(l.rest, " \t\r")
		switch {
		case strings.HasPrefix(l.rest, comment):
			_, rest, _ := strings.Cut(l.rest, "\n")
			l.rest = rest
		case strings.HasPrefix(l.rest, "/*") && l.language == program.JavaScript:
			_, l.rest, _ = strings.Cut(l.rest, "*/")
		default:
			return
		}
	}
}

// quoted reads the string literal that s starts with. A quote that its line does not close is
// taken for part of a regular expression.
func (l *lexer) quoted(prefix, s string) (token, bool) {
	if l.unclosed > 0 && len(s) >= l.unclosed {
		return token{}, false // trying each later quote of that line would take quadratic time
	}
	quote := s[:1]
	if l.language == program.Python && len(s) >= 3 && s[1] == s[0] && s[2] == s[0] {
		quote = s[:3]
	}
	body := s[len(quote):]
	for i := 0; i < len(body); i++ {
		switch {
		case body[i] == '\\':
			i++
		case body[i] == '\n' && (quote == `"` || quote == "'"):
			l.unclosed = len(body) - i + 1
			return token{}, false
		case body[i] == quote[0] && strings.HasPrefix(body[i:], quote):
			l.rest, body = body[i+len(quote):], body[:i]
			if !strings.Contains(prefix, "r") {
				body = unescape(body)
			}
			return token{l.kindOf(prefix, quote), body}, true
		}
	}
	l.unclosed = 1
	return token{}, false
}

func (l *lexer) kindOf(prefix, quote string) tokenKind {
	switch {
	case quote == "`" && l.language == program.General:
		return backquoted
	case quote == "`", strings.Contains(prefix, "f"), quote == `"` && l.language == program.General:
		return template
	}
	return literal
}

// unescape decodes escapes, but leaves a Windows path alone.
func unescape(s string) string {
	if !strings.Contains(s, `\`) || len(s) > 3 && s[1:3] == `:\` && s[3] != '\\' {
		return s
	}
	var plain strings.Builder
	for s != "" {
		char, _, rest, err := strconv.UnquoteChar(s, 0)
		if err != nil {
			if len(s) > 1 && (s[1] == '"' || s[1] == '\'') {
				s = s[1:]
			}
			char, rest = rune(s[0]), s[1:]
		}
		if !text.Known(string(char)) && s[0] == '\\' {
			char = utf8.RuneError // an escape must not give what stands for unknown text
		}
		if s = rest; char != 0 {
			plain.WriteRune(char)
		}
	}
	return plain.String()
}
