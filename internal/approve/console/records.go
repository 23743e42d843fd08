package console

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	pageRows = 50
	// cellLength keeps a row short. Its detail has the whole record.
	cellLength = 160
)

// Log is what the console reads of an [audit.Log].
type Log interface {
	List(context.Context, audit.Query) iter.Seq2[audit.Record, error]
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
	Verdict  sdk.Verdict    `json:"verdict,omitempty"`
	Tool     string         `json:"tool,omitempty"`
	// Call is the main argument of a call, and Note what was said of it or of another event.
	Call string `json:"call,omitempty"`
	Note string `json:"note,omitempty"`
}

// Detail is a whole record, and its call in plain words.
type Detail struct {
	Record jsontext.Value `json:"record"`
	// JSON is the record again, as text: a page that parsed it would round large numbers.
	JSON      string              `json:"json"`
	Arguments []describe.Argument `json:"arguments,omitempty"`
	Effects   []string            `json:"effects,omitempty"`
}

// ReadPage returns the newest records that q selects.
func ReadPage(ctx context.Context, log Log, q audit.Query) Page {
	page := Page{Rows: []Row{}}
	q.Newest, q.Limit = true, pageRows+1
	for record, err := range log.List(ctx, q) {
		switch {
		case err != nil:
			page.Problem = err.Error()
		case len(page.Rows) == pageRows:
			page.More = true
		default:
			page.Rows = append(page.Rows, newRow(&record))
		}
	}
	return page
}

func newRow(r *audit.Record) Row {
	d := cmp.Or(r.Decision, &audit.Decision{})
	row := Row{
		Seq: r.Seq, Time: r.Time, Type: plain.Shorten(string(r.Type), cellLength), Severity: r.Severity, Verdict: d.Verdict,
		Tool: plain.Shorten(r.Tool, cellLength), Note: plain.Shorten(cmp.Or(r.Message, d.Reason), cellLength),
	}
	if r.Effects != nil {
		row.Call = strings.TrimSpace(strings.TrimPrefix(calls.MaskedSummary(r.Effects), r.Effects.Tool))
	}
	return row
}

// ReadDetail returns the record with this number.
func ReadDetail(ctx context.Context, log Log, number string) (Detail, error) {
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
		return detail, err
	}
	return Detail{}, fmt.Errorf("the log has no record %d; retention may have removed it", seq)
}
