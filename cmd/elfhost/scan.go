package main

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/agent/transcript"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/plugin/replay"
	"github.com/elfhost/elfhost/internal/policy"
)

func scanCommand() *cli.Command {
	return &cli.Command{
		Name: "scan", Usage: "Show what the firewall would have stopped in past sessions", ArgsUsage: "PATH...",
		Description: "PATH is a transcript or a folder of them, such as ~/.claude/projects or ~/.codex/sessions.\n" +
			"Nothing is run or recorded, and no daemon is needed. Exits 1 if no call was understood.",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "examples", Value: 5, Usage: "show up to `N` calls for each rule"},
			&cli.StringFlag{Name: "export", Usage: "write every call, masked, to this new `FILE`, to be labelled for eval; - is standard output"},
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
	files, err := calls.Find(c.Args().Slice()...)
	if err != nil {
		return err
	}
	export, finish, err := createExport(c)
	if err != nil {
		return err
	}
	progress := newProgressLine(c)
	report, err := replay.Scan(c.Context, rules.Rules, files, transcript.Start, export, replay.Options{Examples: c.Int("examples"), Progress: progress.calls("scanned", files)})
	progress.done()
	if err := cmp.Or(err, finish(err == nil && report.Err() == nil)); err != nil {
		return err
	}
	if c.Bool("json") {
		return cmp.Or(printJSON(c, report), report.Err())
	}
	return cmp.Or(printText(c, report.String()), report.Err())
}

// createExport returns where calls are exported, or nil, and what ends that. It never overwrites a
// file, which may hold someone's labels.
func createExport(c *cli.Context) (_ io.Writer, finish func(keep bool) error, _ error) {
	name := c.String("export")
	if !c.IsSet("export") {
		return nil, func(bool) error { return nil }, nil
	} else if name == "-" {
		out := bufio.NewWriter(c.App.Writer)
		c.App.Writer = c.App.ErrWriter // The report must not end up among the cases.
		return out, func(bool) error { return out.Flush() }, nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, nil, err
	}
	out := bufio.NewWriter(file)
	return out, func(keep bool) error {
		err := errors.Join(out.Flush(), file.Close())
		if err != nil || !keep {
			_ = os.Remove(name)
		}
		return err
	}, nil
}
