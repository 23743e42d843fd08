package sql

import (
	"slices"
	"strings"
)

// lexer cuts a text at its terminators, and hands each piece to the reader.
type lexer struct {
	*reader
	scanner
	pending builder
	// delimiter is what MySQL's DELIMITER has set.
	delimiter string
	// inVersioned is set inside MySQL's /*! ... */.
	inVersioned bool
	// blocks counts the open BEGIN and CASE in the body of a routine, which a semicolon does not end.
	blocks int
	// isRoutine is set if the pending statement defines one.
	isRoutine bool
	// dataFollows is set if the next line starts the rows of a COPY, and dataEnds while a line
	// that ends such rows may still be found.
	dataFollows, dataEnds bool
}

func (r *reader) read(text string, line int) {
	l := lexer{reader: r, scanner: scanner{text: text, line: line}, dataEnds: true}
	for startsLine := true; l.at < len(text) && len(r.statements) <= maxStatements; {
		if char := text[l.at]; isSpace(char) {
			if l.advance(1); char == '\n' {
				startsLine = true
				l.skipData()
			}
			continue
		}
		if !l.terminator() && (r.depth > 0 || !l.clientCommand(startsLine)) && !l.comment() {
			l.add(l.token())
		}
		startsLine = false
	}
	l.flush()
}

func (l *lexer) terminator() bool {
	switch {
	case l.atDelimiter(l.at):
		l.advance(len(l.delimiter))
		l.flush()
	case l.text[l.at] != ';':
		return false
	case l.isRoutine && (l.blocks > 0 || l.dialect == SQLServer): // there it runs to the end of the batch
		l.add(l.token())
	default:
		l.advance(1)
		l.flush()
	}
	return true
}

func (l *lexer) atDelimiter(at int) bool {
	return l.delimiter != "" && strings.HasPrefix(l.text[at:], l.delimiter)
}

func (l *lexer) add(t token) {
	if before := l.pending.tokens; t.kind == word && len(l.pending.open) == 0 && !before.at(len(before)-1).is(".") {
		last := before.at(len(before) - 1)
		switch {
		case !l.isRoutine:
			if t.is(routineTypes...) && len(before) < maxModifiers && before.at(0).is("create", "alter") {
				object, _ := objectType(append(slices.Clip(before[1:]), t))
				l.isRoutine = slices.Contains(routineTypes, object)
			}
		case t.is("begin") && (l.dialect == SQLite && l.blocks == 0 || l.dialect == BigQuery || l.dialect == Snowflake || l.delimiter != ""),
			t.is("atomic") && last.is("begin") && l.dialect == PostgreSQL,
			t.is("case") && !last.is("end"):
			l.blocks++
		case t.is("end"):
			l.blocks--
		case t.is("if", "loop", "while", "repeat", "for") && last.is("end"):
			l.blocks++ // that END closed something that is not counted
		}
	}
	l.pending.add(t)
}

// flush ends the pending statement.
func (l *lexer) flush() {
	ts := l.pending.finish()
	if l.pending.tooLarge {
		l.fail(l.line, "the statement is too long, or nested too deeply")
	} else if l.pending.broken {
		l.syntaxError(l.line, "a bracket is not matched")
	}
	if l.blocks > 0 && l.dialect != SQLServer {
		l.fail(l.line, "the body of a routine does not end")
	}
	l.pending, l.blocks, l.isRoutine = builder{}, 0, false
	l.piece(ts)
	l.expectData(ts)
}

func (l *lexer) expectData(ts tokens) {
	if l.dialect == PostgreSQL && ts.at(0).is("copy") && ts.after("from").at(0).is("stdin") {
		l.dataFollows = true
	}
}

// skipData passes the rows of a COPY. With no line to end them they are read as statements, which
// is what they are when the text is psql's -c.
func (l *lexer) skipData() {
	if !l.dataFollows || !l.dataEnds {
		return
	}
	l.dataFollows = false
	size := 0
	for line := range strings.Lines(l.rest()) {
		if size += len(line); strings.TrimRight(line, "\r\n") == `\.` {
			l.advance(size)
			return
		}
	}
	l.dataEnds, l.maybeData = false, true
}

func (l *lexer) comment() bool {
	rest := l.rest()
	switch {
	case slices.ContainsFunc(l.comments, func(start string) bool { return strings.HasPrefix(rest, start) }):
		endsAtReturn := l.dialect != MySQL && l.dialect != SQLite && l.dialect != ClickHouse
		l.advance(span(rest, func(char byte) bool { return char != '\n' && (char != '\r' || !endsAtReturn) }))
	case l.inVersioned && strings.HasPrefix(rest, "*/"):
		l.inVersioned = false
		l.advance(2)
	case !strings.HasPrefix(rest, "/*"):
		return false
	case l.dialect == MySQL && !l.skipVersioned && (strings.HasPrefix(rest, "/*!") || strings.HasPrefix(rest, "/*M!")):
		l.inVersioned = true
		l.advance(strings.IndexByte(rest, '!') + 1)
		l.advance(span(l.rest(), isDigit))
	default:
		l.blockComment()
	}
	return true
}

