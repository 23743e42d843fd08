// Platform is a firewall plugin that keeps some tables whole, and tokens out of files and commits.
package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

func init() {
	sdk.Serve(sdk.Plugin{
		Name: "platform", Version: "1.0.0", Rules: []sdk.Rule{keepTables, unreadSQL, tokenInFile, tokenNearFile},
		Commands: slices.Concat(dropCommands, tokenCommands),
		Check:    func(e *sdk.Effects) []sdk.Finding { return append(checkTables(e), checkWrites(e)...) },
	})
}

func main() {}

var (
	tables     = []string{"customers", "orders"}
	keepTables = sdk.Rule{ID: "platform.tables", Verdict: sdk.Deny, Reason: "this table may not be dropped or emptied", Hint: "Delete single rows, with WHERE."}
	unreadSQL  = sdk.Rule{ID: "platform.unread-sql", Verdict: sdk.Ask, Reason: "the statement cannot be read", Hint: "Write the statement out."}
	// These do it without SQL.
	dropCommands = []sdk.CommandRule{
		{Rule: keepTables, Match: []string{"dropdb", "{mysqladmin,mariadb-admin} drop"}},
		{Rule: keepTables, Match: []string{"bq rm"}, Operands: []string{"*.{" + strings.Join(tables, ",") + "}"}},
	}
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
		case "drop database", "drop schema", "drop owned":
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
	tokenNearFile = sdk.Rule{ID: "platform.token-maybe", Verdict: sdk.Ask, Reason: "this is given a secret, and may write it to a file", Hint: "Leave its value out of the command."}
	tokenInCommit = sdk.Rule{ID: "platform.token-commit", Verdict: sdk.Deny, Reason: "this commits a secret", Hint: "Take it out of the message and the staged files."}
	tokenCommands = []sdk.CommandRule{
		{Rule: tokenInCommit, Match: []string{"git commit"}, Facts: map[string]string{sdk.FactGitSecrets: "*"}},
		{Rule: tokenInCommit, Match: []string{"git {commit,merge,tag,notes}"}, Facts: map[string]string{sdk.FactSecrets: "*"}},
		{Rule: tokenInFile, Match: []string{"git {config,remote,clone}"}, Facts: map[string]string{sdk.FactSecrets: "*"}},
		{Rule: tokenInFile, Match: []string{"*"}, Facts: map[string]string{sdk.FactPrints: "*", "output": "file"}},
	}
)

// checkWrites sees the text that file tools and redirections write. What sed or python makes of a secret is not known.
func checkWrites(e *sdk.Effects) (found []sdk.Finding) {
	given := slices.ContainsFunc(e.Commands, func(c sdk.Command) bool { return c.Fact(sdk.FactSecrets) != nil && c.Fact(sdk.FactHost) == nil })
	for _, a := range e.Accesses {
		if a.Changes() && a.Secret != "" {
			found = append(found, tokenInFile.At(a.Path))
		} else if given && a.Op == sdk.Write && !a.Dir && !strings.HasPrefix(a.Resolved, "/dev/") {
			found = append(found, tokenNearFile.At(a.Path))
		}
	}
	return found
}
