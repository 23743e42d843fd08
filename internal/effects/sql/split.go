package sql

// piece reads what stands between two terminators. That is one statement, except in SQL Server,
// which needs no terminators, and in procedural code such as "IF x THEN DELETE FROM t".
func (r *reader) piece(ts tokens) {
	switch first := ts.at(0); {
	case len(ts) == 0:
		return
	case r.dialect == SQLServer && !definesRoutine(ts):
	case first.is("begin") && r.startsTransaction(ts) && r.depth == 0:
		r.statement(ts)
		return
	case !first.is(controlWords...) && !first.is("<<") && !ts.at(1).is(":", ":=") && !first.is("declare"):
		r.statement(ts)
		return
	}
	if label := ts.index(">>"); ts.at(0).is("<<") {
		ts = ts.from(label + 1)
	}
	for len(ts) > 0 && len(r.statements) <= maxStatements {
		if ts.at(0).kind == word && ts.at(1).is(":") {
			ts = ts[2:] // a label
			continue
		}
		size := statementLength(ts)
		r.statement(ts[:size])
		ts = ts[size:]
	}
}

var controlWords = []string{
	"begin", "end", "if", "then", "else", "elsif", "elseif", "case", "when", "while", "for", "foreach", "loop", "repeat", "until",
	"exception", "return", "goto", "break", "continue", "exit", "leave", "iterate", "raise", "raiserror", "throw", "signal", "open", "apply",
}

// statementLength returns where the next statement starts, going by keywords alone.
func statementLength(ts tokens) int {
	head, cases := ts[0].text, 0
	// An UPDATE owns one SET, and a WITH or an EXPLAIN one statement.
	ownsSet, ownsNext := head == "update", ts[0].is("with", "explain", "prepare")
	defines := ts[0].is("create", "alter")
	i := 1
	if ts[0].is("grant", "revoke", "deny") {
		i = min(ts.index("to", "from"), len(ts)) // privileges are named like statements
	}
	for ; i < len(ts); i++ {
		t, last, next := ts[i], ts[i-1], ts.at(i+1)
		starts := false
		switch {
		case t.is(";"):
			return i
		case t.kind != word || last.is("."):
		case t.is("case") && !last.is("end"):
			cases++
		case t.is("delete") && next.is("from"), t.is("drop", "truncate") && next.is("table", "database"):
			starts = true
		case cases > 0 && (t.is("then", "else", "end") || t.is("if") && next.is("(")):
			if t.is("end") {
				cases--
			}
		case last.kind == symbol && !last.is(":", ";", "*") || next.is("=", ",", "."): // part of an expression or a list
		case last.is("on") && (defines || head == "insert") && !next.is("from"), last.is("commit") && defines:
		case last.is("then") && head == "merge", last.is("do", "key") && head == "insert":
		case last.is("for", "of", "or", "and", "where", "as", "with", "by"), last.is("after", "before") && defines:
		case t.is("delete") && head == "alter" && next.is("where"): // an action in ClickHouse
		case t.is("set"):
			starts, ownsSet = !ownsSet && !defines && head != "merge" && head != "insert", false
		case t.is("select"):
			starts = head != "insert" && !defines && !last.is("union", "all", "except", "intersect")
		case t.is("drop", "alter") && head == "alter":
			starts = next.is("table", "database", "schema", "view", "procedure", "proc", "function", "trigger", "user", "login")
		case t.is("if"):
			starts = !next.is("exists", "not") || ts.at(i+2).is("(") || ts.at(i+3).is("(") && next.is("not") || head != "drop" && !defines
		case t.is("update", "insert", "truncate", "merge", "use", "exec", "execute"):
			starts = (!next.is("(") || t.is("exec", "execute")) && !next.is("join", "index", "function", "procedure", "as", "partition")
		case t.is("then", "else", "end", "loop"):
			starts = head != "merge"
		default:
			starts = t.is("delete", "drop", "alter", "create", "grant", "revoke", "deny", "begin", "commit", "rollback", "while",
				"declare", "print", "return", "goto", "raiserror", "throw", "call", "perform", "backup", "restore", "dbcc", "shutdown", "waitfor")
		}
		if starts && !ownsNext {
			return i
		}
		if starts {
			head, ownsSet, ownsNext = t.text, t.is("update"), false
		}
	}
	return len(ts)
}
