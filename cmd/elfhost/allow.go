package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/exception"
)

func allowCommand() *cli.Command {
	return &cli.Command{
		Name: "allow", Usage: "Let a stopped call pass, as narrowly as possible", ArgsUsage: "[last|RECORD|" + config.SystemInfo + "]",
		Description: "RECORD is a number from `elfhost audit list`. Without --once, --project or --always the call is only shown.\n" +
			config.SystemInfo + " allows all harmless system reads, such as /etc/os-release. With no argument, the exceptions are listed.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "once", Usage: fmt.Sprintf("for one repeat of this very call, within %.0f minutes", exception.OnceLasts.Minutes())},
			&cli.BoolFlag{Name: "project", Usage: "from now on, in the call's project"},
			&cli.BoolFlag{Name: "always", Usage: "from now on, in every project"},
			yesFlag("do not ask for confirmation"), jsonFlag("print one JSON object a line"),
		},
		Action: withDaemon(allow),
		Subcommands: withArgCounts([]*cli.Command{
			{Name: "list", Usage: "List the exceptions", Flags: []cli.Flag{jsonFlag("print one JSON object a line")}, Action: withDaemon(listExceptions)},
			{Name: "revoke", Usage: "Remove an exception", ArgsUsage: "ID", Flags: []cli.Flag{yesFlag("has no effect: revoking asks nothing")}, Action: withDaemon(revokeException)},
		}),
	}
}

func allow(c *cli.Context, daemon client.Client) error {
	scopes := slices.DeleteFunc(exception.Scopes(), func(scope exception.Scope) bool { return !c.Bool(string(scope)) })
	scope := cmp.Or(scopes...)
	switch {
	case c.NArg() > 1:
		return wantArgs(c, 1)
	case len(scopes) > 1:
		return misuse(c, "give one of --once, --project and --always")
	case c.NArg() == 0 && scope == "":
		return listExceptions(c, daemon)
	case c.Args().First() == "":
		return misuse(c, `name the call: "last", or a record's number`)
	case c.Args().First() == config.SystemInfo:
		folder, _ := os.Getwd() // Without one, --project is refused.
		return addExceptions(c, daemon, api.Allow{Scope: cmp.Or(scope, exception.Always), Rule: config.SystemInfo, Project: filepath.ToSlash(folder)})
	}
	fix, err := daemon.Fix(c.Context, c.Args().First())
	if err == nil {
		err = printFix(c, fix, scope)
	}
	switch {
	case err != nil || scope == "":
		return err
	case !confirmed(c, "Allow it?"):
		return errors.New("nothing was allowed; answer yes at a terminal, or add --yes")
	}
	// The number, not "last": the agent may have been stopped again since.
	return addExceptions(c, daemon, api.Allow{Scope: scope, Record: fix.Record})
}

// printFix shows a stopped call, and what a scope would add. It fails if nothing can be added.
func printFix(c *cli.Context, fix exception.Fix, scope exception.Scope) error {
	entries, err := fix.In(scope)
	if err != nil {
		err = fmt.Errorf("record %d cannot be allowed: %w", fix.Record, err)
	}
	if err != nil && c.Args().First() == "last" {
		err = fmt.Errorf("%w; for an earlier call, take its number from `elfhost audit list --verdict deny`", err)
	}
	if c.Bool("json") && (scope == "" || c.Bool("yes")) {
		if scope == "" {
			return cmp.Or(printJSON(c, fix), err)
		}
		return err
	}
	p := newPrinter(c)
	if fix.Call != "" {
		p.line("Record %d, %s, in %s:", fix.Record, fix.Time.Local().Format(time.DateTime), cmp.Or(fix.Project, "no project"))
		p.text("  | " + strings.ReplaceAll(fix.Call, "\n", "\n  | "))
	}
	var rows [][]string
	for _, f := range fix.Findings {
		rows = append(rows, []string{"", string(f.Verdict), f.Rule, f.Reason})
	}
	p.table(rows...)
	switch {
	case err != nil:
	case scope == "":
		p.text("\nTo let it pass, run one of:\n  " + strings.Join(fix.Commands, "\n  "))
	case scope == exception.Once:
		p.line("This lets the very same call pass one time, within %.0f minutes.", exception.OnceLasts.Minutes())
	default:
		p.text("\nThis adds to config.toml:\n" + entries.TOML())
	}
	if err == nil && fix.Note != "" {
		p.line("%s", fix.Note)
	}
	return cmp.Or(p.flush(), err)
}

func addExceptions(c *cli.Context, daemon client.Client, request api.Allow) error {
	grants, err := daemon.Allow(c.Context, request)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return printGrants(c, grants)
	case len(grants) == 0:
		return say(c, "That is allowed already.")
	}
	p := newPrinter(c)
	for _, grant := range grants {
		p.line("Allowed %s. To take it back: elfhost allow revoke %s", grant, grant.ID)
	}
	return p.flush()
}

func listExceptions(c *cli.Context, daemon client.Client) error {
	grants, err := daemon.Exceptions(c.Context)
	if err != nil {
		return err
	}
	if len(grants) == 0 && !c.Bool("json") {
		return say(c, "There are no exceptions. `elfhost allow last` shows the last call that was stopped.")
	}
	return printGrants(c, grants)
}

func printGrants(c *cli.Context, grants []exception.Grant) error {
	return printList(c, grants, []string{"ID", "RULE", "HOLDS", "FOR"}, func(g exception.Grant) []string {
		return []string{g.ID, strings.Join(g.Rules(), ", "), g.Holds(), g.Subject()}
	})
}

func revokeException(c *cli.Context, daemon client.Client) error {
	grant, err := daemon.Revoke(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	return say(c, "Revoked %s.", grant)
}
