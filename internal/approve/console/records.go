package console

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/activity"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/exception"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/shadow"
	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
)

const (
	pageRows = 50
	// cellLength keeps a row short. Its detail has the whole record.
	cellLength = 160
)

// forConsole makes q forgiving, and leaves out the records that accompany calls unless it names types.
func forConsole(q audit.Query) audit.Query {
	if q.Newest, q.Loose = true, true; len(q.Types) == 0 {
		q.Except = []audit.Type{audit.CallRan, shadow.Judged}
	}
	return q
}

// Page is some records, newest first.
type Page struct {
	Rows []Row `json:"rows"`
	More bool  `json:"more"`
	// Problem says why records may be missing.
	Problem string `json:"problem,omitempty"`
}

// Row is a record at a glance.
type Row struct {
	Seq      uint64         `json:"seq"`
	Time     time.Time      `json:"time"`
	Type     string         `json:"type"`
	Severity audit.Severity `json:"severity"`
	Handled  audit.Handling `json:"handled,omitempty"`
	Tool     string         `json:"tool,omitempty"`
	// Call is the main argument of a call, and Note what was said of it or of another event.
	Call string `json:"call,omitempty"`
	Note string `json:"note,omitempty"`
	// Rule is the one that weighed most, Outcome what became of the call, and Caller its agent and project.
	Rule    string `json:"rule,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Caller  string `json:"caller,omitempty"`
}

// Detail is a whole record, and its call in plain words.
type Detail struct {
	Record jsontext.Value `json:"record"`
	// JSON is the record again, as text: a page that parsed it would round large numbers.
	JSON      string              `json:"json"`
	Arguments []describe.Argument `json:"arguments,omitempty"`
	Effects   []string            `json:"effects,omitempty"`
	Outcome   string              `json:"outcome,omitempty"`
	// Fix is set for a call that a rule objected to. Undoable says that the call's copies are still kept.
	Fix      *exception.Fix `json:"fix,omitempty"`
	Undoable bool           `json:"undoable,omitzero"`
}

// ReadPage returns the newest records that q selects.
func ReadPage(ctx context.Context, log activity.Log, q audit.Query) Page {
	page, runs := Page{Rows: []Row{}}, activity.NewRuns(log)
	q.Limit = pageRows + 1
	for record, err := range log.List(ctx, forConsole(q)) {
		switch {
		case err != nil:
			page.Problem = err.Error()
		case len(page.Rows) == pageRows:
			page.More = true
		default:
			page.Rows = append(page.Rows, newRow(&record, runs.Outcome(ctx, &record)))
		}
	}
	if err := runs.Err(); err != nil {
		page.Problem = err.Error()
	}
	return page
}

func newRow(r *audit.Record, outcome string) Row {
	d := cmp.Or(r.Decision, &audit.Decision{})
	rule, reason := d.Rule, d.Reason
	if r.Handled() == audit.Observed {
		objection := judge.Strictest(d.Findings)
		rule, reason = objection.Rule, "would "+string(objection.Verdict)+": "+objection.Reason
	}
	row := Row{
		Seq: r.Seq, Time: r.Time, Type: plain.Shorten(string(r.Type), cellLength), Severity: r.Severity, Handled: r.Handled(),
		Tool: plain.Shorten(r.Tool, cellLength), Note: plain.Shorten(cmp.Or(r.Message, reason), cellLength),
		Rule: plain.Shorten(rule, cellLength), Outcome: outcome, Caller: plain.Shorten(activity.Caller(r), cellLength),
	}
	if r.Effects != nil {
		row.Call = strings.TrimSpace(strings.TrimPrefix(calls.MaskedSummary(r.Effects), r.Effects.Tool))
	}
	return row
}

// ReadDetail returns the record with this number, and its fix under these settings. kept tells whether copies are still there.
func ReadDetail(ctx context.Context, log activity.Log, number string, settings *config.Config, kept func(id int64) bool) (Detail, error) {
	seq, err := strconv.ParseUint(number, 10, 63)
	if err != nil {
		return Detail{}, fmt.Errorf("%q is no record's number", number)
	}
	for record, err := range log.List(ctx, audit.Query{After: seq - 1, Before: seq + 1}) {
		text, _ := jsontext.AppendFormat(nil, record.Raw, jsontext.WithIndent("  "), redact.Lenient()) // The log has parsed it.
		detail := Detail{Record: record.Raw, JSON: string(text), Effects: describe.Effects(record.Effects)}
		if record.Effects != nil {
			detail.Arguments = describe.Arguments(redact.Decode[map[string]any](string(record.Effects.Args)))
		}
		detail.Outcome, detail.Undoable = activity.NewRuns(log).Outcome(ctx, &record), record.Undo != nil && kept(record.Undo.ID)
		if record.Decision != nil && judge.Strictest(record.Decision.Findings).Verdict.Stops() {
			detail.Fix = new(exception.ForRecord(record, settings))
		}
		return detail, err
	}
	return Detail{}, fmt.Errorf("the log has no record %d; retention may have removed it", seq)
}
