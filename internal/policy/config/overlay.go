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

// Owner is who sets a floor.
type Owner struct {
	// Name stands as the source of its plugins, and Source where a plugin's name would for the rules in its settings.
	Name, Source string
	// Title names the owner in a message, and Who says who can change its floor.
	Title, Who string
}

// The owners of floors.
var (
	SystemOwner = Owner{"system", SystemSource, "the system folder", "the machine's administrator"}
	FleetOwner  = Owner{"fleet", FleetSource, "the fleet", "a release"}
)

// Floor is settings that other settings can tighten and not loosen.
type Floor struct {
	Owner
	Settings *Config
	// Plugins names the plugins that came with it.
	Plugins []string
}

// governs reports whether the floor decides what becomes of a plugin's findings.
func (f Floor) governs(plugin string) bool {
	return plugin == FirewallRules || plugin == f.Source || slices.Contains(f.Plugins, plugin)
}

// ParseFloor reads a floor's settings: those sections of config.toml that can tighten.
func ParseFloor(text string, owner Owner, options Options) (*Config, error) {
	options.source = owner.Source
	c, err := Parse([]byte(text), options)
	if err != nil {
		return nil, err
	}
	var faults []error
	sections := []string{"firewall", "rules", "plugins", "programs", "commands", "tools", "permission", "trust", "guardian", "audit"}
	for _, key := range slices.Sorted(maps.Keys(keyLines(c.Text))) {
		if !strings.Contains(key, ".") && !slices.Contains(sections, key) {
			faults = append(faults, c.Errorf(key, "%s can set only these sections: %s", owner.Title, strings.Join(sections, ", ")))
		}
	}
	// A node's own list would take the place of one given this way.
	if len(c.Plugins[FirewallRules].Settings) > 0 && !c.Plugins[FirewallRules].ReplaceBuiltin {
		faults = append(faults, c.Errorf("plugins."+FirewallRules+".settings", "give these under [firewall]"))
	}
	return c, errors.Join(faults...)
}

// Under returns c as it applies under floors, of which the system folder's comes first. Whatever tightens, in
// c or in any floor, stays. Whatever loosens stays only if every floor has it.
func (c *Config) Under(floors ...Floor) *Config {
	if len(floors) == 0 {
		return c
	}
	m := &Config{}
	*m = *c
	m.Floors, m.Local, m.Firewall = floors, c, floors[0].Settings.Firewall
	for _, floor := range floors[1:] {
		f := floor.Settings.Firewall
		m.Firewall.Observe = m.Firewall.Observe && f.Observe
		m.Firewall.Except, m.Firewall.Roots = common(m.Firewall.Except, f.Except), common(m.Firewall.Roots, f.Roots)
	}
	m.Firewall.Deny = gather(m, func(l *Config) []string { return l.Firewall.Deny })
	m.Firewall.DenyWrite = gather(m, func(l *Config) []string { return l.Firewall.DenyWrite })
	m.Programs = gather(m, func(l *Config) []sdk.Program { return l.Programs })
	m.Warnings = gather(m, func(l *Config) []error { return l.Warnings })
	m.KeyFiles = gather(m, func(l *Config) []string { return l.KeyFiles })
	m.RuleSets = append(gather(m, func(l *Config) []*ruleset.Set { return l.RuleSets }), m.liftedPatterns()...)
	m.Plugins, m.Tools = m.mergePlugins(), m.mergeTools()
	m.Permission, m.Trust, m.Guardian, m.Audit = m.mergePermission(), m.mergeTrust(), m.mergeGuardian(), m.mergeAudit()
	return m
}

// layers returns the floors' settings, and then the local ones.
func (c *Config) layers() (all []*Config) {
	for _, floor := range c.Floors {
		all = append(all, floor.Settings)
	}
	return append(all, c.Local)
}

// gather joins one list of each layer.
func gather[T any](c *Config, list func(*Config) []T) (all []T) {
	for _, layer := range c.layers() {
		all = append(all, list(layer)...)
	}
	return all
}

// common returns the items that are in both lists.
func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(item string) bool { return !slices.Contains(b, item) })
}

// mergePlugins takes a floor's plugin's section from that floor alone, since only the plugin knows whether
// a setting tightens or loosens.
func (c *Config) mergePlugins() Plugins {
	merged := Plugins{}
	for _, layer := range c.layers() {
		maps.Copy(merged, layer.Plugins)
	}
	for name := range merged {
		if floor := c.Governor(name); floor != nil {
			merged[name] = floor.Settings.Plugins[name]
		}
	}
	return merged
}

func (c *Config) mergeTools() Tools {
	merged := Tools{}
	for _, layer := range c.layers() {
		for name, tool := range layer.Tools {
			had, safe := merged[name], !slices.ContainsFunc(c.Floors, func(f Floor) bool { return !f.Settings.Tools[name].Safe })
			merged[name] = Tool{Safe: safe, Tool: effects.Tool{
				Reads: slices.Concat(had.Reads, tool.Reads), Writes: slices.Concat(had.Writes, tool.Writes),
				Deletes: slices.Concat(had.Deletes, tool.Deletes), Lists: slices.Concat(had.Lists, tool.Lists),
				Commands: slices.Concat(had.Commands, tool.Commands),
			}}
		}
	}
	return merged
}

// liftedPatterns holds the local deny and deny_write where no floor can lift them, if one could
// lift them from the built-in rules.
func (c *Config) liftedPatterns() []*ruleset.Set {
	deny, denyWrite := ruleset.PathRules("config", "the operator")
	lifts := func(f Floor) bool {
		return slices.Contains(f.Plugins, FirewallRules) || f.Settings.Grades[deny.ID] != "" || f.Settings.Grades[denyWrite.ID] != ""
	}
	if len(c.Firewall.Except) == 0 && !c.Firewall.Observe && !slices.ContainsFunc(c.Floors, lifts) {
		return nil
	}
	set := &ruleset.Set{Source: LocalSource}
	set.Deny(deny, true, c.Local.Firewall.Deny)
	set.Deny(denyWrite, false, c.Local.Firewall.DenyWrite)
	return []*ruleset.Set{set}
}

// Governor returns the first floor that has the last word on this plugin, or nil.
func (c *Config) Governor(plugin string) *Floor {
	for i := range c.Floors {
		if c.Floors[i].governs(plugin) {
			return &c.Floors[i]
		}
	}
	return nil
}

// Governs reports whether a floor has the last word on this plugin.
func (c *Config) Governs(plugin string) bool { return c.Governor(plugin) != nil }

// Grade returns what becomes of a plugin's finding, and whether that is only observed.
func (c *Config) Grade(plugin, rule string, found sdk.Verdict) (verdict sdk.Verdict, observed bool) {
	if !c.Governs(plugin) {
		return cmp.Or(c.Grades[rule], found), cmp.Or(c.Local, c).Firewall.Observe
	}
	verdict, observed = sdk.Pass, true
	for _, floor := range c.Floors {
		if floor.governs(plugin) {
			if grade := cmp.Or(floor.Settings.Grades[rule], found); grade.Stricter(verdict) {
				verdict = grade
			}
			observed = observed && floor.Settings.Firewall.Observe
		}
	}
	for _, layer := range c.layers() {
		if grade := layer.Grades[rule]; grade != "" && !verdict.Stricter(grade) {
			verdict, observed = grade, observed && layer.Firewall.Observe
		}
	}
	return verdict, observed
}
