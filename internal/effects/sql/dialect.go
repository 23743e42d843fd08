package sql

import (
	"regexp"
	"strings"
	"sync"
)

// rules is how a dialect differs from the others.
type rules struct {
	dialect Dialect
	// quotes open a string or a name. A backslash escapes inside those in escaping.
	quotes, escaping string
	// comments run to the end of the line.
	comments       []string
	nestedComments bool
	dollars        dollarQuotes
	rollsBack      rollback
	// guessed is set if the dialect is not known. Transactions are then read as most dialects do.
	guessed bool
	// skipVersioned ignores MySQL's /*!12345 ... */, as a server older than that version does.
	skipVersioned bool
}

type dollarQuotes uint8

const (
	plainDollars  dollarQuotes = iota + 1 // $$...$$
	taggedDollars                         // also $tag$...$tag$
)

// rollback says what ROLLBACK undoes.
type rollback uint8

const (
	rowsOnly rollback = iota + 1 // any other change commits
	rowsAndTables
)

var dialects = [...]rules{
	{dialect: PostgreSQL, quotes: `'"`, comments: []string{"--"}, nestedComments: true, dollars: taggedDollars, rollsBack: rowsAndTables},
	{dialect: MySQL, quotes: "'\"`", escaping: `'"`, comments: []string{"-- ", "--\t", "--\r", "--\n", "--\v", "--\f", "#"}, rollsBack: rowsOnly},
	{dialect: SQLite, quotes: "'\"`[", comments: []string{"--"}, rollsBack: rowsAndTables},
	{dialect: SQLServer, quotes: `'"[`, comments: []string{"--"}, nestedComments: true, rollsBack: rowsAndTables},
	{dialect: ClickHouse, quotes: "'\"`", escaping: "'\"`", comments: []string{"--", "//", "# ", "#!"}, nestedComments: true, dollars: taggedDollars},
	{dialect: DuckDB, quotes: `'"`, comments: []string{"--"}, nestedComments: true, dollars: taggedDollars, rollsBack: rowsAndTables},
	{dialect: Snowflake, quotes: `'"`, escaping: `'`, comments: []string{"--", "//"}, dollars: plainDollars, rollsBack: rowsOnly},
	{dialect: BigQuery, quotes: "'\"`", escaping: "'\"`", comments: []string{"--", "#"}, rollsBack: rowsOnly},
	{dialect: CQL, quotes: `'"`, comments: []string{"--", "//"}, dollars: plainDollars},
}

var oldStrings = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)standard_conforming_strings\W+(to\W+)?(of|f|n|0)`)
})

// readings returns each set of rules that text may be read by.
func readings(dialect Dialect, text string) (all []rules) {
	mayChangeEscapes := func(setting string) bool {
		return strings.Contains(text, `\`) && strings.Contains(strings.ToLower(text), setting)
	}
	for _, r := range dialects {
		if r.dialect != dialect && PostgreSQL <= dialect && dialect <= CQL {
			continue
		}
		if r.dialect != dialect {
			r.guessed, r.rollsBack = true, rowsOnly
		}
		all = append(all, r)
		if other := r; r.dialect == MySQL && (strings.Contains(text, "/*!") || strings.Contains(text, "/*M!")) {
			other.skipVersioned = true
			all = append(all, other)
		}
		switch {
		case r.dialect == MySQL && mayChangeEscapes("no_backslash_escapes"):
			r.escaping = ""
			all = append(all, r)
		case r.dialect == PostgreSQL && mayChangeEscapes("standard_conforming_strings") && oldStrings().MatchString(text):
			r.escaping = "'"
			all = append(all, r)
		}
	}
	return all
}
