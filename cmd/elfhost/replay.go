package main

import (
	"cmp"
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
		Before: countArgs, Action: withDaemon(replayCandidate),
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
	switch {
	case err != nil:
	case readsFleet(c):
		err = readFleetAudit(c, func(source fleet.Audit) error {
			rules, err := source.Rules(c.Context, source.Node)
			if err == nil {
				_, err = replayBeside(c, rules, wasm, replay.Log(source.List(c.Context, replayQuery(c))))
			}
			return err
		})
	case c.IsSet("from"):
		err = replayFile(c, wasm)
	default:
		_, err = replayHere(c, wasm, replay.Log(daemon.Audit().List(c.Context, replayQuery(c))))
	}
	return err
}

func replayQuery(c *cli.Context) (query audit.Query) {
	if c.IsSet("since") {
		query.Since = time.Now().Add(-c.Duration("since"))
	}
	return query
}

func replayFile(c *cli.Context, wasm []byte) error {
	if c.IsSet("since") {
		return misuse(c, "--since is for the audit log, not for --from")
	}
	cwd, cwdErr := os.Getwd()
	file, err := openInput(c.String("from"))
	if err := cmp.Or(err, cwdErr); err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = replayHere(c, wasm, replay.Lines(file, cwd))
	return err
}

// replayHere is replayBeside the state folder's rules.
func replayHere(c *cli.Context, wasm []byte, source replay.Source) (*replay.Report, error) {
	rules, err := loadRules(c, policy.Options{})
	if err != nil {
		return nil, err
	}
	return replayBeside(c, rules, wasm, source)
}

// replayBeside prints what a module would change, and closes rules. It fails if the report is incomplete or past the threshold.
func replayBeside(c *cli.Context, rules *policy.Generation, wasm []byte, source replay.Source) (*replay.Report, error) {
	defer func() { _ = rules.Close() }()
	for _, problem := range rules.Problems {
		warn(c, "elfhost: not in force: %s", plain.Line(problem.Error()))
	}
	progress := newProgressLine(c)
	report, err := replay.Run(c.Context, rules.Rules, wasm, source, replay.Options{
		Examples: c.Int("examples"),
		Progress: func(r *replay.Report) { progress.show("%d calls replayed, %d changed", r.Calls, r.Changed()) },
	})
	if progress.done(); err != nil {
		return nil, err
	}
	if err := cmp.Or(printReport(c, report), report.Err()); err != nil {
		return nil, err
	}
	if limit := c.Uint("max-changes"); c.IsSet("max-changes") && uint(report.Changed()) > limit {
		warn(c, "elfhost: changed calls: %d, and --max-changes is %d", report.Changed(), limit)
		return nil, tooManyChanges
	}
	return report, nil
}

func printReport(c *cli.Context, report *replay.Report) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	return printText(c, report.String())
}
