package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/confine/trace"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

func traceCommand() *cli.Command {
	return &cli.Command{
		Name: "trace", Usage: "Run a command in a throwaway sandbox, and show what it did beside what was predicted", ArgsUsage: "-- PROGRAM [ARGS...]",
		Description: "Needs Linux 6.12 and bubblewrap. Nothing real changes. The command's own output goes to standard error.\n" + candidateHelp,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "candidate", Aliases: []string{"plugin"}, Usage: "also judge by this `CANDIDATE`", TakesFile: true},
			&cli.StringFlag{Name: "workspace", Usage: "the project's `FOLDER`", DefaultText: "the current folder"},
			jsonFlag("print records that replay and eval read"),
		},
		Before: wantProgram,
		Action: withRules(traceProgram),
	}
}

func traceProgram(c *cli.Context, current *policy.Generation) error {
	options, err := confineOptions(c)
	if err != nil {
		return err
	}
	rules, release, err := traceRules(c, current)
	if err != nil {
		return err
	}
	defer release()
	report, err := trace.Compare(c.Context, rules, options.Workspace, trace.Options{
		Argv: options.Argv, Env: os.Environ(), Stdin: c.App.Reader, Stdout: c.App.ErrWriter, Stderr: c.App.ErrWriter,
	})
	if err != nil {
		return err
	}
	p := newPrinter(c)
	if !c.Bool("json") {
		printTrace(p, report)
		return p.flush()
	}
	for _, line := range report.Records(options.Home) {
		_, _ = p.out.WriteString(line + "\n") // flush reports a failure.
	}
	return p.flush()
}

// traceRules returns the rules with the candidate, if one is named.
func traceRules(c *cli.Context, current *policy.Generation) (*judge.Rules, func(), error) {
	if !c.IsSet("candidate") {
		return current.Rules, func() {}, nil
	}
	candidate, release, err := loadCandidate(c, current, c.String("candidate"))
	if err != nil || candidate.Module == nil {
		return candidate.Rules, release, err
	}
	plugin, err := candidate.Rules.Loader.Load(c.Context, candidate.Rules.Config, candidate.Module)
	if err != nil {
		release()
		return nil, nil, err
	}
	rules, err := candidate.Rules.With(plugin)
	return rules, func() { _ = plugin.Close(); release() }, err
}

func printTrace(p *printer, report *trace.Report) {
	effects, systemReads := report.Rows()
	masker, rows := report.Masker(), [][]string{{"REAL", "PREDICTED", "EFFECT", ""}}
	for _, row := range effects {
		rows = append(rows, []string{row.Real, map[bool]string{true: "yes", false: "no"}[row.Predicted], row.Verb, masker.Text(row.Subject)})
	}
	p.table(rows...)
	p.line("It also read %d system files, and exited with status %d.", systemReads, report.Status)
	p.text("")
	rows = [][]string{{"PLUGIN", "REAL", "PREDICTED", ""}}
	for _, v := range report.Verdicts() {
		rows = append(rows, []string{v.Plugin, string(v.Real), string(v.Predicted), ""})
		for _, f := range v.Findings {
			rows = append(rows, []string{"", string(f.Verdict), "", masker.Text(f.Rule + ": " + f.Reason)})
		}
		for _, f := range v.Foreseen {
			rows = append(rows, []string{"", "", string(f.Verdict), masker.Text(f.Rule + ": " + f.Reason)})
		}
	}
	p.table(rows...)
}
