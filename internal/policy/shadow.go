package policy

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// shadowBacklog is how many calls may wait for the shadow plugins. Further ones are counted as missed.
	shadowBacklog = 256
	// shadowRest is how many times as long as a failed check took its plugin then sits out, so
	// that one which hangs takes little from live calls or from other shadow plugins.
	shadowRest = 10
	// shadowPatience bounds a wait for the queue, which a report and a shutdown make.
	shadowPatience = 2 * time.Second
)

// shadowQueue carries live calls to the one goroutine that runs shadow plugins.
type shadowQueue struct {
	calls  chan shadowCall
	missed atomic.Int64
}

type shadowCall struct {
	call    sdk.Call
	live    Judgement
	session string
	// reached, if set, makes this no call but a mark in the queue.
	reached chan struct{}
}

// Shadow shows the shadow plugins a call that g has judged. It never waits.
func (s *Store) Shadow(g *Generation, call sdk.Call, live Judgement, session string) {
	if live.Effects == nil || !slices.ContainsFunc(g.Plugins, func(p *Plugin) bool { return p.Shadow }) {
		return
	}
	// The caller may change its arguments once it has its answer.
	call.Input, _ = cloneJSON(call.Input).(map[string]any)
	call.Touches = slices.Clone(call.Touches)
	select {
	case s.shadows.calls <- shadowCall{call: call, live: live, session: session}:
	default:
		s.shadows.missed.Add(1)
	}
}

// AwaitShadows returns once the calls made so far have their shadow verdicts, or else after a moment.
func (s *Store) AwaitShadows(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, shadowPatience)
	defer cancel()
	mark := shadowCall{reached: make(chan struct{})}
	select {
	case s.shadows.calls <- mark:
	case <-ctx.Done():
	}
	select {
	case <-mark.reached:
	case <-ctx.Done():
	}
}

func cloneJSON(value any) any {
	switch value := value.(type) {
	case map[string]any:
		clone := make(map[string]any, len(value))
		for key, member := range value {
			clone[key] = cloneJSON(member)
		}
		return clone
	case []any:
		clone := make([]any, len(value))
		for i, item := range value {
			clone[i] = cloneJSON(item)
		}
		return clone
	}
	return value
}

// shadowTrial is a shadow plugin at work.
type shadowTrial struct {
	*Trial
	restsUntil time.Time
}

func (s *Store) runShadows(ctx context.Context) {
	var of *Generation
	var trials []*shadowTrial
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-s.shadows.calls:
			if next.reached != nil {
				close(next.reached)
				continue
			}
			g, release, _ := s.Acquire() // The store closes only after this goroutine has ended.
			if g != of {
				of, trials = g, g.shadowTrials()
			}
			missed := int(s.shadows.missed.Swap(0))
			for _, trial := range trials {
				s.runShadow(ctx, trial, next, missed)
			}
			release()
		}
	}
}

func (g *Generation) shadowTrials() []*shadowTrial {
	var trials []*shadowTrial
	for _, plugin := range g.Plugins {
		if !plugin.Shadow {
			continue
		}
		if trial, err := g.trialOf(plugin); err != nil {
			g.options.Logger.Error("a shadow plugin cannot run", "plugin", plugin.Name, "error", err)
		} else {
			trials = append(trials, &shadowTrial{Trial: trial})
		}
	}
	return trials
}

func (s *Store) runShadow(ctx context.Context, trial *shadowTrial, next shadowCall, missed int) {
	record := func(verdict ShadowVerdict) {
		verdict.Digest = trial.Plugin.Digest()
		s.options.Audit.Record(verdict.event(trial.Plugin.Name, next))
	}
	if missed > 0 {
		record(ShadowVerdict{Missed: missed})
	}
	start, summary := time.Now(), Summary(next.live.Effects)
	if start.Before(trial.restsUntil) {
		record(ShadowVerdict{Call: summary, Missed: 1})
		return
	}
	outcome := trial.Compare(ctx, next.live, &next.call)
	if ctx.Err() != nil {
		return
	}
	if outcome.Own.Rule == RulePluginFailed {
		trial.restsUntil = time.Now().Add(shadowRest * time.Since(start))
	}
	record(ShadowVerdict{Call: summary, Outcome: outcome})
}
