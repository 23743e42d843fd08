// Package shadow shows live calls to the plugins that run in shadow, and records what they would have
// changed. No call waits for them.
package shadow

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/session"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/plugin/replay"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// backlog is how many calls may wait for the shadow plugins. Further ones are counted as missed.
	backlog = 256
	// restFactor is how many times as long as a failed check took its plugin then sits out, so
	// that one which hangs takes little from live calls or from other shadow plugins.
	restFactor = 10
	// flushTimeout bounds a wait for the queue, which a report and a shutdown make.
	flushTimeout = 2 * time.Second
)

// Queue carries live calls to the one goroutine that runs shadow plugins.
type Queue struct {
	audit audit.Sink
	// labels are apart from the enforced plugins', which never see them.
	labels *session.Labels
	calls  chan queued
	missed atomic.Int64
}

type queued struct {
	call    sdk.Call
	live    judge.Judgement
	session string
	// through says that the call was let through, and ended that this is no call but the session's end.
	through, ended bool
	// reached, if set, makes this no call but a mark in the queue.
	reached chan struct{}
}

// NewQueue returns a queue whose verdicts go to sink.
func NewQueue(sink audit.Sink, labels *session.Labels) *Queue {
	return &Queue{audit: sink, labels: labels, calls: make(chan queued, backlog)}
}

// Add queues a call that the rules have judged, if they have a shadow plugin. It never waits.
func (q *Queue) Add(rules *judge.Rules, call sdk.Call, live judge.Judgement, session string, letThrough bool) {
	if live.Effects == nil || !slices.ContainsFunc(rules.Plugins, func(p *judge.Plugin) bool { return p.Shadow }) {
		return
	}
	// The caller may change its arguments once it has its answer.
	call.Input, _ = cloneJSON(call.Input).(map[string]any)
	call.Touches = slices.Clone(call.Touches)
	select {
	case q.calls <- queued{call: call, live: live, session: session, through: letThrough}:
	default:
		q.missed.Add(1)
	}
}

// EndSession forgets a session's labels now, and again after those of its calls that still wait.
func (q *Queue) EndSession(session string) {
	q.labels.End(session)
	select {
	case q.calls <- queued{session: session, ended: true}:
	default:
	}
}

// Flush returns once the calls made so far have their shadow verdicts, or else after a moment.
func (q *Queue) Flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	mark := queued{reached: make(chan struct{})}
	select {
	case q.calls <- mark:
	case <-ctx.Done():
	}
	select {
	case <-mark.reached:
	case <-ctx.Done():
	}
}

// Run judges the queued calls until ctx ends. It gets the rules in force from acquire.
func (q *Queue) Run(ctx context.Context, acquire func() (rules *judge.Rules, release func())) {
	var current *judge.Rules
	var trials []*trial
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-q.calls:
			if next.reached != nil {
				close(next.reached)
				continue
			}
			if next.ended {
				q.labels.End(next.session)
				continue
			}
			rules, release := acquire()
			if rules != current {
				current, trials = rules, trialsOf(rules)
			}
			missed := int(q.missed.Swap(0))
			for _, trial := range trials {
				q.judge(ctx, trial, next, missed)
			}
			release()
		}
	}
}

// trial is a shadow plugin at work.
type trial struct {
	*replay.Trial
	plugin     *judge.Plugin
	restsUntil time.Time
}

func trialsOf(rules *judge.Rules) (trials []*trial) {
	for _, plugin := range rules.Plugins {
		if !plugin.Shadow {
			continue
		}
		if t, err := replay.NewTrial(rules, plugin); err != nil {
			rules.Loader.Logger.Error("a shadow plugin cannot run", "plugin", plugin.Name, "error", err)
		} else {
			trials = append(trials, &trial{Trial: t, plugin: plugin})
		}
	}
	return trials
}

func (q *Queue) judge(ctx context.Context, t *trial, next queued, missed int) {
	record := func(verdict Verdict) {
		verdict.Digest = t.plugin.Digest()
		q.audit.Record(verdict.event(t.plugin.Name, next))
	}
	if missed > 0 {
		record(Verdict{Missed: missed})
	}
	start, summary := time.Now(), calls.MaskedSummary(next.live.Effects)
	held, err := q.labels.Get(next.session)
	if err != nil || start.Before(t.restsUntil) {
		record(Verdict{Call: summary, Missed: 1})
		return
	}
	outcome, left := t.Compare(ctx, next.live, &next.call, held)
	if ctx.Err() != nil {
		return
	}
	if next.through && q.labels.Leave(next.session, left) != nil {
		record(Verdict{Call: summary, Missed: 1})
		return
	}
	if outcome.Own.Rule == judge.RulePluginFailed {
		t.restsUntil = time.Now().Add(restFactor * time.Since(start))
	}
	record(Verdict{Call: summary, Outcome: outcome})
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
