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
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// recordFormat prints records one at a time, so that a list of any length streams.
type recordFormat struct {
	// heading is told whether the records are a fleet's, and so have a column for the node.
	heading func(p *printer, nodes bool) error
	record  func(*printer, *audit.Record) error
}

func recordFormatOf(c *cli.Context) recordFormat {
	switch {
	case c.Bool("csv"):
		return recordFormat{csvHeading, csvRecord}
	case !c.Bool("json"):
		return recordFormat{tableHeading, tableRecord}
	case isTerminal(c.App.Writer):
		return recordFormat{noHeading, func(p *printer, r *audit.Record) error { p.line("%s", r.Raw); return nil }}
	}
	return recordFormat{noHeading, func(p *printer, r *audit.Record) error {
		_, err := fmt.Fprintf(p.out, "%s\n", r.Raw)
		return err
	}}
}

func noHeading(*printer, bool) error { return nil }

func printRecords(c *cli.Context, records iter.Seq2[audit.Record, error]) error {
	p, format, live := newPrinter(c), recordFormatOf(c), c.Bool("follow")
	if err := cmp.Or(format.heading(p, readsFleet(c)), p.flush()); err != nil {
		return err
	}
	for record, err := range records {
		if err == nil {
			err = format.record(p, &record)
		}
		if err == nil && live {
			err = p.flush()
		}
		if err != nil {
			_ = p.flush()
			return err
		}
	}
	return p.flush()
}

func tableHeading(p *printer, nodes bool) error {
	if nodes {
		nodeCell(p, "NODE")
	}
	tableRow(p, "SEQ", "TIME", "TYPE", "SEVERITY", "VERDICT", "TOOL", "SESSION", "WHAT")
	return nil
}

func tableRecord(p *printer, r *audit.Record) error {
	const longestPart = 120
	d := decisionOf(r)
	var what []string
	for _, part := range []string{subjectOf(r), cmp.Or(r.Message, detailsOf(r)), noteOn(r)} {
		if part != "" {
			what = append(what, plain.Shorten(part, longestPart))
		}
	}
	if r.Node != "" {
		nodeCell(p, r.Node)
	}
	tableRow(p, strconv.FormatUint(r.Seq, 10), clock(r.Time), string(r.Type), string(r.Severity), string(d.Verdict),
		r.Tool, r.Session, strings.Join(what, "  "))
	return nil
}

func nodeCell(p *printer, name string) { _, _ = fmt.Fprintf(p.out, "%-16s  ", plain.Line(name)) }

// tableRow has fixed columns, since the rows to come are unknown. A longer cell shifts the rest.
func tableRow(p *printer, cells ...string) {
	var line strings.Builder
	for i, width := range []int{6, len(time.DateTime), len(audit.PermissionTimeout), 8, 7, 8, 12, 0} {
		cell := plain.Line(cells[i])
		line.WriteString(p.paint(cell) + strings.Repeat(" ", max(0, width-utf8.RuneCountInString(cell))+2))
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
	var paths []string
	for _, access := range r.Effects.Accesses {
		paths = append(paths, access.Path)
	}
	return cmp.Or(strings.Join(slices.Compact(paths), " "), string(r.Effects.Args))
}

// noteOn says in brackets what stopped a call, or who acted.
func noteOn(r *audit.Record) string {
	d := decisionOf(r)
	note := cmp.Or(d.Rule, d.Reason)
	if d.Observed && note == "" && len(d.Findings) > 0 {
		note = "observed " + d.Findings[0].Rule
	}
	if r.Actor != "" {
		note = strings.TrimPrefix(note+", by "+r.Actor, ", ")
	}
	if note == "" {
		return ""
	}
	return "[" + note + "]"
}

func detailsOf(r *audit.Record) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(r.Details)) {
		pairs = append(pairs, name+"="+r.Details[name])
	}
	return strings.Join(pairs, " ")
}

func csvHeading(p *printer, nodes bool) error {
	return csvRow(p, nodes, "node", "seq", "time", "type", "severity", "session", "tool", "actor", "verdict", "layer", "plugin",
		"rule", "reason", "subject", "message", "details", "log", "hash")
}

func csvRecord(p *printer, r *audit.Record) error {
	d := decisionOf(r)
	return csvRow(p, r.Node != "", r.Node, strconv.FormatUint(r.Seq, 10), r.Time.Format(time.RFC3339Nano), string(r.Type), string(r.Severity),
		r.Session, r.Tool, r.Actor, string(d.Verdict), d.Layer, d.Plugin,
		d.Rule, d.Reason, subjectOf(r), r.Message, detailsOf(r), r.Log, r.Hash)
}

// csvRow leaves out the first cell, which is the node, unless the row is a fleet's.
func csvRow(p *printer, nodes bool, cells ...string) error {
	if !nodes {
		cells = cells[1:]
	}
	for i := range cells {
		cells[i] = inertCell(cells[i])
	}
	return csv.NewWriter(p.out).Write(cells) // It writes straight into a buffered writer.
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
