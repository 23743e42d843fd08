package main

import (
	"cmp"
	"context"
	"iter"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/activity"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/fleet"
)

func auditCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "audit", Usage: "Read, sum up and verify the audit log",
		Subcommands: []*cli.Command{{
			Name: "list", Usage: "Print records, oldest first", ArgsUsage: "[FOLDER]",
			Flags: slices.Concat(auditFilterFlags(), []cli.Flag{
				&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "only the newest `N` that match", DefaultText: "all"},
				&cli.BoolFlag{Name: "reverse", Usage: "newest first"},
				&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "go on printing records as they are written"},
				jsonFlag("print the records as stored, one JSON object a line"),
				&cli.BoolFlag{Name: "csv", Usage: "print CSV that is safe to open in a spreadsheet"},
			}, auditSourceFlags()),
			Action: auditList,
		}, {
			Name: "summary", Usage: "Count calls by rule, project and agent", ArgsUsage: "[FOLDER]",
			Flags:  slices.Concat(auditFilterFlags(), []cli.Flag{jsonFlag("print the totals as JSON")}, auditSourceFlags()),
			Action: auditSummary,
		}, {
			Name: "verify", Usage: "Check the hash chain, and print its head", ArgsUsage: "[FOLDER]",
			Flags: append([]cli.Flag{
				&cli.StringFlag{Name: "head", Usage: "a head `HASH` printed earlier, whose record must still be there"},
				jsonFlag("print the outcome as JSON"),
			}, auditSourceFlags()...),
			Action: auditVerify,
		}},
	}}
}

// auditSource is one log.
type auditSource interface {
	activity.Log
	Verify(ctx context.Context, head string) (audit.Report, error)
}

// auditFollower is a source that goes on growing.
type auditFollower interface {
	Follow(context.Context, audit.Query) iter.Seq2[audit.Record, error]
}

func auditSourceFlags() []cli.Flag {
	return append(fleetAuditFlags(), &cli.BoolFlag{Name: "offline", Usage: "read a copy of the log, or of the one in FOLDER, without the daemon"})
}

// readAudit runs read on the source that [auditSourceFlags] choose. folder, if any, holds an offline log.
func readAudit(c *cli.Context, folder string, read func(auditSource) error) error {
	place, err := placeOf(c)
	if err != nil {
		return err
	}
	if !c.Bool("offline") {
		return read(client.Client{Place: place, Start: true, Admin: true}.Audit())
	}
	log, err := audit.OpenCopy(cmp.Or(folder, place.Dir.Audit()))
	if err != nil {
		return err
	}
	return read(log)
}

// offlineFolder returns the one argument that --offline allows.
func offlineFolder(c *cli.Context) (string, error) {
	if c.Bool("offline") && c.NArg() == 1 {
		return c.Args().First(), nil
	}
	return "", wantArgs(c, 0)
}

// auditFilterFlags are named as the API's parameters are.
func auditFilterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "type", Usage: "only records of these `TYPES`, such as firewall_block,command_blocked"},
		&cli.StringSliceFlag{Name: "severity", Usage: "only these `SEVERITIES`: info, warn, critical"},
		&cli.StringFlag{Name: "session", Usage: "only the session with this `ID`"},
		&cli.StringFlag{Name: "tool", Usage: "only the tool with this `NAME`"},
		&cli.StringFlag{Name: "verdict", Usage: "only calls with this `VERDICT`: pass, advise, ask or deny"},
		&cli.StringFlag{Name: "handled", Usage: "only calls that a summary counts in this `COLUMN`: pass, observed, ask or deny"},
		&cli.StringFlag{Name: "rule", Usage: "only calls that this `RULE` objected to, or one of a group such as secret"},
		&cli.StringFlag{Name: "project", Usage: "only calls in this `WORKSPACE`: a path, or a folder's name"},
		&cli.StringFlag{Name: "agent", Usage: "only calls by the agent with this `NAME`"},
		&cli.StringFlag{Name: "text", Usage: "only records that hold this `TEXT`, in any letter case"},
		&cli.StringFlag{Name: "since", Usage: `from this ` + "`TIME`" + `: 15m, 7d, 2030-01-02, "2030-01-02 15:04" or RFC 3339`},
		&cli.StringFlag{Name: "until", Usage: "before this `TIME`"},
		&cli.StringFlag{Name: "after", Usage: "after the record with this `NUMBER`"},
	}
}

// auditQuery reads [auditFilterFlags].
func auditQuery(c *cli.Context) (audit.Query, error) {
	params := url.Values{}
	for _, flag := range auditFilterFlags() {
		name := flag.Names()[0]
		if _, many := flag.(*cli.StringSliceFlag); many {
			params[name] = c.StringSlice(name)
		} else if c.IsSet(name) {
			params.Set(name, c.String(name))
		}
	}
	q, err := api.ParseAuditQuery(params, time.Now())
	if err != nil {
		return q, misuse(c, "--%v", err)
	}
	if first, _, _ := strings.Cut(filepath.ToSlash(q.Project), "/"); first == "." || first == ".." {
		q.Project, err = filepath.Abs(q.Project)
	}
	q.Project = filepath.ToSlash(q.Project)
	return q, err
}

func auditList(c *cli.Context) error {
	q, queryErr := auditQuery(c)
	folder, argsErr := offlineFolder(c)
	q.Tail, q.Newest = c.Int("limit"), c.Bool("reverse")
	switch {
	case queryErr != nil || argsErr != nil:
		return cmp.Or(queryErr, argsErr)
	case c.IsSet("limit") && q.Tail < 1:
		return misuse(c, "--limit must be at least 1")
	case c.Bool("json") && c.Bool("csv"):
		return misuse(c, "give --json or --csv, not both")
	case c.Bool("follow") && q.Newest:
		return misuse(c, "give --follow or --reverse, not both")
	}
	if len(q.Types) == 0 && !c.Bool("json") && !c.Bool("csv") && !c.Bool("follow") {
		q.Except = []audit.Type{audit.CallRan} // The call's own row says it.
	}
	return readAnyAudit(c, folder, func(source activity.Log) error { return listRecords(c, source, q) })
}

// readAnyAudit is [readAudit] that also takes a fleet's records.
func readAnyAudit(c *cli.Context, folder string, read func(activity.Log) error) error {
	if readsFleet(c) {
		return readFleetAudit(c, func(source fleet.Audit) error { return read(source) })
	}
	return readAudit(c, folder, func(source auditSource) error { return read(source) })
}

func listRecords(c *cli.Context, source activity.Log, q audit.Query) error {
	if !c.Bool("follow") {
		return printRecords(c, source.List(c.Context, q), activity.NewRuns(source))
	}
	if follower, ok := source.(auditFollower); ok {
		return printRecords(c, follower.Follow(c.Context, q), nil)
	}
	return misuse(c, "--follow needs the daemon's own log, or --fleet")
}

func auditVerify(c *cli.Context) error {
	folder, err := offlineFolder(c)
	if err != nil {
		return err
	}
	if err := api.CheckHead(c.String("head")); err != nil && c.IsSet("head") {
		return misuse(c, "%v", err)
	}
	if readsFleet(c) {
		return readFleetAudit(c, func(source fleet.Audit) error { return verifyFleet(c, source) })
	}
	return readAudit(c, folder, func(source auditSource) error {
		report, verifyErr := source.Verify(c.Context, c.String("head"))
		outcome, err := api.NewVerification(report, verifyErr)
		if err != nil {
			return err
		}
		return cmp.Or(printVerification(c, outcome), verifyErr)
	})
}
