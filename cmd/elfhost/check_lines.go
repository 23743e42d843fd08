package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/label"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// summaryWidth is how much of a call an overview shows.
const summaryWidth = 56

// checkLines judges a file of calls. JSON answers go out as each line comes in, so that a caller can converse.
func checkLines(c *cli.Context, rules *policy.Generation, workspace string) error {
	input, err := openInput(c.String("file"))
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	p, inJSON := newPrinter(c), c.Bool("json") || c.Bool("jsonl")
	rows, counts := [][]string{{"LINE", "VERDICT", "CALL", "RULE"}}, map[sdk.Verdict]int{}
	var firstFault error
	sessions := map[string]label.Set{}
	for line, err := range calls.Read(input, workspace) {
		var j judge.Judgement
		summary := calls.Summary(line.Call)
		if err != nil {
			j, summary = judge.Refuse(err), err.Error()
			firstFault = cmp.Or(firstFault, fmt.Errorf("line %d: %w", line.Number, err))
		} else {
			var labels label.Set
			if j, labels = rules.JudgeNext(c.Context, line.Call, sessions[line.Session]); line.Session != "" && labels != nil {
				sessions[line.Session] = labels
			}
			firstFault = cmp.Or(firstFault, project.Errors(j.Projects))
		}
		counts[j.Verdict]++
		if !inJSON && !c.Bool("explain") {
			rows = append(rows, []string{strconv.Itoa(line.Number), string(j.Foremost().Verdict), plain.Shorten(summary, summaryWidth), ruleCell(j)})
			continue
		}
		if !inJSON {
			p.text("")
			p.line("Line %d: %s", line.Number, plain.Shorten(summary, 2*summaryWidth))
		}
		if err := cmp.Or(printJudgement(c, p, j), p.flush()); err != nil {
			return err
		}
	}
	if len(rows) > 1 {
		p.table(rows...)
	}
	if !inJSON {
		p.text(fmt.Sprintf("\n%d pass, %d ask, %d deny", counts[sdk.Pass], counts[sdk.Ask], counts[sdk.Deny]))
	}
	return cmp.Or(p.flush(), firstFault)
}

// ruleCell names the rule, and gives the cause too where the ID alone says little.
func ruleCell(j judge.Judgement) string {
	switch {
	case j.Observed:
		return judge.Strictest(j.Findings).Rule + " (observed only)"
	case j.Rule == judge.RuleBadCall, j.Rule == judge.RulePluginFailed:
		return j.Rule + ": " + j.Reason
	}
	return j.Foremost().Rule
}
