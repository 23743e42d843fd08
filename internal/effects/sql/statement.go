package sql

import (
	"slices"
	"strings"
)

// plainVerbs start the statements that need no more than their first word for a Kind.
var plainVerbs = []string{
	"attach", "backup", "check", "checkpoint", "checksum", "close", "cluster", "comment", "commit", "consistency", "dbcc",
	"deallocate", "declare", "deny", "detach", "discard", "exchange", "exists", "export", "fetch", "flush", "force", "get",
	"grant", "handler", "help", "import", "install", "kill", "list", "listen", "lock", "move", "notify", "optimize", "pragma",
	"print", "purge", "put", "quit", "reassign", "refresh", "reindex", "release", "remove", "rename", "repair", "reset",
	"restore", "revoke", "save", "savepoint", "security", "set", "show", "shutdown", "start", "status", "stop", "system",
	"undrop", "uninstall", "unlisten", "unlock", "unset", "vacuum", "waitfor", "xa", "assert", "bulk", "enable", "disable",
	"reconfigure", "change", "tracing", "paging", "expand",
}

var queryVerbs = []string{"select", "values", "table", "from", "perform", "pivot", "unpivot", "summarize"}

// statement reads one statement, with those in its brackets and the routines that it calls.
func (r *reader) statement(ts tokens) {
	if ts = ts.skip(";"); len(ts) == 0 {
		return
	}
	switch first := ts[0]; {
	case definesRoutine(ts):
		r.defineRoutine(ts)
	case first.is("explain", "describe", "desc"):
		r.explain(ts)
	case first.is("create") && ts.before("as").has("rule"): // its actions run later
		r.create(ts)
	default:
		r.nested(ts)
		if !first.is("create", "drop", "alter", "grant", "revoke", "comment") || first.is("create") && ts.before("as").has("table", "materialized") {
			r.callRoutines(ts)
		}
		r.classify(ts, 0)
	}
}

// nested reads the changes in brackets, as in WITH gone AS (DELETE ...) and COPY (DELETE ...).
func (r *reader) nested(ts tokens) {
	for _, t := range ts {
		r.nested(t.inner)
		switch inner := afterWith(t.inner); {
		case inner.at(0).is("delete") && (inner.has("from") || inner.has("output")),
			inner.at(0).is("update") && inner.has("set"),
			inner.at(0).is("execute") && inner.at(1).is("immediate"),
			inner.at(0).is("insert", "merge") && inner.at(1).kind != group && inner.has("into", "using"):
			r.classify(inner, 0)
		}
	}
}

// afterWith returns the statement that follows a WITH clause, or ts if there is none.
func afterWith(ts tokens) tokens {
	if !ts.at(0).is("with") {
		return ts
	}
	for i := 2; i < len(ts); i++ {
		if ts[i].is("select", "insert", "replace", "update", "delete", "merge", "values", "table", "from") &&
			!ts[i-1].is(",", "recursive", ".") && !ts.at(i+1).is("as") {
			return ts[i:]
		}
	}
	return nil
}

// classify reports a statement by its verb. prefixes counts the words such as PREPARE before it.
func (r *reader) classify(ts tokens, prefixes int) {
	first := ts.at(0)
	inner := func(rest tokens) {
		if prefixes == maxDynamic || len(rest) == 0 {
			r.fail(int(first.line), "the statement that this one runs was not found")
		} else {
			r.classify(rest, prefixes+1)
		}
	}
	switch {
	case len(ts) == 0:
	case first.is("(") || first.is(queryVerbs...):
		r.report("select", first, sources(ts)...)
		if into := ts.after("into"); into.at(0).is("outfile", "dumpfile") {
			r.emit(Statement{Kind: Output, Argument: into.at(1).text, Line: int(first.line)})
		} else if table := firstName(into.skip("temp", "temporary", "table")); len(table) > 0 && into.at(0).is("temp", "temporary") && r.certain() {
			r.created[table[0].exact] = true
		}
	case first.is("with"):
		if rest := afterWith(ts); len(rest) == 0 && ts.at(len(ts)-1).is("(") || rest.at(0).is(queryVerbs...) {
			r.report("select", first, sources(ts)...)
		} else if len(rest) == 0 {
			r.syntaxError(int(first.line), "no statement follows WITH")
		} else {
			inner(rest)
		}
	case first.is("delete"):
		r.delete(ts)
	case first.is("update"):
		r.update(ts)
	case first.is("merge"):
		r.merge(ts)
	case first.is("create"), first.is("replace") && ts.at(1).is("table"):
		r.create(ts)
	case first.is("insert", "replace", "upsert", "load"):
		r.insert(ts)
	case first.is("truncate"):
		r.truncate(ts)
	case first.is("drop"):
		r.drop(ts)
	case first.is("alter"):
		r.alter(ts)
	case first.is("copy"):
		r.copy(ts)
	case first.is("use"):
		r.use(ts)
	case first.is("do"):
		r.do(ts)
	case first.is("exec", "execute", "call"), first.is("sp_executesql", "xp_cmdshell", "sp_msforeachtable", "sp_msforeachdb"):
		r.execute(ts)
	case first.is("prepare"):
		// A prepared statement outlives a rollback.
		if r.begin = -1; ts.at(2).is("from") {
			r.dynamic(ts[3:], first)
		} else if ts.at(1).is("transaction") && !ts.has("as") {
			r.report("commit", first)
		} else {
			inner(ts.after("as"))
		}
	case first.is("analyze", "analyse"): // MariaDB runs the statement that follows
		if rest := ts.from(ts.index("delete", "update", "insert", "replace")); len(rest) > 0 {
			inner(rest)
		} else {
			r.report("analyze", first)
		}
	case first.is("set") && ts.at(1).is("statement") && ts.has("for"):
		inner(ts.after("for"))
	case first.is("begin", "start") && r.depth == 0 && (r.startsTransaction(ts) || ts.has("transaction", "tran")):
		r.beginTransaction(ts)
	case first.is("rollback", "abort"):
		r.rollBack(ts)
	case first.is("end") && r.certain() && r.dialect != SQLServer:
		r.report("commit", first)
	case first.is(controlWords...):
		r.branches = true
	case first.is(plainVerbs...):
		if first.is("set") && ts.has("search_path", "schema", "role", "authorization") {
			r.forgetTables()
		}
		r.report(first.text, first)
	case first.kind == word && (unknown(first.text) || strings.HasPrefix(first.text, ":")):
		r.fail(int(first.line), onlyAtRunTime)
	case r.certain() || first.kind != word: // procedural code also declares and assigns
		r.syntaxError(int(first.line), "the statement starts with an unknown word")
	}
}

