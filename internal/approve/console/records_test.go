package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// clockLog has one call a second, of which every tenth was denied.
type clockLog struct {
	last uint64
	err  error
}

func at(second uint64) time.Time { return time.Unix(int64(second), 0) }

func (l clockLog) List(_ context.Context, q audit.Query) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		count := 0
		for i := range l.last {
			r := audit.Record{Seq: i + 1, Event: audit.Event{Decision: &audit.Decision{Verdict: sdk.Pass}}}
			if q.Newest {
				r.Seq = l.last - i
			}
			if r.Time = at(r.Seq); r.Seq%10 == 0 {
				r.Decision.Verdict = sdk.Deny
			}
			if !q.Matches(&r) {
				continue
			}
			if count++; !yield(r, nil) || count == q.Limit {
				return
			}
		}
		if l.err != nil {
			yield(audit.Record{}, l.err)
		}
	}
}

func TestChartCountsEachCallInItsSpan(t *testing.T) {
	chart := ReadChart(t.Context(), clockLog{last: 245, err: errors.New("torn")}, audit.Query{Since: at(110)}, at(400).UTC())
	const want = "[{10 9 0 0 1 0 0} {120 108 0 0 12 0 0} {6 5 0 0 1 0 0} {0 0 0 0 0 0 0}]"
	if fmt.Sprint(chart.Bars) != want || !chart.Start.Equal(at(0)) || chart.Span != 120_000 || chart.Problem != "torn" {
		t.Errorf("got %+v", chart)
	}
}

func TestChartCoversAnyPeriodInFewRoundBars(t *testing.T) {
	zone := time.FixedZone("", 5*3600+1800)
	for _, now := range []uint64{0, 86400, 30 * 86400, 4000 * 86400} { // At 0, the calls are in the future.
		chart, counted := ReadChart(t.Context(), clockLog{last: 300}, audit.Query{}, at(now).In(zone)), 0
		for _, bar := range chart.Bars {
			counted += bar.Calls
		}
		if counted != 300 || len(chart.Bars) > maxBars+2 || now > 0 && chart.Start.In(zone).Minute() != 0 {
			t.Errorf("at %d: %+v", now, chart)
		}
	}
}

func TestChartCountsOnlyTheNewestCallsAndSaysSo(t *testing.T) {
	for last, cutAt := range map[uint64]time.Time{maxChartCalls: {}, maxChartCalls + 1: at(1)} {
		if chart := ReadChart(t.Context(), clockLog{last: last}, audit.Query{}, at(last)); !chart.CutAt.Equal(cutAt) {
			t.Errorf("of %d records: %+v", last, chart)
		}
	}
}

func TestPaging(t *testing.T) {
	log := clockLog{last: 2 * pageRows}
	first := ReadPage(t.Context(), log, audit.Query{})
	second := ReadPage(t.Context(), log, audit.Query{Before: first.Rows[pageRows-1].Seq})
	if !first.More || second.More || len(second.Rows) != pageRows || second.Rows[0].Seq != pageRows {
		t.Errorf("first %+v\nsecond %+v", first, second)
	}
	if page := ReadPage(t.Context(), clockLog{last: 1, err: errors.New("torn")}, audit.Query{}); len(page.Rows) != 1 || page.Problem != "torn" {
		t.Errorf("a damaged log gave %+v", page)
	}
}

func TestARowIsShortAndItsDetailWhole(t *testing.T) {
	log, err := audit.Open(t.TempDir(), nil)
	gatetest.Must(t, err)
	defer func() { gatetest.Must(t, log.Close()) }()
	command := strings.Repeat("echo x; ", cellLength)
	log.Record(audit.Event{Type: audit.CallDecided, Tool: "Bash", Effects: &sdk.Effects{
		Tool: "Bash", Args: fmt.Appendf(nil, `{"command":%q}`, command), Hosts: []string{"example.com"},
	}})
	row := ReadPage(t.Context(), log, audit.Query{}).Rows[0]
	detail, err := ReadDetail(t.Context(), log, fmt.Sprint(row.Seq), nil, nil)
	gatetest.Must(t, err)
	if !strings.HasPrefix(row.Call, "echo x") || len(row.Call) > cellLength || detail.Arguments[0].Text != command || detail.Effects[0] != "contacts example.com" {
		t.Errorf("row %+v, detail %+v", row, detail)
	}
	for _, number := range []string{"", "0", "2", "-1"} {
		if _, err := ReadDetail(t.Context(), log, number, nil, nil); err == nil {
			t.Errorf("found record %q", number)
		}
	}
}

// oneRecord is a log that holds this line.
type oneRecord string

func (l oneRecord) List(context.Context, audit.Query) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		record := audit.Record{Raw: []byte(l)}
		err := json.Unmarshal([]byte(l), &record.Event)
		yield(record, err)
	}
}

func TestADetailKeepsEveryDigit(t *testing.T) {
	const digits = "1234567890123456789"
	detail, err := ReadDetail(t.Context(), oneRecord(`{"effects":{"args":{"id":`+digits+`}}}`), "1", nil, nil)
	gatetest.Must(t, err)
	if len(detail.Arguments) != 1 || detail.Arguments[0].Text != digits || !strings.Contains(detail.JSON, digits) {
		t.Errorf("got %+v and %s", detail.Arguments, detail.JSON)
	}
}
