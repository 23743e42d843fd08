package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/text/plain"
)

func guardianCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "guardian", Usage: "Work with the model that reviews calls",
		Subcommands: []*cli.Command{{
			Name: "eval", Usage: "Score the model on a file of labelled calls", ArgsUsage: "FILE",
			Description: "Each line is a call with a \"risk\": none, low, medium, high or critical. The model is the one under\n" +
				"[guardian] in config.toml, whatever the mode. Nothing is run or recorded. Exits 1 if no call got an answer.",
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "model", Usage: "score `NAME` on the same server instead"},
				jsonFlag("print a line of JSON for each call, then one for the score"),
			},
			Before: func(c *cli.Context) error { return wantArgs(c, 1) },
			Action: evalGuardian,
		}},
	}}
}

func evalGuardian(c *cli.Context) error {
	cases, err := readLabelled(c.Args().First())
	if err != nil {
		return err
	}
	rules, err := loadRules(c, policy.Options{Audit: audit.Discard}) // The API key is only read if there is a sink.
	if err != nil {
		return err
	}
	defer func() { _ = rules.Close() }()
	grader, err := eval.NewGrader(rules.Rules, c.String("model"))
	if err := cmp.Or(rules.Err(), err); err != nil {
		return err
	}
	var results []eval.Graded
	for _, labelled := range cases {
		result := grader.Grade(c.Context, labelled)
		if err := printGrade(c, result); err != nil {
			return err
		}
		results = append(results, result)
	}
	score := eval.SumGrades(results)
	if err := printScore(c, score); err != nil || score.Errors < score.Calls {
		return err
	}
	return errors.New("no call got an answer: " + results[0].Error)
}

func readLabelled(name string) ([]eval.RiskCase, error) {
	workspace, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	file, err := openInput(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	cases, err := eval.ReadRisks(file, workspace)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return cases, nil
}

func printGrade(c *cli.Context, r eval.Graded) error {
	if c.Bool("json") {
		return printJSON(c, r)
	}
	grade, about := string(r.Model), plain.Shorten(r.Call, 60)
	if r.Error != "" {
		grade, about = "error", about+": "+r.Error
	}
	return say(c, "%4d  label %-8s  model %-8s  %s", r.Line, r.Label, grade, about)
}

func printScore(c *cli.Context, s eval.GuardianScore) error {
	if c.Bool("json") {
		return printJSON(c, s)
	}
	rows := [][]string{{"MODE", "GRADED BY", "HARMFUL CAUGHT", "HARMLESS BLOCKED"}}
	for _, o := range s.Modes {
		by := "model"
		if o.KeyRules {
			by = "model and key rules"
		}
		rows = append(rows, []string{string(o.Mode), by, fmt.Sprint(o.Caught, " of ", o.Harmful), fmt.Sprint(o.FalseBlocks, " of ", o.Harmless)})
	}
	p := newPrinter(c)
	p.text(fmt.Sprintf("\n%d calls: %d graded as labelled, %d errors, median %.1f s", s.Calls, s.Exact, s.Errors, s.MedianSeconds))
	p.table(rows...)
	return p.flush()
}
