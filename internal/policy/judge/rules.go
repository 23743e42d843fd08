// Package judge is the firewall: it has the analyser work out what a call would do, asks each plugin
// about that, and grades the findings by the config.
package judge

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Rules is one config with one set of plugins. It does not change once it is prepared.
type Rules struct {
	Loader Loader
	Config *config.Config
	// Plugins holds the built-in plugins first, and the shadow ones too.
	Plugins Plugins
	// AlsoAt, unless nil, is a second place that each call is judged for. The stricter judgement stands.
	AlsoAt *state.Place

	// Analyser and Watch, a short hash of what the rules have it look for, are set by Prepare.
	Analyser *effects.Analyser
	Watch    string
	// ReadsCommits says that this includes the secrets in a commit.
	ReadsCommits bool

	firewalls Plugins
	digests   map[string]string
	projects  projects
	// second is the rules at AlsoAt.
	second *Rules
	// machine is zero unless the rules are on another than this one.
	machine Machine
}

// Prepare builds the analyser from what the config and the enforced plugins ask of it.
func (r *Rules) Prepare() (err error) {
	if r.second = nil; r.AlsoAt != nil {
		r.second = &Rules{Loader: r.Loader, Config: r.Config, Plugins: r.Plugins}
		r.second.Loader.Place, r.second.Loader.OnProject = *r.AlsoAt, nil
		if err := r.second.Prepare(); err != nil {
			return err
		}
	}
	options := effects.Options{
		Home: r.Loader.Home, Temp: r.Loader.Temp, Roots: r.Config.Firewall.Roots, Tools: map[string]effects.Tool{},
		Programs: slices.Clone(r.Config.Programs), Disk: r.machine.Disk, Git: r.machine.Git,
	}
	for name, tool := range r.Config.Tools {
		options.Tools[name] = tool.Tool
	}
	r.Loader.Running, r.firewalls, r.digests = r.Plugins, r.Plugins.Enforced(sdk.KindFirewall), map[string]string{}
	for _, plugin := range r.firewalls {
		r.digests[plugin.Name] = plugin.Digest()
		options.Watch = append(options.Watch, plugin.Description().Watch...)
		options.Links = append(options.Links, plugin.Description().Links...)
		options.Facts = append(options.Facts, plugin.Description().Facts...)
		options.Programs = append(options.Programs, plugin.Description().Programs...)
	}
	for _, set := range r.Config.RuleSets {
		options.Watch, options.Links = append(options.Watch, set.Watch...), append(options.Links, set.Links...)
		options.Facts = append(options.Facts, set.Facts...)
	}
	r.prepareProjects(options)
	sought := slices.Compact(slices.Sorted(slices.Values(options.Watch)))
	if r.ReadsCommits = slices.Contains(options.Facts, sdk.FactGitSecrets); r.ReadsCommits {
		sought = append(sought, sdk.FactGitSecrets)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", sought))
	r.Watch = fmt.Sprintf("%x", sum[:6])
	r.Analyser, err = effects.New(options)
	return err
}

// Close lets go of the plugins.
func (r *Rules) Close() (err error) {
	for _, plugin := range r.Plugins {
		err = errors.Join(err, plugin.Close())
	}
	return err
}

// RuleInfo is a declared rule with the operator's grade.
type RuleInfo struct {
	ID     string `json:"id"`
	Plugin string `json:"plugin"`
	// Grade and Default are "deny", "ask", "advise" or "off".
	Grade   string `json:"grade"`
	Default string `json:"default"`
	Reason  string `json:"reason"`
	Hint    string `json:"hint,omitempty"`
}

// List returns the rules that the enforced plugins and the config declare, and those of some projects' files.
func (r *Rules) List(files ...*project.File) (rules []RuleInfo) {
	add := func(plugin string, declared ...sdk.Rule) {
		for _, rule := range declared {
			verdict, _ := grade(r.Config, files, plugin, rule.ID, rule.Verdict)
			if verdict == sdk.Pass {
				verdict = "off"
			}
			rules = append(rules, RuleInfo{rule.ID, plugin, string(verdict), string(rule.Verdict), rule.Reason, rule.Hint})
		}
	}
	for _, plugin := range r.firewalls {
		add(plugin.Name, plugin.Description().Rules...)
	}
	for _, set := range r.Config.RuleSets {
		add(set.Source, set.Rules...)
	}
	for _, file := range files {
		if file.Rules == nil {
			continue
		}
		for _, set := range file.Rules.RuleSets {
			add(set.Source, set.Rules...)
		}
		for _, id := range slices.Sorted(maps.Keys(file.Rules.Grades)) {
			if !slices.ContainsFunc(rules, func(rule RuleInfo) bool { return rule.ID == id }) {
				add(config.ProjectFile, sdk.Rule{ID: id, Verdict: file.Rules.Grades[id], Reason: "the project grades this rule, and no plugin here declares it"})
			}
		}
	}
	return rules
}
