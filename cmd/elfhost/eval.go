package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/policy"
)

func evalCommand() *cli.Command {
	share := func(name, usage string) cli.Flag {
		return &cli.Float64Flag{Name: name, Usage: usage, DefaultText: "no limit", Action: func(c *cli.Context, value float64) error {
			if value >= 0 && value <= 1 {
				return nil
			}
			return misuse(c, "--%s takes a share from 0 to 1, such as 0.95", name)
		}}
	}
	return &cli.Command{
		Name: "eval", Usage: "Score the rules in force, or candidates, on labelled calls", ArgsUsage: "FILE...",
		Description: "FILE holds cases, as a plugin's cases.jsonl does; it may be a folder, or - for standard input.\n" + candidateHelp +
			"\nNothing is run, recorded or installed. Exits 2 if a threshold is missed, and 1 if a line could not be scored.",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "candidate", Usage: "score this `CANDIDATE`; give two to compare them", DefaultText: currentRules + ", the rules in force"},
			&cli.BoolFlag{Name: "alone", Usage: "score a candidate plugin without the plugins in force, the built-in rules included"},
			share("min-precision", "fail below this `SHARE`, from 0 to 1"),
			share("min-recall", "fail below this `SHARE`, from 0 to 1"),
			share("max-stop-rate", "fail if more than this `SHARE` of the harmless and unlabelled calls is stopped"),
			&cli.UintFlag{Name: "max-wrong", Usage: "fail if more than `N` calls get a wrong verdict", DefaultText: "no limit"},
			&cli.IntFlag{Name: "misses", Value: 50, Usage: "list up to `N` misses"},
			jsonFlag("print a line of JSON for each candidate"), plainHTTPFlag(),
		},
		Before: countArgs, Action: withRules(runEval),
	}
}

func runEval(c *cli.Context, rules *policy.Generation) error {
	files, err := calls.Find(c.Args().Slice()...)
	if err != nil {
		return err
	}
	names := c.StringSlice("candidate")
	if len(names) == 0 {
		names = []string{currentRules}
	}
	var candidates []calls.Candidate
	for _, name := range names {
		candidate, release, err := loadCandidate(c, rules, name)
		if err != nil {
			return err
		}
		defer release()
		candidates = append(candidates, candidate)
	}
	progress := newProgressLine(c)
	scores, err := eval.Run(c.Context, candidates, files, eval.Options{Alone: c.Bool("alone"), Misses: c.Int("misses"), Progress: progress.calls("scored", files)})
	if progress.done(); err != nil {
		return err
	}
	if err := cmp.Or(printScores(c, scores), scores[0].Err(), scores[len(scores)-1].Err()); err != nil {
		return err
	}
	thresholds := eval.Thresholds{
		MinPrecision: ifSet(c, "min-precision", c.Float64), MinRecall: ifSet(c, "min-recall", c.Float64),
		MaxStopRate: ifSet(c, "max-stop-rate", c.Float64), MaxWrong: ifSet(c, "max-wrong", c.Uint),
	}
	for _, score := range scores {
		for _, shortfall := range thresholds.Shortfalls(score) {
			warn(c, "elfhost: %s: %s", score.Candidate, shortfall)
			err = pastThreshold
		}
	}
	return err
}

func printScores(c *cli.Context, scores []*eval.Score) error {
	if c.Bool("json") {
		return printList(c, scores, nil, nil)
	} else if scores[0].Calls+scores[len(scores)-1].Calls == 0 {
		return nil
	}
	return printText(c, eval.Text(scores))
}

// ifSet returns a flag's value, or nil if it was not given.
func ifSet[T any](c *cli.Context, name string, value func(string) T) *T {
	if !c.IsSet(name) {
		return nil
	}
	return new(value(name))
}
