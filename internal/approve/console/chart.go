package console

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/activity"
)

const (
	maxBars = 45
	// maxChartCalls is how many of the newest calls that match a chart counts, however large the log.
	maxChartCalls = 50_000
)

// Chart counts calls in equal spans of time, and by rule.
type Chart struct {
	// The first bar begins at Start, and each is Span milliseconds long.
	Start time.Time         `json:"start"`
	Span  int64             `json:"span"`
	Bars  []activity.Counts `json:"bars"`
	Rules []activity.Group  `json:"rules"`
	// CutAt, if set, is the time before which calls were not counted.
	CutAt   time.Time `json:"cut_at,omitzero"`
	Problem string    `json:"problem,omitempty"`
}

// ReadChart counts the calls that a page lists for q. Bars begin at round times in the zone of now.
func ReadChart(ctx context.Context, log activity.Log, q audit.Query, now time.Time) (chart Chart) {
	type point struct {
		at      time.Time
		handled audit.Handling
	}
	var calls []point
	rules, first, last := activity.Groups{}, cmp.Or(q.Since, now.Add(-time.Hour)), now
	q = forConsole(q)
	q.Brief = true
	for record, err := range log.List(ctx, q) {
		if err != nil {
			chart.Problem = err.Error()
		} else if record.Decision != nil && len(calls) == maxChartCalls {
			chart.CutAt = record.Time
			break
		} else if record.Decision != nil {
			calls = append(calls, point{record.Time, record.Handled()})
			rules.Add(&record, false, record.Rules()...)
			times := []time.Time{first, last, record.Time}
			first, last = slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
		}
	}
	_, east := now.Zone()
	span, offset := roundSpan(last.Sub(first)/maxBars), time.Duration(east)*time.Second
	chart.Start, chart.Span, chart.Rules = first.Add(offset).Truncate(span).Add(-offset), span.Milliseconds(), rules.Sorted()
	chart.Bars = make([]activity.Counts, last.Sub(chart.Start)/span+1)
	for _, call := range calls {
		chart.Bars[call.at.Sub(chart.Start)/span].AddHandled(call.handled)
	}
	return chart
}

// roundSpan returns a round length of time that is no shorter than least.
func roundSpan(least time.Duration) time.Duration {
	const week = 7 * 24 * time.Hour
	for _, span := range []time.Duration{2 * time.Minute, 10 * time.Minute, time.Hour, 6 * time.Hour, 24 * time.Hour} {
		if span >= least {
			return span
		}
	}
	return least.Truncate(week) + week
}
