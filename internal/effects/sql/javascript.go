package sql

import "strings"

// lexJavaScript returns the tokens of code, and what was wrong with it, if anything. Words keep
// their case. mongosh's "use NAME" gives the word and a literal.
func lexJavaScript(code string) (tokens, *Statement) {
	s, problem := scanner{text: code, line: 1}, (*Statement)(nil)
	fail := func(reason string) {
		if problem == nil {
			problem = new(notUnderstood(s.line, reason))
		}
	}
	var b builder
	var templates []int // for each open "${", how many brackets were open before it
	for s.advance(span(code, isSpace)); s.rest() != "" && !b.tooLarge; s.advance(span(s.rest(), isSpace)) {
		rest, t := s.rest(), token{kind: literal, line: int32(s.line)}
		last := b.tokens.at(len(b.tokens) - 1)
		resumes := rest[0] == '}' && len(templates) > 0 && templates[len(templates)-1] == len(b.open)-1
		switch char := rest[0]; {
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "#!"):
			s.advance(span(rest, func(char byte) bool { return char != '\n' && char != '\r' }))
			continue
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				fail("a comment is not closed")
			}
			s.advance(len(comment) + 4)
			continue
		case char == '\'' || char == '"':
			text, size, closed := unquote(rest[1:], rest[:1], true, false)
			if taken := s.advance(1 + size); !closed || strings.Count(taken, "\n") > strings.Count(taken, "\\\n") {
				fail("a quote is not closed")
			}
			t.text = text
		case char == '`' || resumes:
			if resumes {
				templates = templates[:len(templates)-1]
				b.close()
			}
			size := literalLength(rest, "`", "${")
			t.text = s.advance(size)[1:]
			if strings.HasPrefix(s.rest(), "${") {
				t.text += computed
				b.add(t)
				templates, t = append(templates, len(b.open)), token{kind: symbol, text: s.advance(2)[1:]}
			} else if s.advance(1) == "" {
				fail("a quote is not closed")
			}
		case char == '/' && (last.kind == none || last.kind == symbol && !last.is("+", "-") || last.is("return", "typeof", "case")):
			s.advance(literalLength(rest, "/", "\n") + 1) // a regular expression
			t.text = "/"
		case last.is("use") && int(last.line) == s.line && len(b.open) == 0 && char != '(' && char != '=':
			t.text = s.advance(span(rest, func(char byte) bool { return !isSpace(char) && char != ';' }) + strings.Count(rest[:1], ";"))
		case isNamePart(char):
			t.kind, t.text = word, s.advance(span(rest, isNamePart))
		case strings.HasPrefix(rest, "?."):
			t.kind, t.text = symbol, s.advance(2)[1:]
		default:
			if t.kind, t.text = symbol, s.advance(1); char == '\\' {
				fail("a name is written with an escape")
			}
		}
		b.add(t)
	}
	ts := b.finish()
	if b.tooLarge {
		fail("the script is too long, or nested too deeply")
	} else if b.broken {
		fail("a bracket is not matched")
	}
	return ts, problem
}

// literalLength returns where, after its first byte, s has one of two ends with no backslash
// before it. Inside a regular expression's brackets a slash is no end.
func literalLength(s, end, otherEnd string) int {
	inClass := false
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case strings.HasPrefix(s[i:], end) && !inClass, strings.HasPrefix(s[i:], otherEnd):
			return i
		case end == "/":
			inClass = s[i] == '[' || inClass && s[i] != ']'
		}
	}
	return len(s)
}
