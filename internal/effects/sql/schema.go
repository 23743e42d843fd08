package sql

import "slices"

// This file reads CREATE, ALTER and DROP.

var routineTypes = []string{"function", "procedure", "proc", "trigger", "event"}

var objectTypes = []string{
	"table", "database", "schema", "keyspace", "columnfamily", "index", "view", "sequence", "type", "domain", "extension",
	"function", "procedure", "proc", "routine", "trigger", "event", "rule", "policy", "role", "user", "group", "login", "owned",
	"tablespace", "server", "publication", "subscription", "aggregate", "operator", "cast", "collation", "statistics", "synonym",
	"dictionary", "macro", "secret", "stage", "stream", "task", "pipe", "warehouse", "model", "privileges", "system", "session",
}

// maxModifiers bounds the tokens before the type, as in CREATE OR REPLACE DEFINER = a@b VIEW.
const maxModifiers = 16

// objectType finds the type of object in what follows CREATE, ALTER or DROP, and returns what
// follows it. A type that is not listed is "object".
func objectType(ts tokens) (string, tokens) {
	for i, t := range ts[:min(len(ts), maxModifiers)] {
		switch {
		case t.is("on", "as", "for"), t.kind == word && unknown(t.text) && !ts.at(i-1).is("="):
			return "object", nil
		case !t.is(objectTypes...) || ts.at(i-1).is("=", "@") || t.is("table") && ts.at(i+1).is("function") && len(ts) > i+2 && ts[i+2].kind != group:
		case t.is("keyspace"):
			return "database", ts[i+1:]
		case t.is("columnfamily"):
			return "table", ts[i+1:]
		case t.is("proc"):
			return "procedure", ts[i+1:]
		default:
			return t.text, ts[i+1:]
		}
	}
	return "object", nil
}

func (r *reader) create(ts tokens) {
	object, rest := objectType(ts[1:])
	modifiers, names := ts[:len(ts)-len(rest)], firstName(rest)
	temporary := modifiers.has("temp", "temporary", "volatile")
	replaces := modifiers.has("replace")
	switch {
	case object == "index" || object == "trigger" || object == "policy":
		names = firstName(rest.after("on"))
	case replaces && (object == "database" || object == "schema"):
		r.report("drop "+object, ts[0], names...)
	case replaces && object == "table" && !temporary:
		r.change("drop table", ts[0], names, false)
	}
	r.report("create "+object, ts[0], names...)
	// After IF NOT EXISTS the table may be an old one, but a temporary table hides any other.
	if object == "table" && len(names) > 0 && !unknown(names[0].exact) && r.certain() && (temporary || !rest.at(0).is("if")) {
		r.created[names[0].exact] = temporary
	}
}

func (r *reader) drop(ts tokens) {
	object, rest := objectType(ts[1:])
	if ts.at(1).is("tables") {
		object, rest = "table", ts[2:]
	}
	names := nameList(rest.skip("concurrently", "by"))
	switch {
	case object == "table":
		if ts.at(1).is("temporary", "temp") {
			for _, table := range names {
				r.created[table.exact] = true
			}
		}
		r.change("drop table", ts[0], names, false)
	case object == "object" && slices.ContainsFunc(ts, func(t token) bool { return unknown(t.text) || t.kind == word && t.text[0] == ':' }):
		r.fail(int(ts[0].line), onlyAtRunTime)
	default:
		r.report("drop "+object, ts[0], names...)
	}
}

// notColumns are what else ALTER TABLE may drop.
var notColumns = []string{
	"constraint", "primary", "foreign", "check", "unique", "default", "not", "identity", "expression", "projection", "statistics",
	"clustering", "row", "search", "period", "system", "all", "masking", "compact",
}

// alter reports the ALTER, and each action in it that loses something.
func (r *reader) alter(ts tokens) {
	object, rest := objectType(ts[1:])
	table, actions := takeName(rest.skip("if", "exists", "only"))
	if actions.has("rename", "swap", "exchange", "attach", "inherit", "switch", "schema") {
		r.forgetTables()
	}
	if object != "table" {
		r.report("alter "+object, ts[0], table...)
		return
	}
	r.change("alter table", ts[0], table, false)
	if actions.at(0).is("on") && actions.at(1).is("cluster") {
		actions = actions.from(3)
	}
	for parts := actions.split(","); len(parts) > 0; parts = parts[1:] {
		action := parts[0]
		verb := action.index("drop", "truncate", "clear", "replace")
		switch next := action.at(verb + 1); {
		case action.at(0).is("delete", "update"): // ClickHouse, whose UPDATE has commas before its WHERE
			for len(parts) > 1 && !parts[0].has("where") && parts[1].at(1).is("=") {
				parts = parts[1:]
			}
			r.change(action[0].text, ts[0], table, unbounded(parts[0]))
		case action.at(0).kind == word && unknown(action[0].text):
			r.fail(int(ts[0].line), onlyAtRunTime)
		case next.is("partition", "part", "detached", "subpartition"):
			r.change("drop partition", ts[0], table, false)
		case next.is("index", "key") && len(action) > verb+2:
			r.change("drop index", ts[0], table, false)
		case next.is("column"), action.at(verb).is("drop") && next.kind != none && !next.is(notColumns...):
			r.change("drop column", ts[0], table, false)
		}
	}
}
