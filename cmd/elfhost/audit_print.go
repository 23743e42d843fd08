package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/activity"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// printRecords prints records one at a time, so that a list of any length streams. A fleet's have a column for the node.
// Without runs, no record says what became of its call.
func printRecords(c *cli.Context, records iter.Seq2[audit.Record, error], runs *activity.Runs) error {
	p, nodes, live := newPrinter(c), readsFleet(c), c.Bool("follow")
	outcome := func(r *audit.Record) string { return runs.Outcome(c.Context, r) }
	printRecord := func(p *printer, r *audit.Record) { tableRecord(p, r, outcome(r)) }
	switch {
	case c.Bool("csv"):
		printRecord = func(p *printer, r *audit.Record) { csvRecord(p, r, outcome(r)) }
		csvRow(p, nodes, "node", "seq", "time", "type", "severity", "session", "tool", "actor", "verdict", "layer", "plugin",
			"rule", "reason", "subject", "message", "details", "log", "hash", "agent", "user", "project", "outcome")
	case !c.Bool("json"):
		tableRow(p, nodes, "NODE", "SEQ", "TIME", "TYPE", "SEVERITY", "VERDICT", "TOOL", "SESSION", "WHAT")
	case isTerminal(c.App.Writer):
		printRecord = func(p *printer, r *audit.Record) { p.line("%s", r.Raw) }
	default:
		printRecord = func(p *printer, r *audit.Record) { _, _ = fmt.Fprintf(p.out, "%s\n", r.Raw) }
	}
	if err := p.flush(); err != nil {
		return err
	}
	for record, err := range records {
		if err != nil {
			return cmp.Or(err, p.flush())
		}
		if printRecord(p, &record); live {
			_ = p.flush()
		}
		if _, err := p.out.Write(nil); err != nil { // This reports any earlier failure to write.
			return err
		}
	}
	return cmp.Or(p.flush(), runs.Err())
}

func tableRecord(p *printer, r *audit.Record, outcome string) {
	const longestPart = 120
	d := decisionOf(r)
	var what []string
	for _, part := range []string{subjectOf(r), cmp.Or(r.Message, detailsOf(r)), noteOn(r, outcome), callerOf(r)} {
		if part != "" {
			what = append(what, plain.Shorten(part, longestPart))
		}
	}
	tableRow(p, r.Node != "", r.Node, strconv.FormatUint(r.Seq, 10), clock(r.Time), string(r.Type), string(r.Severity), string(d.Verdict),
		r.Tool, r.Session, strings.Join(what, "  "))
}

// tableRow has fixed columns, since the rows to come are unknown. A longer cell shifts the rest.
func tableRow(p *printer, nodes bool, cells ...string) {
	var line strings.Builder
	for i, width := range []int{16, 6, len(time.DateTime), len(audit.PermissionTimeout), 8, 7, 8, 12, 0} {
		if cell := plain.Line(cells[i]); i > 0 || nodes {
			line.WriteString(p.pad(cell, width))
		}
	}
	_, _ = p.out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
}

func decisionOf(r *audit.Record) *audit.Decision { return cmp.Or(r.Decision, &audit.Decision{}) }

// subjectOf is what a call was about: its command, else its files, else its arguments.
func subjectOf(r *audit.Record) string {
	if r.Effects == nil {
		return ""
	}
	var args map[string]any
	_ = json.Unmarshal(r.Effects.Args, &args, jsontext.AllowInvalidUTF8(true)) // What is no object holds no command.
	if command, ok := args["command"].(string); ok && len(r.Effects.Commands) > 0 {
		return command
	}
	if r.Tool == sdk.ToolProgram && len(r.Effects.Commands) > 0 {
		return strings.Join(r.Effects.Commands[0].Argv, " ")
	}
	var paths []string
	for _, access := range r.Effects.Accesses {
		paths = append(paths, access.Path)
	}
	return cmp.Or(strings.Join(slices.Compact(paths), " "), string(r.Effects.Args))
}

// noteOn says in brackets what stopped a call, what became of it, and who acted.
func noteOn(r *audit.Record, outcome string) string {
	d := decisionOf(r)
	note := cmp.Or(d.Rule, d.Reason)
	if d.Observed && (note == "" || d.Verdict == sdk.Pass && r.Actor == "") {
		note = "observed " + judge.Strictest(d.Findings).Rule
	}
	if slices.ContainsFunc(d.Findings, func(f audit.Finding) bool { return f.Verdict == sdk.Advise && f.Rule == note }) {
		note = "advised " + note
	}
	if outcome != "" {
		note = strings.TrimPrefix(note+", "+outcome, ", ")
	}
	if r.Actor != "" {
		note = strings.TrimPrefix(note+", by "+r.Actor, ", ")
	}
	if note == "" {
		return ""
	}
	return "[" + note + "]"
}

func callerOf(r *audit.Record) string {
	if r.Agent == "" {
		return ""
	}
	return "(" + activity.Caller(r) + ")"
}

func detailsOf(r *audit.Record) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(r.Details)) {
		pairs = append(pairs, name+"="+r.Details[name])
	}
	return strings.Join(pairs, " ")
}

func csvRecord(p *printer, r *audit.Record, outcome string) {
	d := decisionOf(r)
	csvRow(p, r.Node != "", r.Node, strconv.FormatUint(r.Seq, 10), r.Time.Format(time.RFC3339Nano), string(r.Type), string(r.Severity),
		r.Session, r.Tool, r.Actor, string(d.Verdict), d.Layer, d.Plugin,
		d.Rule, d.Reason, subjectOf(r), r.Message, detailsOf(r), r.Log, r.Hash, r.Agent, r.User, r.Project, outcome)
}

// csvRow leaves out the first cell, which is the node, unless the row is a fleet's.
func csvRow(p *printer, nodes bool, cells ...string) {
	if !nodes {
		cells = cells[1:]
	}
	for i := range cells {
		cells[i] = inertCell(cells[i])
	}
	_ = csv.NewWriter(p.out).Write(cells) // It writes straight into a buffered writer.
}

// inertCell puts an apostrophe before whatever a spreadsheet could take for a formula. That includes
// what follows a semicolon, where spreadsheets in many locales split cells.
func inertCell(text string) string {
	const longestCell = 32000 // Excel holds no more.
	parts := strings.Split(plain.Shorten(plain.Line(text), longestCell), ";")
	for i, part := range parts {
		if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(part, ` "`)); strings.ContainsRune("=+-@＝＋－＠", first) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

// printVerification leaves a broken chain for the error to describe.
func printVerification(c *cli.Context, v api.Verification) error {
	switch {
	case c.Bool("json"):
		return printJSON(c, v)
	case !v.OK:
		return nil
	case v.Records == 0:
		return say(c, "ok: the log is empty")
	}
	p := newPrinter(c)
	p.line("ok: records %d to %d of log %s are intact", v.First, v.Last, v.Log)
	if v.Gaps > 0 {
		p.line("gaps: %d; `elfhost audit list --type gap` shows where events were lost", v.Gaps)
	}
	p.line("head: %s", v.Head)
	return p.flush()
}
