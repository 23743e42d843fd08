package console

import (
	"context"
	"fmt"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	maxBars = 100
	// maxChartRecords is how many of the newest records a chart reads, however large the log.
	maxChartRecords = 50_000
)

// Chart counts calls by verdict, in equal spans of time.
type Chart struct {
	Bars []map[sdk.Verdict]int `json:"bars"`
	// CutAt, if set, is the time before which calls were not counted.
	CutAt   time.Time `json:"cut_at,omitzero"`
	Problem string    `json:"problem,omitempty"`
}

// ReadChart counts the calls that q selects, from its Since to its Until.
func ReadChart(ctx context.Context, log Log, q audit.Query, bars int) (Chart, error) {
	if bars < 1 || bars > maxBars || q.Since.IsZero() || q.Until.Sub(q.Since) < time.Second {
		return Chart{}, fmt.Errorf("a chart needs since, a later until, and from 1 to %d bars", maxBars)
	}
	chart := Chart{Bars: make([]map[sdk.Verdict]int, bars)}
	for i := range chart.Bars {
		chart.Bars[i] = map[sdk.Verdict]int{sdk.Pass: 0, sdk.Ask: 0, sdk.Deny: 0}
	}
	if unread := newestUnread(ctx, log); unread.Seq > 0 {
		q.After = max(q.After, unread.Seq)
		if unread.Time.After(q.Since) {
			chart.CutAt = unread.Time
		}
	}
	q.Brief = true
	span := q.Until.Sub(q.Since) / time.Duration(bars)
	for record, err := range log.List(ctx, q) {
		if err != nil {
			chart.Problem = err.Error()
		} else if record.Decision != nil {
			chart.Bars[min(int(record.Time.Sub(q.Since)/span), bars-1)][record.Decision.Verdict]++
		}
	}
	return chart, nil
}

// newestUnread returns the newest record that is too far back for a chart, if there is one.
func newestUnread(ctx context.Context, log Log) audit.Record {
	newestBefore := func(seq uint64) audit.Record {
		for record := range log.List(ctx, audit.Query{Before: seq, Newest: true, Limit: 1, Brief: true}) {
			return record
		}
		return audit.Record{}
	}
	if last := newestBefore(0).Seq; last > maxChartRecords {
		return newestBefore(last - maxChartRecords + 1)
	}
	return audit.Record{}
}
