package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/daemon/undo"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// shownChanges bounds the files that are listed for each action, without --all.
const shownChanges = 20

func undoCommand() *cli.Command {
	return &cli.Command{
		Name: "undo", Usage: "List, or put back, the files that calls deleted or overwrote", ArgsUsage: "[last|RECORD]",
		Description: "The daemon keeps copies of the files that git could not restore. Putting them back keeps what they replace.\n" +
			"last is the newest call whose files are not as they were. It takes a routine edit only if there is no other.",
		Flags: []cli.Flag{
			yesFlag("do not ask first"),
			&cli.BoolFlag{Name: "forget", Usage: "remove the copies of last, RECORD or all"},
			&cli.BoolFlag{Name: "all", Usage: "list every edit, or every file of a record"},
			jsonFlag("print JSON"),
		},
		Before: countArgs,
		Action: withDaemon(func(c *cli.Context, daemon client.Client) error {
			switch record := c.Args().First(); {
			case c.Bool("forget") && record == "" && c.Bool("all"):
				return forgetCopies(c, daemon, "all")
			case c.Bool("forget") && record == "":
				return misuse(c, "say what to forget: last, RECORD or all")
			case c.Bool("forget"):
				return forgetCopies(c, daemon, record)
			case record != "":
				return restoreCopies(c, daemon, record)
			}
			return listCopies(c, daemon)
		}),
	}
}

func listCopies(c *cli.Context, daemon client.Client) error {
	list, err := daemon.Copies(c.Context, c.Bool("all"))
	if err != nil {
		return err
	} else if len(list) == 0 && !c.Bool("json") {
		return say(c, "No copies are kept.")
	}
	return printList(c, list, []string{"RECORD", "TIME", "KIND", "FILES", "SIZE", "WHERE", "CALL"}, func(k api.Copies) []string {
		return []string{fmt.Sprint(k.Record), clock(k.Time), string(k.Kind), strconv.Itoa(k.Files), humanize.Bytes(uint64(k.Bytes)), k.Where, plain.Shorten(k.Call, 60)}
	})
}

func restoreCopies(c *cli.Context, daemon client.Client, record string) error {
	restore, err := daemon.PlanRestore(c.Context, record)
	if err != nil {
		return err
	}
	counts := undo.Count(restore.Changes)
	if counts[undo.Create]+counts[undo.Replace] == 0 {
		return errors.Join(printPlan(c, restore), reportRestore(c, restore))
	}
	if err := printPlan(c, restore); err != nil {
		return err
	}
	if !confirmed(c, "Put these back?") {
		if c.Bool("json") {
			err = printJSON(c, restore)
		}
		return cmp.Or(err, fmt.Errorf("nothing was put back; `elfhost undo %d --yes` does it without asking", restore.Record))
	}
	if restore, err = daemon.Restore(c.Context, restore.ID); err != nil {
		return err
	}
	return reportRestore(c, restore)
}

func printPlan(c *cli.Context, plan api.Restore) error {
	if c.Bool("json") {
		return nil
	}
	p, counts := newPrinter(c), map[undo.Action]int{}
	p.line("Record %d, %s: %s", plan.Record, clock(plan.Time), plain.Shorten(cmp.Or(plan.Call, string(plan.Kind)), 200))
	for _, change := range plan.Changes {
		if counts[change.Action]++; change.Action != undo.Same && (counts[change.Action] <= shownChanges || c.Bool("all")) {
			p.line("  %-8s %s", change.Action, change.Path)
		}
	}
	for _, action := range []undo.Action{undo.Create, undo.Replace, undo.Skip} {
		if more := counts[action] - shownChanges; more > 0 && !c.Bool("all") {
			p.line("  %-8s %d more, which --all lists", action, more)
		}
	}
	return p.flush()
}

// reportRestore returns an error if any file was skipped.
func reportRestore(c *cli.Context, done api.Restore) (err error) {
	p, counts := newPrinter(c), undo.Count(done.Changes)
	switch back := counts[undo.Create] + counts[undo.Replace]; {
	case c.Bool("json"):
		err = p.json(done)
	case back > 0:
		p.line("Put back %s.", english.Plural(back, "file", ""))
	case counts[undo.Skip] == 0:
		p.line("Nothing to put back: the files are as they were.")
	}
	if done.Replaced != nil && !c.Bool("json") {
		p.line("What was replaced is kept: `elfhost undo %d` brings it back.", done.Replaced.Record)
	}
	for _, change := range done.Changes {
		if change.Action == undo.Skip && err == nil {
			err = fmt.Errorf("%s could not be put back, first %s: %s; the copies stay, so you can try again",
				english.Plural(counts[undo.Skip], "file", ""), plain.Line(change.Path), plain.Line(change.Reason))
		}
	}
	return errors.Join(p.flush(), err)
}

func forgetCopies(c *cli.Context, daemon client.Client, record string) error {
	question := "Remove every kept copy for good?"
	if record == "last" { // The answer must be about the call that is shown.
		plan, err := daemon.PlanRestore(c.Context, record)
		if err != nil {
			return err
		}
		record, question = fmt.Sprint(plan.ID), fmt.Sprintf("Remove the copies of %s for good?", plain.Line(plan.Where))
	} else if record != "all" {
		question = fmt.Sprintf("Remove the copies of record %s for good?", plain.Line(record))
	}
	if !confirmed(c, question) {
		return errors.New("nothing was forgotten; --yes does it without asking")
	}
	forgotten, err := daemon.Forget(c.Context, record)
	if err != nil {
		return err
	} else if c.Bool("json") {
		return printJSON(c, forgotten)
	}
	return say(c, "Forgot the copies of %s.", english.Plural(forgotten.Calls, "call", ""))
}
