package task

import (
	"path"
	"strconv"
	"strings"
	"unicode/utf8"
)

// referenceLength returns the length of the reference that s starts with: $x, $(x) or ${x}.
func referenceLength(s string) int {
	if len(s) < 2 || s[1] != '(' && s[1] != '{' {
		_, size := utf8.DecodeRuneInString(s[1:])
		return 1 + size
	}
	depth := 0
	for i := 1; i < len(s); i++ {
		if s[i] == s[1] {
			depth++
		} else if s[i] == closing(s[1]) {
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

func closing(open byte) byte {
	if open == '(' {
		return ')'
	}
	return '}'
}

// splitArguments splits at commas outside one kind of bracket, into at most so many parts.
func splitArguments(s string, open byte, most int) (parts []string) {
	depth, start := 0, 0
	for i := 0; i < len(s) && len(parts) != most-1; i++ {
		switch s[i] {
		case open:
			depth++
		case closing(open):
			depth--
		case ',':
			if depth == 0 {
				parts, start = append(parts, s[start:i]), i+1
			}
		}
	}
	return append(parts, s[start:])
}

func (m *maker) expand(s string) string {
	if !m.spend(len(s)) {
		return ""
	}
	if !strings.Contains(s, "$") {
		return s
	}
	if !m.enter() {
		return ""
	}
	defer m.leave()
	var expanded strings.Builder
	for {
		at := strings.IndexByte(s, '$')
		if at < 0 {
			return expanded.String() + s
		}
		end := at + referenceLength(s[at:])
		value := m.reference(s[at:end])
		if !m.spend(len(value)) {
			return ""
		}
		expanded.WriteString(s[:at])
		expanded.WriteString(value)
		s = s[end:]
	}
}

func (m *maker) reference(s string) string {
	switch {
	case s == "$" || s == "$$":
		return "$"
	case s[1] != '(' && s[1] != '{':
		return m.value(s[1:])
	case len(s) == 2 || s[len(s)-1] != closing(s[1]):
		m.problem("a reference is not closed")
		return ""
	}
	inner := s[2 : len(s)-1]
	if strings.Contains(inner, "\\\n") { // only a recipe still has these
		inner = joinLines(inner)
	}
	if name, rest := firstWord(inner); name != inner && strings.HasPrefix(inner, name) && arity(name) != 0 {
		return m.function(name, splitArguments(rest, s[1], arity(name)))
	}
	name := m.expand(inner)
	if variable, change, ok := strings.Cut(name, ":"); ok && strings.Contains(change, "=") {
		from, to, _ := strings.Cut(change, "=")
		if !strings.Contains(from, "%") {
			from, to = "%"+from, "%"+to
		}
		return m.patsubst(from, to, m.value(variable))
	}
	return m.value(name)
}

// arity returns how many arguments a function takes: -1 for any number, and 0 for no function.
func arity(name string) int {
	switch name {
	case "strip", "sort", "words", "firstword", "lastword", "dir", "notdir", "suffix", "basename", "wildcard", "realpath", "abspath",
		"value", "eval", "origin", "flavor", "shell", "error", "warning", "info", "guile":
		return 1
	case "findstring", "filter", "filter-out", "word", "addsuffix", "addprefix", "join", "file":
		return 2
	case "subst", "patsubst", "wordlist", "if", "foreach", "let":
		return 3
	case "or", "and", "call", "intcmp":
		return -1
	}
	return 0
}

// function calls one. Those that choose what to expand are here.
func (m *maker) function(name string, args []string) string {
	for len(args) < arity(name) {
		args = append(args, "")
	}
	switch name {
	case "if":
		if value := m.expand(strings.TrimSpace(args[0])); value != "" && (!isUnknown(value) || !m.empty(value)) {
			return m.expand(args[1])
		}
		return m.expand(args[2])
	case "or", "and":
		value := ""
		for _, arg := range args {
			if value = m.expand(strings.TrimSpace(arg)); isUnknown(value) && m.empty(value) {
				value = ""
			}
			if (value != "") == (name == "or") {
				break
			}
		}
		return value
	case "foreach":
		variable := strings.TrimSpace(m.expand(args[0]))
		return m.eachWord(m.presentWords(m.expand(args[1])), func(word string) string {
			defer m.bind(variable, word)()
			return m.expand(args[2])
		})
	case "let":
		variables, rest := strings.Fields(m.expand(args[0])), m.expand(args[1])
		for i, variable := range variables {
			word := strings.TrimSpace(rest)
			if i < len(variables)-1 {
				word, rest = firstWord(rest)
			}
			defer m.bind(variable, word)()
		}
		return m.expand(args[2])
	}
	for i := range args {
		args[i] = m.expand(args[i])
	}
	return m.apply(name, args)
}

// apply calls a function whose arguments are expanded. Those that have effects are here.
func (m *maker) apply(name string, args []string) string {
	switch name {
	case "call":
		return m.call(args)
	case "eval":
		m.parse(args[0], false)
	case "value":
		return m.lookup(args[0]).value
	case "origin", "flavor":
		return m.describe(name, args[0])
	case "shell":
		return m.shell(args[0])
	case "file":
		file := strings.TrimSpace(strings.TrimLeft(args[0], "<> "))
		if strings.HasPrefix(args[0], "<") {
			return m.output("cat"+quote(file), m.Dir)
		}
		m.step(`printf '%s\n'`+quote(args[1])+" "+strings.Repeat(">", 1+strings.Count(args[0], ">>"))+quote(file), m.Dir, nil)
	case "error", "warning", "info": // reading on after an error can only find more
	case "guile", "intcmp", "if", "or", "and", "foreach", "let": // the last five only come here through $(call)
		m.problem("the function " + name + " is not followed")
		return m.derived(name, "")
	default:
		return m.textFunction(name, args)
	}
	return ""
}

func (m *maker) call(args []string) string {
	name := strings.TrimSpace(args[0])
	if arity(name) != 0 && m.enter() {
		defer m.leave()
		return m.apply(name, append(args[1:], "", "", "")[:max(len(args)-1, arity(name), 1)])
	}
	outer := m.arguments
	defer func() { m.arguments = outer }()
	m.arguments = len(args)
	for i := 0; i < max(len(args), outer) && m.spend(stepWork); i++ {
		value := ""
		if i < len(args) {
			value = args[i]
		}
		defer m.bind(strconv.Itoa(i), value)()
	}
	v := m.lookup(name)
	if v.simple {
		return v.value
	}
	return m.expand(v.value)
}

// describe gives $(origin) and $(flavor).
func (m *maker) describe(function, name string) string {
	v := m.lookup(name)
	if v.origin == unknownOrigin {
		if v.origin, v.simple = fromEnvironment, false; m.empty(v.value) {
			v.origin = undefined
		}
	}
	switch {
	case function == "origin" || v.origin == undefined:
		return originNames[v.origin]
	case v.simple:
		return "simple"
	}
	return "recursive"
}

func (m *maker) shell(code string) string { return m.output(m.forShell(code), m.Dir) }

// forShell returns code as it is, or the command that hands it to a SHELL of another kind.
func (m *maker) forShell(code string) string {
	if shell := m.value("SHELL"); !isShell(shell) && !isUnknown(path.Base(shell)) && strings.TrimSpace(code) != "" {
		return shell + " " + m.value(".SHELLFLAGS") + quote(code)
	}
	return code
}
