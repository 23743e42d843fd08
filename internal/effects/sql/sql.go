// Package sql lists the statements that a database client would run for a text.
//
// It knows each dialect's quotes, comments and client commands, and only as much grammar as it
// takes to say what kind each statement is and which tables it changes. Holes, the characters
// that stand for text only known at run time, are kept as parts of names.
package sql

import (
	"slices"
	"strings"
)

// Dialect is a database's language, together with the commands of its usual client.
type Dialect uint8

// The dialects.
const (
	// Unknown is read as each SQL dialect in turn, and gives the worst of the readings.
	Unknown Dialect = iota
	PostgreSQL
	MySQL // and MariaDB
	SQLite
	SQLServer
	ClickHouse
	DuckDB
	Snowflake
	BigQuery
	CQL
	Mongo // the JavaScript of mongosh
	Redis // one command a line
)

// The kinds of Statement that have an Argument.
const (
	// Include runs a file, found from the client's folder. IncludeRelative finds it from the
	// folder of the file being read.
	Include         = "include"
	IncludeRelative = "include relative"
	// Shell runs shell code.
	Shell = "shell"
	// Output writes a file.
	Output = "output"
	// Use switches to a database, given by its name or by a connection string.
	Use = "use"
	// NotUnderstood could be anything. Its Argument is the reason, which never quotes the text.
	NotUnderstood = "not understood"
)

// Statement is one thing that the text would do. A statement that does several things, such as
// CREATE OR REPLACE TABLE, gives one for each.
type Statement struct {
	// Kind is one of the constants, or else lower-case keywords: a verb such as "select",
	// "delete" or "truncate", with the kind of object after "create", "alter" and "drop".
	Kind string
	// Tables are the tables that it changes, or for a query those that it reads. For "drop
	// database" and the like they are the objects' names. Each is unquoted and in lower case,
	// with its schema if one is written. A "?" is a part that the server works out.
	Tables   []string
	Argument string
	// Line counts from 1.
	Line int
	// Unbounded marks a delete or update with no condition, or one that may hold for every row.
	Unbounded bool
	// RolledBack marks what a later ROLLBACK undoes.
	RolledBack bool
	// Created marks a change to tables that the same text created, and Temporary one to tables
	// that are all temporary. Created alone is not proof: if the table was there already, most
	// clients report that and carry on.
	Created, Temporary bool
}

// MaxText is how many bytes are read, or an eighth of it for Unknown, which reads them many times.
// What follows them is NotUnderstood.
const MaxText = 4 << 20

const (
	maxStatements = 100_000
	// maxTokens bounds one statement, and so the memory that is used.
	maxTokens = 1 << 19
	// maxName bounds the bytes of a name. A longer one is "?".
	maxName = 255
	// maxNesting bounds brackets.
	maxNesting = 200
	// maxDynamic bounds code inside strings inside code.
	maxDynamic = 4
)

// Read returns the statements of text, which is UTF-8, in the order of their lines.
func Read(dialect Dialect, text string) []Statement {
	text = strings.TrimPrefix(text, "\ufeff")
	var last []Statement
	limit := MaxText
	if dialect == Unknown {
		limit /= 8
	}
	if len(text) > limit {
		// Whole lines only, so that no statement loses the condition on its line.
		text = text[:strings.LastIndexByte(text[:limit], '\n')+1]
		last = []Statement{notUnderstood(strings.Count(text, "\n")+1, "the text is too long")}
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		last = append(last, notUnderstood(strings.Count(text[:at], "\n")+1, "the text has a NUL byte"))
	}
	var list []Statement
	switch dialect {
	case Mongo:
		list = readMongo(text)
	case Redis:
		list = readRedis(text)
	default:
		list = worst(readings(dialect, text), text)
	}
	if len(list) > maxStatements {
		list = append(list[:maxStatements], notUnderstood(list[maxStatements].Line, "there are too many statements"))
	}
	list = append(list, last...)
	slices.SortStableFunc(list, func(a, b Statement) int { return a.Line - b.Line })
	return list
}

func notUnderstood(line int, reason string) Statement {
	return Statement{Kind: NotUnderstood, Argument: reason, Line: line}
}

// worst reads text by each set of rules, and merges the results. What is bad syntax by some rules
// is reported only if it is by all, since the others may be the right ones.
func worst(all []rules, text string) []Statement {
	type key struct {
		line           int
		kind, argument string
	}
	var merged, badSyntax []Statement
	places, wellFormed := map[key][]int{}, false
	for i, rules := range all {
		r := newReader(rules)
		r.read(text, 1)
		if wellFormed = wellFormed || len(r.badSyntax) == 0; i == 0 {
			badSyntax = r.badSyntax
		}
		seen := map[key]int{}
		for _, s := range r.statements {
			k := key{s.Line, s.Kind, s.Argument}
			if seen[k]++; seen[k] > len(places[k]) {
				places[k], merged = append(places[k], len(merged)), append(merged, s)
				continue
			}
			old := &merged[places[k][seen[k]-1]]
			old.Tables = distinct(slices.Concat(old.Tables, s.Tables))
			old.Unbounded = old.Unbounded || s.Unbounded
			old.RolledBack = old.RolledBack && s.RolledBack
			old.Created, old.Temporary = old.Created && s.Created, old.Temporary && s.Temporary
		}
	}
	if wellFormed {
		return merged
	}
	return append(merged, badSyntax...)
}

// distinct drops repeats, and keeps the order.
func distinct(names []string) []string {
	if len(names) < 2 {
		return names
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeat := seen[name]
		seen[name] = true
		return repeat
	})
}