// explain reads EXPLAIN, which runs its statement only with ANALYZE.
func (r *reader) explain(ts tokens) {
	start := ts.index("select", "with", "insert", "replace", "update", "delete", "merge", "create", "execute", "drop", "truncate", "alter")
	options := slices.Concat(ts[:start], ts.at(1).inner)
	analyze := options.index("analyze", "analyse")
	runs := analyze < len(options) && !options.at(analyze+1).is("false", "off")
	switch {
	case runs && start < len(ts):
		r.statement(ts[start:])
	case slices.ContainsFunc(options, func(t token) bool { return t.kind == word && unknown(t.text) }) && (runs || start < len(ts)):
		r.fail(int(ts[0].line), onlyAtRunTime)
	case ts[0].is("explain"):
		r.report("explain", ts[0])
	default:
		r.report("describe", ts[0])
	}
}

func (r *reader) use(ts tokens) {
	names, _ := takeName(ts[1:].skip("database", "schema"))
	switch {
	case ts.at(1).is("role", "warehouse", "secondary") && len(ts) > 2:
		r.report("set", ts[0])
	case len(names) == 0:
		r.syntaxError(int(ts[0].line), "USE names no database")
	default:
		r.emit(Statement{Kind: Use, Argument: names[0].shown, Line: int(ts[0].line)})
	}
}

func (r *reader) copy(ts tokens) {
	tables := firstName(ts[1:].skip("into", "binary"))
	if ts.at(1).is("(") {
		tables = sources(ts[1].inner)
	}
	r.report("copy", ts[0], tables...)
	switch place := ts.after("to", "from"); {
	case place.at(0).is("program"):
		r.emit(Statement{Kind: Shell, Argument: place.at(1).text, Line: int(ts[0].line)})
	case ts.at(ts.index("to", "from")).is("to") && place.at(0).kind == literal:
		r.emit(Statement{Kind: Output, Argument: place[0].text, Line: int(ts[0].line)})
	}
}

// sources returns the tables that a query reads.
func sources(ts tokens) (tables []name) {
	defined := map[string]bool{} // by WITH
	var walk func(ts tokens)
	walk = func(ts tokens) {
		isQuery, inFrom := ts.at(0).is("with") || ts.at(0).is(queryVerbs...), false
		for i, t := range ts {
			walk(t.inner)
			switch {
			case !isQuery:
			case t.is("as") && ts.from(i+1).skip("not", "materialized").at(0).is("("):
				if before := ts.at(i - 1); before.kind == group {
					defined[ts.at(i-2).text] = true
				} else {
					defined[strings.ToLower(before.text)] = true
				}
			case t.is("from") && !ts.at(i-1).is("distinct"), t.is("join"), t.is("table") && i == 0, t.is(",") && inFrom:
				inFrom = true
				if table, rest := takeName(ts[i+1:].skip("only", "lateral")); !rest.at(0).is("(") { // or it is a function
					tables = append(tables, table...)
				}
			case t.is("select", "where", "group", "order", "limit", "window", "having", "for", "settings", "into"):
				inFrom = false
			}
		}
	}
	walk(ts)
	return slices.DeleteFunc(tables, func(table name) bool { return defined[table.shown] })
}
