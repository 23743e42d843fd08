package inline

import (
	"path"
	"strings"
)

// symbolName is a function or module, as the table of functions would name it.
type symbolName struct{ owner, member string }

// imported returns what a bare name stands for.
func (s *scanner) imported(word string) symbolName {
	if known, ok := s.imports[word]; ok {
		return known
	}
	return symbolName{member: word}
}

// pythonImport reads the rest of "import a.b as c, d" or "from a.b import (c as d, e)".
func (s *scanner) pythonImport(keyword string) {
	var module string
	if start := s.lexer; keyword == "from" {
		if module = s.lastOfDotted(); !s.lexer.atName("import") {
			s.lexer = start // yield from, raise from
			return
		}
		s.lexer.take()
	}
	bracketed := s.lexer.at("(")
	for s.lexer.next.kind == name || s.lexer.at(",") || bracketed && (s.lexer.at("(") || s.lexer.at("\n")) {
		if s.lexer.next.kind != name {
			s.lexer.take()
			continue
		}
		member := s.lastOfDotted()
		local := member
		if s.lexer.atName("as") {
			s.lexer.take()
			local = s.lexer.take().text
		}
		s.imports[local] = symbolName{module, member}
	}
	if bracketed && s.lexer.at(")") {
		s.lexer.take()
	}
}

// lastOfDotted reads a.b.c, and returns c.
func (s *scanner) lastOfDotted() (last string) {
	for s.lexer.next.kind == name {
		if last = s.lexer.take().text; !s.lexer.at(".") {
			break
		}
		s.lexer.take()
	}
	return last
}

// moduleName returns the last part of a name such as "node:fs/promises".
func moduleName(specifier string) string { return path.Base(strings.TrimPrefix(specifier, "node:")) }
