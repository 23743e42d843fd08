package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/policy/ruleset"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// FirewallRules names the built-in plugin that [firewall] configures.
const FirewallRules = "firewall-rules"

// Overlay is what a fleet's release adds to a config.
type Overlay struct {
	// Rules is the release's settings.
	Rules *Config
	// Plugins names the plugins that only a release can loosen.
	Plugins []string

	local   Firewall
	ignored []string
}

// ParseRules reads a release's settings: those sections of config.toml that say what is stopped.
func ParseRules(text string, options Options) (*Config, error) {
	options.Secrets, options.source = false, FleetSource
	c, err := Parse([]byte(text), options)
	if err != nil {
		return nil, err
	}
	var faults []error
	lines := keyLines(c.Text)
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		if !strings.Contains(key, ".") && !slices.Contains([]string{"firewall", "rules", "plugins", "programs", "commands", "tools"}, key) {
			faults = append(faults, c.Errorf(key, "a release holds only [firewall], [rules], [plugins], [[programs]], [[commands]] and [tools]"))
		}
	}
	// A node's own list would take the place of one given this way.
	if len(c.Plugins[FirewallRules].Settings) > 0 && !c.Plugins[FirewallRules].ReplaceBuiltin {
		faults = append(faults, c.Errorf("plugins."+FirewallRules+".settings", "give these under [firewall]"))
	}
	return c, errors.Join(faults...)
}

// Under returns c as it applies under a release with these settings and plugins: whatever in c
// tightens the release stays, and whatever could loosen it is left out.
func (c *Config) Under(rules *Config, plugins []string) *Config {
	merged, local := *c, c.Firewall
	o := &Overlay{Rules: rules, Plugins: append([]string{FirewallRules, FleetSource}, plugins...), local: local}
	merged.Overlay, merged.Firewall = o, rules.Firewall
	merged.Firewall.Deny = slices.Concat(rules.Firewall.Deny, local.Deny)
	merged.Firewall.DenyWrite = slices.Concat(rules.Firewall.DenyWrite, local.DenyWrite)
	merged.Programs = slices.Concat(rules.Programs, c.Programs)
	merged.RuleSets, merged.Warnings = slices.Concat(rules.RuleSets, c.RuleSets, o.liftedPatterns()), slices.Concat(rules.Warnings, c.Warnings)
	merged.Plugins, merged.Tools = o.plugins(c.Plugins), o.tools(c.Tools)
	o.ignore("firewall.observe", local.Observe && !rules.Firewall.Observe)
	o.ignore("firewall.except", addsTo(rules.Firewall.Except, local.Except))
	o.ignore("firewall.roots", addsTo(rules.Firewall.Roots, local.Roots))
	return &merged
}

func addsTo(list, items []string) bool {
	return slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(list, item) })
}

func (o *Overlay) ignore(key string, loosens bool) {
	if loosens {
		o.ignored = append(o.ignored, key)
	}
}

// plugins takes no local setting for a fleet's plugin, since only the plugin knows whether one tightens or loosens.
func (o *Overlay) plugins(local Plugins) Plugins {
	merged := Plugins{}
	maps.Copy(merged, o.Rules.Plugins)
	for name, plugin := range local {
		if !slices.Contains(o.Plugins, name) {
			merged[name] = plugin
			continue
		}
		o.ignore("plugins."+name+".replace_builtin", plugin.ReplaceBuiltin && !merged[name].ReplaceBuiltin)
		for setting, value := range plugin.Settings {
			o.ignore("plugins."+name+".settings."+setting, value != merged[name].Settings[setting])
		}
	}
	return merged
}

func (o *Overlay) tools(local Tools) Tools {
	merged := Tools{}
	maps.Copy(merged, o.Rules.Tools)
	for name, tool := range local {
		fleet := merged[name]
		o.ignore("tools."+name+".safe", tool.Safe && !fleet.Safe)
		merged[name] = Tool{Safe: fleet.Safe, Tool: effects.Tool{
			Reads: slices.Concat(fleet.Reads, tool.Reads), Writes: slices.Concat(fleet.Writes, tool.Writes),
			Deletes: slices.Concat(fleet.Deletes, tool.Deletes), Lists: slices.Concat(fleet.Lists, tool.Lists),
			Commands: slices.Concat(fleet.Commands, tool.Commands),
		}}
	}
	return merged
}

// Ignored lists the local keys, other than grades, that the release overrides.
func (o *Overlay) Ignored() []string { return slices.Sorted(slices.Values(o.ignored)) }

// liftedPatterns holds the node's own deny and deny_write where the release cannot lift them, if it
// could lift them from the built-in rules.
func (o *Overlay) liftedPatterns() []*ruleset.Set {
	fleet, set := o.Rules, &ruleset.Set{Source: LocalSource}
	deny, denyWrite := ruleset.PathRules("config", "the operator")
	if len(fleet.Firewall.Except) == 0 && !fleet.Firewall.Observe && !slices.Contains(o.Plugins[1:], FirewallRules) &&
		fleet.Grades[deny.ID] == "" && fleet.Grades[denyWrite.ID] == "" {
		return nil
	}
	set.Deny(deny, true, o.local.Deny)
	set.Deny(denyWrite, false, o.local.DenyWrite)
	return []*ruleset.Set{set}
}

// Governs reports whether a fleet's release has the last word on this plugin.
func (c *Config) Governs(plugin string) bool {
	return c.Overlay != nil && slices.Contains(c.Overlay.Plugins, plugin)
}

// Grade returns what becomes of a plugin's finding, and whether that is only observed.
func (c *Config) Grade(plugin, rule string, found sdk.Verdict) (verdict sdk.Verdict, observed bool) {
	local, o := c.Grades[rule], c.Overlay
	switch {
	case o == nil:
		return cmp.Or(local, found), c.Firewall.Observe
	case !c.Governs(plugin):
		return cmp.Or(local, found), o.local.Observe
	}
	verdict = cmp.Or(o.Rules.Grades[rule], found)
	if local != "" && !verdict.Stricter(local) {
		return local, c.Firewall.Observe && o.local.Observe
	}
	return verdict, c.Firewall.Observe
}
