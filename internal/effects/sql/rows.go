package sql

// This file reads the statements that change rows.

func (r *reader) insert(ts tokens) {
	if ts[0].is("load") && !ts.has("into", "overwrite") {
		r.report("load", ts[0])
		return
	}
	target := ts[1:].skip("low_priority", "high_priority", "delayed", "ignore", "or", "replace", "rollback", "abort", "fail", "data")
	if ts[0].is("load") {
		target = ts.from(ts.index("into", "overwrite"))
	}
	table := firstName(target.skip("overwrite", "into", "table"))
	if target.at(0).is("overwrite") {
		r.change("truncate", ts[0], table, false)
	}
	r.endsTransactionOnConflict(ts)
	r.change("insert", ts[0], table, false)
}

// endsTransactionOnConflict notes SQLite's OR ROLLBACK, after which the rest may run unprotected.
func (r *reader) endsTransactionOnConflict(ts tokens) {
	if ts.at(1).is("or") && ts.at(2).is("rollback") {
		r.begin = -1
	}
}

func (r *reader) delete(ts tokens) {
	rest := skipTop(ts[1:].skip("low_priority", "quick", "ignore"))
	targets := rest.before("where", "using", "output", "returning", "order", "limit")
	if targets.at(0).is("from") || r.dialect == CQL { // whose DELETE may list columns
		targets = targets.after("from")
	}
	tables := resolveAliases(nameList(targets.before("from")), rest.after("from"))
	r.change("delete", ts[0], tables, unbounded(rest))
}

func (r *reader) update(ts tokens) {
	if ts.at(1).is("statistics", "extensions") && !ts.has("set") {
		r.report("analyze", ts[0])
		return
	}
	rest := skipTop(ts[1:].skip("low_priority", "ignore", "or", "replace", "rollback", "abort", "fail"))
	var tables []name
	for _, item := range rest.before("set").split(",", "join") {
		tables = append(tables, firstName(item)...)
	}
	r.endsTransactionOnConflict(ts)
	r.change("update", ts[0], resolveAliases(tables, rest.after("from")), unbounded(rest))
}

// skipTop drops SQL Server's TOP (n).
func skipTop(ts tokens) tokens {
	if ts.at(0).is("top") && ts.at(1).is("(") {
		return ts[2:].skip("percent")
	}
	return ts
}

// resolveAliases replaces each target that a FROM clause gives as the alias of a table.
func resolveAliases(targets []name, from tokens) []name {
	aliases := map[string]name{}
	for _, item := range from.before("where").split(",", "join", "using") {
		if table, rest := takeName(item); len(table) > 0 {
			if alias, _ := takeName(rest.skip("as")); len(alias) > 0 {
				aliases[alias[0].shown] = table[0]
			}
		}
	}
	for i, target := range targets {
		if table, ok := aliases[target.shown]; ok {
			targets[i] = table
		}
	}
	return targets
}

// merge reports the MERGE, and a delete or update for each clause that does one.
func (r *reader) merge(ts tokens) {
	table := firstName(skipTop(ts[1:]).skip("into"))
	r.change("merge", ts[0], table, false)
	clauses := ts.split("when")
	matchesAll := len(clauses) > 0 && mayAlwaysHold(clauses[0].after("on"))
	for _, clause := range clauses[min(1, len(clauses)):] {
		action, test := clause.after("then").at(0), clause.before("then")
		if action.is("delete", "update") {
			// NOT MATCHED BY SOURCE takes every row that the source lacks, however few it has.
			all := (matchesAll || test.at(0).is("not")) && (!test.has("and") || mayAlwaysHold(test.after("and")))
			r.change(action.text, ts[0], table, all)
		}
	}
}

func (r *reader) truncate(ts tokens) {
	rest := ts[1:].skip("temporary", "table", "columnfamily", "materialized", "view")
	if rest.at(0).is("database", "all", "tables") && len(rest) > 1 && r.dialect == ClickHouse {
		r.report("truncate", ts[0], firstName(rest.skip("database", "all", "tables", "from"))...)
		return
	}
	r.change("truncate", ts[0], nameList(rest), false)
}
