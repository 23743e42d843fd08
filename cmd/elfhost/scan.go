package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/agent/scan"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/label"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func scanCommand() *cli.Command {
	return &cli.Command{
		Name: "scan", Usage: "Show what the firewall would have stopped in past sessions", ArgsUsage: "PATH...",
		Description: "PATH is a transcript or a folder of them, such as ~/.claude/projects or ~/.codex/sessions.\n" +
			"Nothing is run or recorded, and no daemon is needed.",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "examples", Value: 5, Usage: "show up to `N` calls for each rule"},
			jsonFlag("print the report as JSON"),
		},
		Before: func(c *cli.Context) error {
			if c.NArg() == 0 {
				return misuse(c, "name a transcript or a folder, such as ~/.claude/projects")
			}
			return nil
		},
		Action: withRules(runScan),
	}
}

func runScan(c *cli.Context, rules *policy.Generation) error {
	progress := newProgressLine(c)
	var labels label.Set
	scanner := scan.Scanner{
		Begin: func() { labels = nil },
		Judge: func(ctx context.Context, call sdk.Call) (sdk.Finding, *sdk.Effects) {
			var j judge.Judgement
			j, labels = rules.JudgeNext(ctx, call, labels)
			return judge.Strictest(j.Findings).Finding, j.Effects // What would be stopped does not depend on whether it is yet.
		},
		Progress: func(done, total int64, calls int) {
			progress.show("scanning: %d%%, %d calls", 100*done/max(total, done, 1), calls)
		},
		Examples: c.Int("examples"),
	}
	report, err := scanner.Scan(c.Context, c.Args().Slice())
	progress.done()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, report)
	}
	p := newPrinter(c)
	p.text(report.String())
	return p.flush()
}
