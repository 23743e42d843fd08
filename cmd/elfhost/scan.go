package main

import (
	"context"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/scan"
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
	progress, finish := scanProgress(c)
	scanner := scan.Scanner{
		Judge: func(ctx context.Context, call sdk.Call) sdk.Finding {
			j := rules.Judge(ctx, call)
			for _, observed := range j.Findings { // What would be stopped does not depend on whether it is yet.
				if observed.Verdict.Stricter(j.Verdict) {
					j.Finding = observed
				}
			}
			return j.Finding.Finding
		},
		Progress: progress, Examples: c.Int("examples"),
	}
	report, err := scanner.Scan(c.Context, c.Args().Slice())
	finish()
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

// scanProgress reports on standard error once a scan has taken a while: on a terminal, in one line that is cleared at the end.
func scanProgress(c *cli.Context) (progress func(done, total int64, calls int), finish func()) {
	start, end, every := "", "\n", 2*time.Second
	if isTerminal(c.App.ErrWriter) {
		start, end, every = "\r\x1b[K", "", 200*time.Millisecond
	}
	next := time.Now().Add(500 * time.Millisecond)
	progress = func(done, total int64, calls int) {
		if now := time.Now(); now.After(next) {
			next = now.Add(every)
			_, _ = fmt.Fprintf(c.App.ErrWriter, "%sscanning: %d%%, %d calls%s", start, 100*done/max(total, done, 1), calls, end)
		}
	}
	return progress, func() { _, _ = fmt.Fprint(c.App.ErrWriter, start) }
}
