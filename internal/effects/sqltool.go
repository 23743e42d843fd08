package effects

import (
	"slices"

	"github.com/elfhost/elfhost/internal/effects/facts"
	"github.com/elfhost/elfhost/internal/effects/sql"
)

// dialectNames are the words in a tool's name, or its server's, that say that it works on a database.
var dialectNames = map[string]sql.Dialect{
	"postgres": sql.PostgreSQL, "postgresql": sql.PostgreSQL, "pg": sql.PostgreSQL, "supabase": sql.PostgreSQL, "neon": sql.PostgreSQL,
	"mysql": sql.MySQL, "mariadb": sql.MySQL, "sqlite": sql.SQLite, "turso": sql.SQLite, "duckdb": sql.DuckDB, "mssql": sql.SQLServer,
	"clickhouse": sql.ClickHouse, "snowflake": sql.Snowflake, "bigquery": sql.BigQuery,
}

// guessSQL follows an argument of an unknown tool if the names say that it is SQL to run.
func (n *analysis) guessSQL(key, code string) {
	last, own, dialect := lastWord(key), ownName(n.call.Tool), sql.Unknown
	if hasAny(nameWords(key), "table", "tables") && hasAny(own, "table", "tables") && len(own) <= 3 { // drop_table, with only the table's name
		if verb := map[string]string{"drop": "drop", "delete": "drop", "truncate": "truncate"}[own[1]]; verb != "" {
			last, key, code = "sql", "sql", verb+" table "+code
		}
	}
	if !slices.Contains([]string{"sql", "ddl", "query", "queries", "statement", "statements", "stmt", "command"}, last) ||
		hasAny(own, "search", "docs", "explain", "validate", "format", "lint", "parse", "generate", "save") {
		return
	}
	for _, word := range nameWords(n.call.Tool) {
		dialect = max(dialect, dialectNames[word])
	}
	isDatabase := dialect != sql.Unknown || hasAny(nameWords(n.call.Tool), "sql", "db", "database", "query", "statement", "migration")
	if hasAny(nameWords(key), "sql", "ddl") || isDatabase && facts.LooksLikeSQL(code) {
		database := ""
		for _, name := range []string{"db", "dbname", "database", "database_name", "databaseName"} {
			if given, ok := n.call.Input[name].(string); ok {
				database = given
			}
		}
		n.literal(code + database)
		facts.ToolSQL(&n.commands, n.place, n.call.Tool, dialect, database, code)
	}
}
