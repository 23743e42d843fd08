// Package replay tries a plugin beside the rules in force, and reports which verdicts it would change.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/judge"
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

// Run judges each call by rules, and again with a candidate module on trial. Nothing is enforced, so
// the module needs no signature. It holds only a few calls at a time.
func Run(ctx context.Context, rules *judge.Rules, wasm []byte, source Source, options Options) (*Report, error) {
	plugin, err := rules.Loader.Load(ctx, rules.Config, wasm)
	if err != nil {
		return nil, fmt.Errorf("the candidate cannot be replayed: %w", err)
	}
	defer func() { _ = plugin.Close() }()
	trial, err := NewTrial(rules, plugin)
	if err != nil {
		return nil, err
	}
	report := NewReport(plugin.Info(), options.Examples)
	// Calls are judged side by side and counted in order, so that a report is the same every time.
	window := make(chan chan judged, 2*runtime.GOMAXPROCS(0))
	var counting sync.WaitGroup
	var sessions histories
	counting.Go(func() {
		for next := range window {
			j := <-next
			if now := sessions.of(j.item.Session); now != j.before { // An earlier call has left a label since.
				j = replayItem(ctx, rules, trial, j.item, now)
			}
			sessions.add(j.item.Session, j.left)
			if report.count(j); options.Progress != nil {
				options.Progress(report)
			}
		}
	})
	for item, sourceErr := range source {
		if err = errors.Join(sourceErr, ctx.Err()); err != nil {
			break
		}
		result := make(chan judged, 1)
		window <- result
		go func() { result <- replayItem(ctx, rules, trial, item, sessions.of(item.Session)) }()
	}
	close(window)
	counting.Wait()
	report.Sort()
	return report, cmp.Or(err, ctx.Err())
}

// judged is what became of an item. It has an outcome unless it was skipped.
type judged struct {
	example Example
	outcome *Outcome
	caveats []string
	// before is the labels that item was judged with, and left those that it leaves.
	item   Item
	before *history
	left   history
}

func replayItem(ctx context.Context, rules *judge.Rules, trial *Trial, item Item, before *history) judged {
	result := judged{item: item, before: before, example: Example{Where: item.Where}}
	var live judge.Judgement
	switch {
	case item.Fault != nil:
		result.example.Reason, result.caveats = item.Fault.Error(), []string{causeUnreadable}
		return result
	case item.Call != nil:
		item.Call.Labels = before.live.All()
		live, result.left.live = rules.JudgeNext(ctx, *item.Call, before.live)
	case item.Record.Effects != nil:
		live = rules.JudgeEffects(ctx, item.Record.Effects, rules.Plugins.Enforced(sdk.KindFirewall)...)
		result.caveats = inexactness(item.Record, live, trial)
	}
	if live.Effects == nil {
		result.example.Reason, result.caveats = live.Reason, []string{causeNoEffects}
		return result
	}
	outcome, left := trial.Compare(ctx, live, item.Call, before.trial)
	verdict := live.Verdict
	if item.Record != nil && item.Record.Decision != nil {
		verdict = item.Record.Decision.Verdict
	}
	if result.outcome = &outcome; verdict != sdk.Deny {
		result.left.trial = left
	}
	if result.outcome.Before.Verdict != result.outcome.After.Verdict || len(result.caveats) > 0 {
		result.example.Call = calls.MaskedSummary(live.Effects)
	}
	return result
}

// inexactness lists the ways in which a record may differ from the effects that its call would have now.
func inexactness(record *audit.Record, live judge.Judgement, trial *Trial) []string {
	var causes []string
	if record.EffectsMasked {
		causes = append(causes, causeMasked)
	}
	if record.Truncated {
		causes = append(causes, causeTruncated)
	}
	otherNames := trial.watchesOtherNames || (record.Decision != nil && record.Decision.Watch != live.Watch)
	if otherNames && slices.ContainsFunc(record.Effects.Accesses, func(a sdk.Access) bool { return a.Op == sdk.Read && a.Recursive }) {
		causes = append(causes, causeWatch)
	}
	if trial.hasOtherPrograms && slices.ContainsFunc(record.Effects.Commands, func(c sdk.Command) bool {
		return hasRow(trial.plugin, c.Program) || hasRow(trial.replaces, c.Program)
	}) {
		causes = append(causes, causePrograms)
	}
	return causes
}

func hasRow(plugin *judge.Plugin, program string) bool {
	return plugin != nil && slices.ContainsFunc(plugin.Description().Programs, func(row sdk.Program) bool {
		name, _, _ := strings.Cut(row.Name, " ")
		return strings.EqualFold(name, program)
	})
}

func (r *Report) count(j judged) {
	for _, cause := range j.caveats {
		r.Note(cause, 1, j.example)
		if cause == causeUnreadable && r.firstFault == nil {
			r.firstFault = fmt.Errorf("%s: %s; each line must be one call, as a JSON object", j.example.Where, j.example.Reason)
		}
	}
	if j.outcome == nil {
		r.Skipped++
		return
	}
	if r.Add(*j.outcome, j.example); len(j.caveats) > 0 {
		r.Inexact++
	}
}

// Err names the first line that held no call, if there was one.
func (r *Report) Err() error { return r.firstFault }
