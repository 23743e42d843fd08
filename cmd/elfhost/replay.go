package main

import (
	"cmp"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/agent/transcript"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/plugin/replay"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// pastThreshold is the status of a replay or a score that misses its threshold.
const pastThreshold = exitCode(2)

func replayCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "replay", Usage: "Show what a plugin or a config would have changed in past calls", ArgsUsage: "[CANDIDATE]",
		Description: "Changes nothing. Exits 2 past --max-changes, and 1 if a line could not be read.\n" + candidateHelp + "\n" + sourceHelp,
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "from", Usage: "replay the calls or transcripts at `PATH`: a file, a folder, or - for standard input", DefaultText: "the audit log"},
			&cli.DurationFlag{Name: "since", Usage: "replay only the log's last `DURATION`, such as 168h", DefaultText: "all"},
			maxChangesFlag(), examplesFlag(), jsonFlag("print the report as JSON"), plainHTTPFlag(),
		}, fleetAuditFlags()...),
		Before: countArgs, Action: withDaemon(replayCandidate),
	}, evalCommand()}
}

func maxChangesFlag() cli.Flag {
	return &cli.UintFlag{Name: "max-changes", Usage: "fail if more than `N` calls get another verdict", DefaultText: "no limit"}
}

func examplesFlag() cli.Flag {
	return &cli.IntFlag{Name: "examples", Value: 3, Usage: "list `N` calls for each rule"}
}

func replayCandidate(c *cli.Context, daemon client.Client) (err error) {
	switch {
	case readsFleet(c):
		err = readFleetAudit(c, func(source fleet.Audit) error {
			rules, err := source.Rules(c.Context, source.Node)
			if err == nil {
				_, err = replayBeside(c, rules, nil, replay.Log(source.List(c.Context, replayQuery(c))), nil)
			}
			return err
		})
	case c.IsSet("from"):
		err = replayFiles(c)
	default:
		_, err = replayHere(c, nil, replay.Log(daemon.Audit().List(c.Context, replayQuery(c))))
	}
	return err
}

func replayQuery(c *cli.Context) (query audit.Query) {
	if c.IsSet("since") {
		query.Since = time.Now().Add(-c.Duration("since"))
	}
	return query
}

func replayFiles(c *cli.Context) error {
	if c.IsSet("since") {
		return misuse(c, "--since is for the audit log, not for --from")
	}
	cwd, cwdErr := os.Getwd()
	files, err := calls.Find(c.StringSlice("from")...)
	if err := cmp.Or(err, cwdErr); err != nil {
		return err
	}
	rules, err := loadRules(c, policy.Options{})
	if err == nil {
		_, err = replayBeside(c, rules, nil, replay.Files(files, transcript.Start, cwd), files)
	}
	return err
}

// replayHere is replayBeside the state folder's rules.
func replayHere(c *cli.Context, wasm []byte, source replay.Source) (*replay.Report, error) {
	rules, err := loadRules(c, policy.Options{})
	if err != nil {
		return nil, err
	}
	return replayBeside(c, rules, wasm, source, nil)
}

// replayBeside prints what a module would change, or with none the candidate that the command names,
// and closes rules. It fails if the report is incomplete or past the threshold.
func replayBeside(c *cli.Context, rules *policy.Generation, wasm []byte, source replay.Source, files *calls.Files) (_ *replay.Report, err error) {
	defer func() { _ = rules.Close() }()
	for _, problem := range rules.Problems {
		warn(c, "elfhost: not in force: %s", plain.Line(problem.Error()))
	}
	candidate, release := calls.Candidate{Rules: rules.Rules, Module: wasm}, func() {}
	if wasm == nil {
		if candidate, release, err = loadCandidate(c, rules, c.Args().First()); err != nil {
			return nil, err
		}
	}
	defer release()
	progress := newProgressLine(c)
	report, err := replay.Run(c.Context, rules.Rules, candidate, source, replay.Options{Examples: c.Int("examples"), Progress: progress.calls("replayed", files)})
	if progress.done(); err != nil {
		return nil, err
	}
	if err := cmp.Or(printReport(c, report), report.Err()); err != nil {
		return nil, err
	}
	if limit := c.Uint("max-changes"); c.IsSet("max-changes") && uint(report.Changed()) > limit {
		warn(c, "elfhost: changed calls: %d, and --max-changes is %d", report.Changed(), limit)
		return nil, pastThreshold
	}
	return report, nil
}

func printReport(c *cli.Context, report *replay.Report) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	return printText(c, report.String())
}
