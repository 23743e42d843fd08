package sql

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file reads code that is held in strings and in routines.

// inside reads code that a statement runs.
func (r *reader) inside(at token, read func()) {
	if r.depth == maxDynamic {
		r.fail(int(at.line), "code is nested too deeply")
		return
	}
	branches := r.branches
	r.depth++
	read()
	r.depth--
	r.branches = branches
}

func (r *reader) readString(code token) {
	r.inside(code, func() { r.read(code.text, int(code.line)) })
}

func (r *reader) do(ts tokens) {
	body := slices.IndexFunc(ts, func(t token) bool { return t.kind == literal })
	switch {
	case r.dialect == MySQL:
		r.report("select", ts[0])
	case body < 0:
		r.syntaxError(int(ts[0].line), "DO has no code")
	case !inSQL(ts):
		r.fail(int(ts[0].line), "the code is in another language")
	default:
		r.report("do", ts[0])
		r.readString(ts[body])
	}
}

func inSQL(ts tokens) bool {
	return slices.Contains([]string{"", "sql", "plpgsql"}, strings.ToLower(ts.after("language").at(0).text))
}

func (r *reader) execute(ts tokens) {
	rest := ts.skip("exec", "execute", "call")
	if rest.at(1).is("=") { // EXEC @status = procedure
		rest = rest[2:]
	}
	procedure, arguments := takeName(rest)
	argument := arguments.before(",")
	if argument.at(1).is("=") {
		argument = argument[2:]
	}
	switch name := lastPart(procedure); {
	case name == "sp_executesql", name == "sp_msforeachtable", name == "sp_msforeachdb":
		r.dynamic(argument, ts[0])
	case name == "xp_cmdshell" && len(argument) == 1 && argument[0].kind != word:
		r.emit(Statement{Kind: Shell, Argument: argument[0].text, Line: int(ts[0].line)})
	case name == "xp_cmdshell", rest.at(0).kind == word && (unknown(rest[0].text) || rest[0].text[0] == '@'):
		r.fail(int(ts[0].line), onlyAtRunTime)
	case rest.at(0).is("immediate"):
		r.dynamic(rest[1:].before("using", "into"), ts[0])
	case rest.at(0).is("("):
		r.dynamic(rest[0].inner.before(","), ts[0])
	case rest.at(0).kind == literal, ts[0].is("execute") && r.depth > 0 && r.dialect != MySQL && r.dialect != SQLServer:
		r.dynamic(rest.before("using", "into"), ts[0])
	default:
		if name == "sp_rename" {
			r.forgetTables()
		}
		r.report("call", ts[0])
	}
}

// dynamic reads the code that an expression gives.
func (r *reader) dynamic(expression tokens, at token) {
	code := r.stringValue(expression)
	if code == "" {
		code = computed
	}
	r.readString(token{text: code, line: max(at.line, expression.at(0).line)})
}

var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(\d+\$)?[sILdtT]`) })

// stringValue works out an expression that joins strings, with computed for the other parts.
func (r *reader) stringValue(expression tokens) string {
	var value strings.Builder
	for _, part := range expression.split("||", "+") {
		isString := func(t token) bool {
			return t.kind == literal || t.kind == quoted && (r.dialect == MySQL || r.dialect == BigQuery)
		}
		switch {
		case !slices.ContainsFunc(part, func(t token) bool { return !isString(t) }):
			for _, t := range part {
				value.WriteString(t.text)
			}
		case len(part) == 1 && part[0].is("("):
			value.WriteString(r.stringValue(part[0].inner))
		case len(part) == 2 && part[0].is("format"):
			value.WriteString(placeholders().ReplaceAllString(r.stringValue(part[1].inner.before(",")), computed))
		case len(part) == 2 && part[0].is("concat"):
			for _, argument := range part[1].inner.split(",") {
				value.WriteString(r.stringValue(argument))
			}
		default:
			value.WriteString(computed)
		}
	}
	return value.String()
}

func definesRoutine(ts tokens) bool {
	if !ts.at(0).is("create", "alter") {
		return false
	}
	object, _ := objectType(ts[1:])
	return slices.Contains(routineTypes, object)
}

// defineRoutine keeps a body until the text calls it. An event needs no call.
func (r *reader) defineRoutine(ts tokens) {
	object, rest := objectType(ts[1:])
	names, rest := takeName(rest.skip("if", "not", "exists"))
	r.report(ts[0].text+" "+object, ts[0], names...)
	body := func() {
		r.inside(ts[0], func() {
			switch code := rest.after("as").at(0); {
			case !inSQL(rest):
				r.fail(int(ts[0].line), "the code is in another language")
			case code.kind == literal:
				r.read(code.text, int(code.line))
			default:
				start := rest.index("begin", "select", "insert", "update", "delete", "drop", "truncate", "alter", "call", "exec", "execute", "return")
				for _, piece := range splitBody(rest[start:]) {
					r.piece(piece)
				}
			}
		})
	}
	if object == "event" {
		body()
	} else if object != "trigger" {
		r.routines[lastPart(names)] = append(r.routines[lastPart(names)], body)
	}
}

// splitBody splits at every semicolon, since those in a CASE statement count too.
func splitBody(ts tokens) (pieces []tokens) {
	for len(ts) > 0 {
		end := slices.IndexFunc(ts, func(t token) bool { return t.is(";") })
		if end < 0 {
			end = len(ts)
		}
		pieces, ts = append(pieces, ts[:end]), ts.from(end+1)
	}
	return pieces
}

// callRoutines reads the bodies of the routines that a statement calls, each only once.
func (r *reader) callRoutines(ts tokens) {
	for i := 0; i < len(ts) && len(r.routines) > 0; i++ {
		r.callRoutines(ts[i].inner)
		isName := ts[i].kind == word || ts[i].kind == quoted
		if isName && (ts.at(i+1).is("(") && !ts.at(i-1).is("function", "procedure") || ts[0].is("call", "exec", "execute")) {
			name := strings.ToLower(ts[i].text)
			bodies := r.routines[name]
			delete(r.routines, name)
			for _, body := range bodies {
				body()
			}
		}
	}
}

func lastPart(names []name) string {
	if len(names) == 0 {
		return ""
	}
	return names[0].shown[strings.LastIndexByte(names[0].shown, '.')+1:]
}
