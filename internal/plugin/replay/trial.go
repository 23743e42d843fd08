package replay

import (
	"context"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/label"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Trial sets a firewall plugin beside the rules in force, to learn what enforcing it would
// change. It takes the place of an enforced plugin of the same name. Shadow mode uses it.
type Trial struct {
	plugin *judge.Plugin
	// reanalyses says that the plugin changes how calls are analysed.
	reanalyses bool
	// with is the rules as they would be with the plugin. It borrows the others.
	with *judge.Rules
}

// Outcome is what a call gets without and with a plugin on trial. Both are worked out as if the
// firewall enforced its findings, even while it only observes.
type Outcome struct {
	Before, After audit.Finding
	// Own is the strictest finding of the plugin itself.
	Own audit.Finding
}

// NewTrial makes a trial, which lasts no longer than the rules and the plugin do.
func NewTrial(rules *judge.Rules, plugin *judge.Plugin) (*Trial, error) {
	with, err := rules.With(plugin)
	if err != nil {
		return nil, err
	}
	return &Trial{plugin: plugin, with: with, reanalyses: with.Watch != rules.Watch || len(otherPrograms(rules, with)) > 0}, nil
}

// Compare returns the outcome for a call that the rules in force judged so. If the call itself is
// no longer known, it is nil, and the plugin gets the effects that those rules got.
// held is the trial's labels on the call's session, and left is what to add to them if the call is let through.
func (t *Trial) Compare(ctx context.Context, live judge.Judgement, call *sdk.Call, held label.Set) (outcome Outcome, left label.Set) {
	isOwn := t.plugin.Owns
	findings := slices.Clone(live.Findings)
	var with judge.Judgement
	switch {
	case call != nil && t.reanalyses:
		again := *call
		again.Labels = t.visible(call.Labels, held)
		with, findings = t.with.Judge(ctx, again), nil
	case live.Effects != nil:
		effects := *live.Effects
		effects.Labels = t.visible(effects.Labels, held)
		with, findings = t.with.JudgeEffects(ctx, &effects, t.plugin), slices.DeleteFunc(findings, isOwn)
	}
	with.Fit(held)
	findings = append(findings, with.Findings...)
	outcome = Outcome{Before: judge.Strictest(live.Findings), After: judge.Strictest(findings)}
	outcome.Own = judge.Strictest(slices.DeleteFunc(findings, func(finding audit.Finding) bool { return !isOwn(finding) }))
	return outcome, t.left(live, with)
}
