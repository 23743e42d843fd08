package main

import (
	"cmp"
	"strconv"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/daemon/activity"
)

func auditSummary(c *cli.Context) error {
	q, queryErr := auditQuery(c)
	folder, argsErr := offlineFolder(c)
	if err := cmp.Or(queryErr, argsErr); err != nil {
		return err
	}
	return readAnyAudit(c, folder, func(source activity.Log) error {
		summary, err := activity.Sum(c.Context, source, q)
		if err != nil && summary.Total.Calls == 0 {
			return err
		}
		return cmp.Or(printSummary(c, summary), err)
	})
}

func printSummary(c *cli.Context, s activity.Summary) error {
	if c.Bool("json") {
		return printJSON(c, s)
	}
	var leftOut string
	if s.Canaries > 0 {
		leftOut = " (not counting " + english.Plural(s.Canaries, "test call", "") + " by `elfhost doctor`)"
	}
	if s.Total.Calls == 0 {
		return say(c, "No calls match%s.", leftOut)
	}
	var rows [][]string
	section := func(heading string, groups []activity.Group) {
		if len(groups) > 0 {
			rows = append(rows, nil, []string{heading, "CALLS", "PASS", "OBSERVED", "ASK", "DENY", "APPROVED", "RAN"})
		}
		for _, g := range groups {
			row := []string{cmp.Or(g.Name, "(none named)")}
			for _, count := range []int{g.Calls, g.Pass, g.Observed, g.Ask, g.Deny, g.Approved, g.Ran} {
				row = append(row, strconv.Itoa(count))
			}
			rows = append(rows, row)
		}
	}
	section("", []activity.Group{{Name: "Total", Counts: s.Total}})
	section("RULE", s.Rules)
	section("PROJECT", s.Projects)
	section("AGENT", s.Agents)
	p := newPrinter(c)
	p.line("Calls from %s to %s%s", clock(s.First), clock(s.Last), leftOut)
	p.table(rows...)
	return p.flush()
}
