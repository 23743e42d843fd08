package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/plugin/replay"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// tooManyChanges is the status of a replay that passes its threshold.
const tooManyChanges = exitCode(2)

func replayCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "replay", Usage: "Show what a plugin would have changed in past calls", ArgsUsage: "[CANDIDATE.wasm|oci://REF]",
		Description: "Changes nothing. Exits 2 past --max-changes, and 1 if a line could not be read.\n" + sourceHelp,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "from", Usage: "replay a JSON Lines `FILE` of calls, or - for standard input", DefaultText: "the audit log"},
			&cli.DurationFlag{Name: "since", Usage: "replay only the log's last `DURATION`, such as 168h", DefaultText: "all"},
			maxChangesFlag(), examplesFlag(), jsonFlag("print the report as JSON"), plainHTTPFlag(),
		}, fleetAuditFlags()...),
		Action: withDaemon(replayCandidate),
	}}
}

func maxChangesFlag() cli.Flag {
	return &cli.UintFlag{Name: "max-changes", Usage: "fail if more than `N` calls get another verdict", DefaultText: "no limit"}
}

func examplesFlag() cli.Flag {
	return &cli.IntFlag{Name: "examples", Value: 3, Usage: "list `N` calls for each rule"}
}

func replayCandidate(c *cli.Context, daemon client.Client) error {
	wasm, _, err := fetchPlugin(c)
	if err != nil {
		return err
	}
	if readsFleet(c) {
		return readFleetAudit(c, func(source fleet.Audit) error { return replayFleet(c, wasm, source) })
	}
	source, err := replaySource(c, daemon)
	if err != nil {
		return err
	}
	report, err := runReplay(c, wasm, source)
	if err != nil {
		return err
	}
	return printReplay(c, report)
}

func replayQuery(c *cli.Context) (query audit.Query) {
	if c.IsSet("since") {
		query.Since = time.Now().Add(-c.Duration("since"))
	}
	return query
}

func replaySource(c *cli.Context, daemon client.Client) (replay.Source, error) {
	switch {
	case c.IsSet("from") && c.IsSet("since"):
		return nil, misuse(c, "--since is for the audit log, not for --from")
	case c.IsSet("from"):
		return fileSource(c.String("from"), c.App.Reader)
	}
	return replay.Log(daemon.Audit().List(c.Context, replayQuery(c))), nil
}

func fileSource(path string, stdin io.Reader) (replay.Source, error) {
	cwd, err := os.Getwd()
	if path == "-" {
		return replay.Lines(stdin, cwd), err
	}
	return replay.File(path, cwd), err
}

func runReplay(c *cli.Context, wasm []byte, source replay.Source) (*replay.Report, error) {
	rules, err := loadRules(c, policy.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = rules.Close() }()
	return replayBeside(c, rules, wasm, source)
}

func replayBeside(c *cli.Context, rules *policy.Generation, wasm []byte, source replay.Source) (*replay.Report, error) {
	for _, problem := range rules.Problems {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "elfhost: not in force:", plain.Line(problem.Error()))
	}
	progress := newProgressLine(c)
	defer progress.done()
	return replay.Run(c.Context, rules.Rules, wasm, source, replay.Options{
		Examples: c.Int("examples"),
		Progress: func(r *replay.Report) { progress.show("%d calls replayed, %d changed", r.Calls, r.Changed()) },
	})
}

// printReplay prints a report, and then fails if it is incomplete or past the threshold.
func printReplay(c *cli.Context, report *replay.Report) error {
	if err := printReport(c, report); err != nil {
		return err
	}
	if err := report.Err(); err != nil {
		return err
	}
	if limit := c.Uint("max-changes"); c.IsSet("max-changes") && uint(report.Changed()) > limit {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "elfhost: changed calls: %d, and --max-changes is %d\n", report.Changed(), limit)
		return tooManyChanges
	}
	return nil
}

func printReport(c *cli.Context, report *replay.Report) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	p := newPrinter(c)
	p.text(report.String())
	return p.flush()
}
