package replay

import (
	"context"
	"reflect"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/label"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Trial sets a firewall plugin beside the rules in force, to learn what enforcing it would
// change. It takes the place of an enforced plugin of the same name. Replay and shadow mode both use it.
type Trial struct {
	plugin *judge.Plugin
	// replaces is the enforced plugin of the same name, if there is one.
	replaces *judge.Plugin
	// watchesOtherNames and hasOtherPrograms say that the plugin changes how calls are analysed.
	watchesOtherNames, hasOtherPrograms bool
	// with is the rules as they would be with the plugin. It borrows the others.
	with judge.Rules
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
	if err := plugin.RequireFirewall(); err != nil {
		return nil, err
	}
	enforced := *plugin
	enforced.Shadow = false
	t := &Trial{plugin: plugin, replaces: rules.Plugins.Find(plugin.Name, false), with: *rules}
	t.with.Plugins = rules.Plugins.Enforced(sdk.KindFirewall)
	var replacedRows []sdk.Program
	if at := slices.Index(t.with.Plugins, t.replaces); at >= 0 {
		t.with.Plugins[at], replacedRows = &enforced, t.replaces.Description().Programs
	} else {
		t.with.Plugins = append(t.with.Plugins, &enforced)
	}
	err := t.with.Prepare()
	rows := plugin.Description().Programs
	t.watchesOtherNames, t.hasOtherPrograms = t.with.Watch != rules.Watch, len(rows)+len(replacedRows) > 0 && !reflect.DeepEqual(rows, replacedRows)
	return t, err
}

// Compare returns the outcome for a call that the rules in force judged so. If the call itself is
// no longer known, it is nil, and the plugin gets the effects that those rules got.
// held is the trial's labels on the call's session, and left is what to add to them if the call is let through.
func (t *Trial) Compare(ctx context.Context, live judge.Judgement, call *sdk.Call, held label.Set) (outcome Outcome, left label.Set) {
	isOwn := t.plugin.Owns
	findings := slices.Clone(live.Findings)
	var with judge.Judgement
	switch {
	case call != nil && (t.watchesOtherNames || t.hasOtherPrograms):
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
