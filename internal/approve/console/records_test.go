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
	chart, err := ReadChart(t.Context(), clockLog{last: 35, err: errors.New("torn")}, audit.Query{Since: at(10), Until: at(50)}, 4)
	want := "[map[ask:0 deny:1 pass:9] map[ask:0 deny:1 pass:9] map[ask:0 deny:1 pass:5] map[ask:0 deny:0 pass:0]]"
	if got := fmt.Sprint(chart.Bars); err != nil || got != want || chart.Problem != "torn" {
		t.Errorf("got %+v, %v", chart, err)
	}
	for bars, valid := range map[int]bool{0: false, maxBars: true, maxBars + 1: false} {
		if _, err := ReadChart(t.Context(), clockLog{}, audit.Query{Since: at(1), Until: at(2)}, bars); (err == nil) != valid {
			t.Errorf("%d bars: %v", bars, err)
		}
	}
}

func TestChartReadsOnlyTheNewestRecordsAndSaysSo(t *testing.T) {
	for last, cutAt := range map[uint64]time.Time{maxChartRecords: {}, maxChartRecords + 1: at(1)} {
		chart, err := ReadChart(t.Context(), clockLog{last: last}, audit.Query{Since: at(0), Until: at(last + 1)}, 1)
		gatetest.Must(t, err)
		if counted := chart.Bars[0][sdk.Pass] + chart.Bars[0][sdk.Deny]; counted != maxChartRecords || !chart.CutAt.Equal(cutAt) {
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
	detail, err := ReadDetail(t.Context(), log, fmt.Sprint(row.Seq))
	gatetest.Must(t, err)
	if !strings.HasPrefix(row.Call, "echo x") || len(row.Call) > cellLength || detail.Arguments[0].Text != command || detail.Effects[0] != "contacts example.com" {
		t.Errorf("row %+v, detail %+v", row, detail)
	}
	for _, number := range []string{"", "0", "2", "-1"} {
		if _, err := ReadDetail(t.Context(), log, number); err == nil {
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
	detail, err := ReadDetail(t.Context(), oneRecord(`{"effects":{"args":{"id":`+digits+`}}}`), "1")
	gatetest.Must(t, err)
	if len(detail.Arguments) != 1 || detail.Arguments[0].Text != digits || !strings.Contains(detail.JSON, digits) {
		t.Errorf("got %+v and %s", detail.Arguments, detail.JSON)
	}
}