func (l *lexer) blockComment() {
	rest, depth := l.rest(), 1
	for i := 2; i < len(rest); i++ {
		if strings.HasPrefix(rest[i:], "*/") {
			if i, depth = i+1, depth-1; depth == 0 {
				l.advance(i + 1)
				return
			}
		} else if l.nestedComments && strings.HasPrefix(rest[i:], "/*") {
			i, depth = i+1, depth+1
		}
	}
	l.syntaxError(l.line, "a comment is not closed")
	l.advance(len(rest))
}

func (l *lexer) token() token {
	rest, t := l.rest(), token{line: int32(l.line)}
	postgres := l.dialect == PostgreSQL || l.dialect == DuckDB
	switch char := rest[0]; {
	case strings.IndexByte(l.quotes, char) >= 0:
		t.kind, t.text = l.quotedText(strings.IndexByte(l.escaping, char) >= 0)
	case char|0x20 == 'e' && postgres && strings.HasPrefix(rest[1:], "'"):
		l.advance(1)
		t.kind, t.text = l.quotedText(true)
	case char|0x20 == 'n' && strings.HasPrefix(rest[1:], "'"):
		l.advance(1)
		return l.token()
	case l.dollarTag() != "":
		tag := l.advance(len(l.dollarTag()))
		t.kind, t.text = literal, l.upTo(tag, false, false)
	case strings.HasPrefix(rest, "$(") && l.dialect == SQLServer: // a variable of sqlcmd
		l.advance(2 + span(rest[2:], isNamePart) + 1)
		t.kind, t.text = word, computed
	case isDigit(char) && !l.atNameWithDigits():
		t.kind, t.text = number, l.advance(span(rest, func(char byte) bool { return isDigit(char) || char == '.' }))
	case isNamePart(char), char == '@' && !postgres, char == '#' && l.dialect == SQLServer,
		char == ':' && l.dialect == PostgreSQL && l.depth == 0 && span(rest[1:], isNamePart) > 0: // a variable of psql
		size := 1
		for size < len(rest) && (isNamePart(rest[size]) || rest[size] == '#' && l.dialect == SQLServer) && !l.atDelimiter(l.at+size) {
			size++
		}
		t.kind, t.written = word, l.advance(size)
		t.text = strings.ToLower(t.written)
	case slices.Contains(operators, rest[:min(2, len(rest))]):
		t.kind, t.text = symbol, l.advance(2)
	default:
		t.kind, t.text = symbol, l.advance(1)
	}
	return t
}

// atNameWithDigits reports whether a name such as 2fa comes next, which only MySQL allows.
func (l *lexer) atNameWithDigits() bool {
	end := l.at + span(l.rest(), isDigit)
	return l.dialect == MySQL && end < len(l.text) && isNamePart(l.text[end]) && !l.atDelimiter(end)
}

var operators = []string{"::", ":=", "||", "&&", "<>", "!=", "<=", ">=", "==", "<<", ">>"}

func (l *lexer) quotedText(escapes bool) (tokenKind, string) {
	quote, kind := l.advance(1), quoted
	if quote == "'" {
		kind = literal
	}
	switch {
	case quote == "[":
		return kind, l.upTo("]", false, l.dialect == SQLServer)
	case l.dialect != BigQuery:
		return kind, l.upTo(quote, escapes, true)
	case quote != "`" && strings.HasPrefix(l.rest(), quote+quote):
		return literal, l.upTo(quote+l.advance(2), true, false)
	}
	return kind, l.upTo(quote, true, false)
}

func (l *lexer) upTo(quote string, escapes, doubling bool) string {
	text, size, closed := unquote(l.rest(), quote, escapes, doubling)
	if !closed {
		l.syntaxError(l.line, "a quote is not closed")
	}
	l.advance(size)
	return text
}

// maxTag bounds a dollar quote's tag and a delimiter, each of which is compared at every byte.
const maxTag = 64

// dollarTag returns the $$ or $tag$ that comes next, if one does.
func (l *lexer) dollarTag() string {
	rest := l.rest()
	if l.dollars == 0 || rest[0] != '$' {
		return ""
	}
	size := 0
	if l.dollars == taggedDollars && span(rest[1:], isDigit) == 0 {
		size = span(rest[1:], func(char byte) bool { return char != '$' && isNamePart(char) })
	}
	if !strings.HasPrefix(rest[1+size:], "$") {
		return ""
	}
	if size > maxTag {
		l.fail(l.line, "a dollar quote's tag is too long")
		return ""
	}
	return rest[:size+2]
}
