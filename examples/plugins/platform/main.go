// Platform is a firewall plugin that keeps some tables whole, and tokens out of files and commits.
package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

func init() {
	sdk.Serve(sdk.Plugin{
		Name: "platform", Version: "1.0.0", Rules: []sdk.Rule{keepTables, unreadSQL, tokenInFile}, Commands: []sdk.CommandRule{tokenInCommit},
		Check: func(e *sdk.Effects) []sdk.Finding { return append(checkTables(e), checkWrites(e)...) },
	})
}

func main() {}

var (
	tables     = []string{"customers", "orders"}
	keepTables = sdk.Rule{ID: "platform.tables", Verdict: sdk.Deny, Reason: "this table may not be dropped or emptied", Hint: "Delete single rows, with WHERE."}
	unreadSQL  = sdk.Rule{ID: "platform.unread-sql", Verdict: sdk.Ask, Reason: "the statement cannot be read", Hint: "Write the statement out."}
)

// checkTables sees the statements of every database client and MCP tool.
func checkTables(e *sdk.Effects) (found []sdk.Finding) {
	named := func(table string) bool {
		return strings.Contains(table, "$") || slices.Contains(tables, table[strings.LastIndexByte(table, '.')+1:])
	}
	for _, s := range e.SQL {
		switch s.Action() {
		case "unknown":
			found = append(found, unreadSQL.About("SQL"))
		case "drop database", "drop schema":
			found = append(found, keepTables.About(s.Kind))
		case "drop table", "drop column", "truncate", "delete all":
			if slices.ContainsFunc(s.Tables, named) {
				found = append(found, keepTables.About(strings.Join(s.Tables, ", ")))
			}
		}
	}
	return found
}

var (
	tokenInFile   = sdk.Rule{ID: "platform.token-file", Verdict: sdk.Deny, Reason: "this writes a secret to a file", Hint: "Read it from a variable."}
	tokenInCommit = sdk.CommandRule{
		Rule:  sdk.Rule{ID: "platform.token-commit", Verdict: sdk.Deny, Reason: "this commits a secret", Hint: "Take it out of the staged files."},
		Match: []string{"git commit"}, Facts: map[string]string{sdk.FactGitSecrets: "*"},
	}
)

// checkWrites sees the text that file tools, patches and redirections write.
func checkWrites(e *sdk.Effects) (found []sdk.Finding) {
	for _, a := range e.Accesses {
		if a.Changes() && a.Secret != "" {
			found = append(found, tokenInFile.At(a.Path))
		}
	}
	return found
}
