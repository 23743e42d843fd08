package policy

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Trial sets a firewall plugin beside a generation's rules, to learn what enforcing it would
// change. It takes the place of an enforced plugin of the same name. Replay and shadow mode both use it.
type Trial struct {
	Plugin *Plugin
	// Replaces is the enforced plugin of the same name, if there is one.
	Replaces *Plugin
	// WatchesOtherNames and HasOtherPrograms say that the plugin changes how calls are analysed.
	WatchesOtherNames, HasOtherPrograms bool

	// would borrows the plugins of the generation that the trial was made from.
	would *Generation
}

// Outcome is what a call gets without and with a plugin on trial. Both are worked out as if the
// firewall enforced its findings, even while it only observes.
type Outcome struct {
	Before, After audit.Finding
	// Own is the strictest finding of the plugin itself.
	Own audit.Finding
}

// Try loads a module for a trial, which lasts no longer than g. Nothing is enforced, so the module
// needs no signature. The caller closes the trial's Plugin.
func (g *Generation) Try(ctx context.Context, wasm []byte) (*Trial, error) {
	plugin, err := newBuilder(g.options, nil, g).load(ctx, g.Config, wasm)
	if err != nil {
		return nil, err
	}
	trial, err := g.trialOf(plugin)
	if err != nil {
		return nil, errors.Join(err, plugin.Close())
	}
	return trial, nil
}

func (g *Generation) trialOf(plugin *Plugin) (*Trial, error) {
	description := plugin.Description()
	if description.Kind != sdk.KindFirewall {
		return nil, fmt.Errorf("%s is a %s; only a firewall plugin judges calls", plugin.Name, description.Kind)
	}
	t := &Trial{Plugin: plugin, Replaces: g.find(plugin.Name, false), would: &Generation{Config: g.Config, options: g.options}}
	enforced := *plugin
	enforced.Shadow = false
	t.would.Plugins = slices.Clone(g.firewalls)
	var replaced sdk.Description
	if at := slices.Index(g.firewalls, t.Replaces); at >= 0 {
		t.would.Plugins[at], replaced = &enforced, t.Replaces.Description()
	} else {
		t.would.Plugins = append(t.would.Plugins, &enforced)
	}
	t.WatchesOtherNames = !slices.Equal(watched(g.firewalls), watched(t.would.Plugins))
	t.HasOtherPrograms = len(description.Programs)+len(replaced.Programs) > 0 && !reflect.DeepEqual(description.Programs, replaced.Programs)
	return t, t.would.seal()
}

// find returns the enforced or the shadow plugin of this name, or nil.
func (g *Generation) find(name string, shadow bool) *Plugin {
	for _, plugin := range g.Plugins {
		if plugin.Name == name && plugin.Shadow == shadow {
			return plugin
		}
	}
	return nil
}

func watched(plugins []*Plugin) []string {
	var names []string
	for _, plugin := range plugins {
		names = append(names, plugin.Description().Watch...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Compare returns the outcome for a call that the rules in force judged so. If the call itself is
// no longer known, it is nil, and the plugin gets the effects that those rules got.
func (t *Trial) Compare(ctx context.Context, live Judgement, call *sdk.Call) Outcome {
	isOwn := func(finding audit.Finding) bool { return finding.Plugin == t.Plugin.Name }
	findings := slices.Clone(live.Findings)
	switch {
	case call != nil && (t.WatchesOtherNames || t.HasOtherPrograms):
		findings = t.would.Judge(ctx, *call).Findings
	case live.Effects != nil:
		own := t.would.judgeWith(ctx, []*Plugin{t.Plugin}, live.Effects).Findings
		findings = append(slices.DeleteFunc(findings, isOwn), own...)
	}
	outcome := Outcome{Before: strictest(live.Findings), After: strictest(findings)}
	outcome.Own = strictest(slices.DeleteFunc(findings, func(finding audit.Finding) bool { return !isOwn(finding) }))
	return outcome
}

func strictest(findings []audit.Finding) audit.Finding {
	worst := audit.Finding{Finding: sdk.Finding{Verdict: sdk.Pass}}
	for _, finding := range findings {
		if finding.Verdict.Stricter(worst.Verdict) {
			worst = finding
		}
	}
	return worst
}
