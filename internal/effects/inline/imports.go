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
		if module = s.lastOfDotted(); !s.atName("import") {
			s.lexer = start // yield from, raise from
			return
		}
		s.take()
	}
	bracketed := s.at("(")
	for s.next.kind == name || s.at(",") || bracketed && (s.at("(") || s.at("\n")) {
		if s.next.kind != name {
			s.take()
			continue
		}
		member := s.lastOfDotted()
		local := member
		if s.atName("as") {
			s.take()
			local = s.take().text
		}
		s.imports[local] = symbolName{module, member}
	}
	if bracketed && s.at(")") {
		s.take()
	}
}

// lastOfDotted reads a.b.c, and returns c.
func (s *scanner) lastOfDotted() (last string) {
	for s.next.kind == name {
		if last = s.take().text; !s.at(".") {
			break
		}
		s.take()
	}
	return last
}

// moduleName returns the last part of a name such as "node:fs/promises".
func moduleName(specifier string) string { return path.Base(strings.TrimPrefix(specifier, "node:")) }
