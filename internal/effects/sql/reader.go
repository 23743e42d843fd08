package sql

import (
	"slices"
	"strings"
)

const onlyAtRunTime = "the statement is only known at run time"

// reader collects the statements of one reading of a text, and follows its session.
type reader struct {
	rules
	statements []Statement
	// badSyntax has the first thing that these rules cannot explain.
	badSyntax []Statement
	// maybeData is set once the text may be the rows of a COPY, which need not be well formed.
	maybeData bool
	// depth counts the strings and routines that the code being read is inside.
	depth int
	// branches is set once the text has control flow, so that a statement may not run.
	branches bool
	// begin is the index of the open transaction's first statement, or -1.
	begin int
	// created holds the exact names of tables that the text made, and whether each is temporary.
	created map[string]bool
	// routines holds the bodies that the text defined and has not yet called.
	routines map[string][]func()
}

func newReader(rules rules) *reader {
	return &reader{rules: rules, begin: -1, created: map[string]bool{}, routines: map[string][]func(){}}
}

// fail reports something that would run, and could be anything.
func (r *reader) fail(line int, reason string) { r.emit(notUnderstood(line, reason)) }

// syntaxError reports something that a server would probably refuse.
func (r *reader) syntaxError(line int, reason string) {
	if r.begin = -1; len(r.badSyntax) == 0 && !r.maybeData {
		r.badSyntax = append(r.badSyntax, notUnderstood(line, reason))
	}
}

func (r *reader) emit(s Statement) {
	verb, _, _ := strings.Cut(s.Kind, " ")
	switch verb {
	case "select", "insert", "update", "delete", "merge", "explain", "show", "describe", "savepoint", "release", "print", "declare", Shell, Output:
	case "create", "alter", "drop", "truncate", "rename", "grant", "revoke", "comment", "copy", "set", "lock", "analyze":
		if r.rollsBack != rowsAndTables || strings.HasSuffix(s.Kind, " database") {
			r.begin = -1
		}
	default: // it commits, or may
		r.begin = -1
	}
	switch verb {
	case Use, Include, "rename", "exchange", "attach", "rollback", "discard", "reset":
		r.forgetTables()
	}
	if len(r.statements) <= maxStatements {
		r.statements = append(r.statements, s)
	}
}

// forgetTables is for when a name may come to mean another table.
func (r *reader) forgetTables() {
	if len(r.created) > 0 {
		r.created = map[string]bool{}
	}
}

// certain reports whether the statement being read runs whenever the text does.
func (r *reader) certain() bool { return r.depth == 0 && !r.branches }

// change reports a statement that changes tables.
func (r *reader) change(kind string, at token, tables []name, unbounded bool) {
	s := Statement{Kind: kind, Tables: shown(tables), Line: int(at.line), Unbounded: unbounded}
	s.Created, s.Temporary = len(tables) > 0, len(tables) > 0
	for _, table := range tables {
		temporary, created := r.created[table.exact]
		temporary = temporary || r.temporaryByName(table)
		s.Created, s.Temporary = s.Created && created, s.Temporary && temporary
		if kind == "drop table" {
			delete(r.created, table.exact)
		}
	}
	r.emit(s)
}

func (r *reader) temporaryByName(table name) bool {
	switch r.dialect {
	case PostgreSQL:
		return strings.HasPrefix(table.shown, "pg_temp.")
	case SQLite, DuckDB:
		return strings.HasPrefix(table.shown, "temp.") && r.dialect == SQLite || strings.HasPrefix(table.shown, "temp.main.")
	case SQLServer:
		return strings.HasPrefix(table.shown, "#") || strings.HasPrefix(table.shown, "@")
	}
	return false
}

// report reports a statement whose names are not those of tables that it changes.
func (r *reader) report(kind string, at token, names ...name) {
	r.emit(Statement{Kind: kind, Tables: shown(names), Line: int(at.line)})
}

// startsTransaction reports whether ts is a form of BEGIN that the dialect accepts. After any
// other, a client may carry on outside a transaction.
func (r *reader) startsTransaction(ts tokens) bool {
	rest := ts.from(1)
	switch {
	case r.guessed:
	case ts.at(0).is("start") && (r.dialect == SQLite || r.dialect == SQLServer || !rest.at(0).is("transaction")):
		return false
	case r.dialect == SQLServer:
		return rest.at(0).is("tran", "transaction")
	case r.dialect == SQLite:
		return len(rest.skip("deferred", "immediate", "exclusive").skip("transaction")) == 0
	}
	return ts.at(0).is("begin", "start") && len(rest.skip("work", "transaction", "isolation", "level", "serializable", "repeatable",
		"read", "committed", "uncommitted", "write", "only", "not", "deferrable", "with", "consistent", "snapshot", ",")) == 0
}

func (r *reader) beginTransaction(ts tokens) {
	if r.report("begin", ts[0]); r.certain() && r.rollsBack != 0 && r.startsTransaction(ts) {
		r.begin = len(r.statements)
	}
}

func (r *reader) rollBack(ts tokens) {
	// Anything more names a savepoint, or may.
	if r.begin >= 0 && r.certain() && len(ts[1:].skip("work", "tran", "transaction")) == 0 {
		for i := r.begin; i < len(r.statements); i++ {
			r.statements[i].RolledBack = !slices.Contains([]string{Shell, Output}, r.statements[i].Kind)
		}
	}
	r.report("rollback", ts[0])
}

// name is the name of a table or another object.
type name struct {
	shown string
	// exact keeps the case and the quotes, either of which may tell two tables apart.
	exact string
}

func shown(names []name) (list []string) {
	for _, n := range names {
		list = append(list, n.shown)
	}
	return distinct(list)
}

// takeName reads a name with its dots. It returns none or one.
func takeName(ts tokens) ([]name, tokens) {
	var plain, exact strings.Builder
	for wanted := true; len(ts) > 0 && plain.Len() <= maxName; ts = ts[1:] {
		t := ts[0]
		isPart := t.kind == word || t.kind == quoted || t.kind == literal || t.kind == number && plain.Len() > 0
		if joins := t.is(".", "-") && plain.Len() > 0; joins || wanted && isPart { // BigQuery's projects have hyphens
			wanted = joins || t.kind == number && strings.HasSuffix(t.text, ".")
		} else {
			break
		}
		plain.WriteString(t.text)
		if exact.WriteString(t.written); t.kind != word {
			exact.WriteString(`"` + t.text + `"`)
		}
	}
	if plain.Len() == 0 {
		return nil, ts
	}
	if plain.Len() > maxName {
		return []name{{"?", computed}}, ts
	}
	return []name{{strings.ReplaceAll(strings.ToLower(plain.String()), computed, "?"), exact.String()}}, ts
}

func firstName(ts tokens) []name {
	names, _ := takeName(ts.skip("if", "not", "exists", "only"))
	return names
}

// nameList reads the name that each item of a list starts with.
func nameList(ts tokens) (names []name) {
	for _, item := range ts.split(",") {
		names = append(names, firstName(item)...)
	}
	return names
}
