// Package replay reports what a plugin would change: over past calls, or over the live calls
// that it saw in shadow.
package replay

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// The causes for which a call is not judged, or not exactly.
const (
	causeUnreadable = "the line cannot be read"
	causeNoEffects  = "the call could not be analysed, so no rule saw it"
	causeMasked     = "credentials were masked in the record"
	causeTruncated  = "the record was too long, and was shortened"
	causeWatch      = "a recursive read was searched for other file names than are watched now"
	causePrograms   = "a command was analysed without the plugin's rows for its program"
)

// Options tunes a replay.
type Options struct {
	// Examples is how many calls to list for each rule and caveat.
	Examples int
	// Progress, if set, is called after each call.
	Progress func(*Report)
}

// Run judges each call by rules, and again with the plugin on trial. It holds only a few calls at a time.
func Run(ctx context.Context, rules *policy.Generation, trial *policy.Trial, source Source, options Options) (*Report, error) {
	report := newReport(trial.Plugin.Name, trial.Plugin.Description().Version, trial.Plugin.Digest(), options.Examples)
	// Calls are judged side by side and counted in order, so that a report is the same every time.
	window := make(chan chan judged, 2*runtime.GOMAXPROCS(0))
	var counting sync.WaitGroup
	counting.Go(func() {
		for next := range window {
			if report.count(<-next); options.Progress != nil {
				options.Progress(report)
			}
		}
	})
	var err error
	for item, sourceErr := range source {
		if err = errors.Join(sourceErr, ctx.Err()); err != nil {
			break
		}
		result := make(chan judged, 1)
		window <- result
		go func() { result <- judge(ctx, rules, trial, item) }()
	}
	close(window)
	counting.Wait()
	report.sort()
	if err == nil {
		err = ctx.Err()
	}
	return report, err
}

// judged is what became of an item. It has an outcome unless it was skipped.
type judged struct {
	example Example
	outcome *policy.Outcome
	caveats []string
}

func judge(ctx context.Context, rules *policy.Generation, trial *policy.Trial, item Item) judged {
	result := judged{example: Example{Where: item.Where}}
	var live policy.Judgement
	switch {
	case item.Fault != nil:
		result.example.Reason, result.caveats = item.Fault.Error(), []string{causeUnreadable}
		return result
	case item.Call != nil:
		live = rules.Judge(ctx, *item.Call)
	case item.Record.Effects != nil:
		live = rules.JudgeEffects(ctx, item.Record.Effects)
		result.caveats = inexactness(item.Record, live, trial)
	}
	if live.Effects == nil {
		result.example.Reason, result.caveats = live.Reason, []string{causeNoEffects}
		return result
	}
	result.outcome = new(trial.Compare(ctx, live, item.Call))
	if result.outcome.Before.Verdict != result.outcome.After.Verdict || len(result.caveats) > 0 {
		result.example.Call = policy.Summary(live.Effects)
	}
	return result
}

// inexactness lists the ways in which a record may differ from the effects that its call would have now.
func inexactness(record *audit.Record, live policy.Judgement, trial *policy.Trial) []string {
	var causes []string
	if record.EffectsMasked {
		causes = append(causes, causeMasked)
	}
	if record.Truncated {
		causes = append(causes, causeTruncated)
	}
	otherNames := trial.WatchesOtherNames || (record.Decision != nil && record.Decision.Watch != live.Watch)
	if otherNames && slices.ContainsFunc(record.Effects.Accesses, func(a sdk.Access) bool { return a.Op == sdk.Read && a.Recursive }) {
		causes = append(causes, causeWatch)
	}
	if trial.HasOtherPrograms && slices.ContainsFunc(record.Effects.Commands, func(c sdk.Command) bool {
		return hasRow(trial.Plugin, c.Program) || hasRow(trial.Replaces, c.Program)
	}) {
		causes = append(causes, causePrograms)
	}
	return causes
}

func hasRow(plugin *policy.Plugin, program string) bool {
	return plugin != nil && slices.ContainsFunc(plugin.Description().Programs, func(row sdk.Program) bool {
		name, _, _ := strings.Cut(row.Name, " ")
		return strings.EqualFold(name, program)
	})
}

func (r *Report) count(j judged) {
	for _, cause := range j.caveats {
		r.note(cause, 1, j.example)
		if cause == causeUnreadable && r.firstFault == nil {
			r.firstFault = fmt.Errorf("%s: %s; each line must be one call, as a JSON object", j.example.Where, j.example.Reason)
		}
	}
	if j.outcome == nil {
		r.Skipped++
		return
	}
	if r.add(*j.outcome, j.example); len(j.caveats) > 0 {
		r.Inexact++
	}
}

// Err names the first line that held no call, if there was one.
func (r *Report) Err() error { return r.firstFault }
