package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/policy/ruleset"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ProjectFile is the name of a project's own rules. It also stands where a plugin's name would.
const ProjectFile = command.ProjectFile

// Anybody may have written a project's file, so these bound it, and its path patterns with their braces expanded.
const (
	MaxProjectBytes = 64 << 10
	maxPatterns     = 500
	maxPatternBytes = 16 << 10
)

// ProjectRules returns the rules for a project's deny and deny_write.
func ProjectRules() (deny, denyWrite sdk.Rule) { return ruleset.PathRules("project", "the project") }

// ParseProject reads a project's file: those settings of config.toml that can only tighten.
func ParseProject(text []byte) (*Config, error) {
	var tables map[string]any
	if err := toml.Unmarshal(text, &tables); err != nil {
		return nil, explain(err, text)
	}
	check := &checker{config: &Config{Text: text}}
	firewall, _ := tables["firewall"].(map[string]any)
	check.only("", tables, "firewall", "rules", "commands")
	check.only("firewall.", firewall, "deny", "deny_write")
	check.fewPatterns(firewall)
	if len(check.faults) > 0 {
		return nil, errors.Join(check.faults...)
	}
	c, err := Parse(text, Options{source: ProjectFile})
	if err != nil {
		return nil, err
	}
	if len(c.RuleSets) == 0 {
		c.RuleSets = []*ruleset.Set{{Source: ProjectFile}}
	}
	deny, denyWrite := ProjectRules()
	c.RuleSets[0].Deny(deny, true, c.Firewall.Deny)
	c.RuleSets[0].Deny(denyWrite, false, c.Firewall.DenyWrite)
	return c, nil
}

func (c *checker) only(prefix string, table map[string]any, allowed ...string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(allowed, key) {
			c.fail(prefix+key, "a project can only tighten the rules, with deny and deny_write under [firewall], [rules] and [[commands]]")
		}
	}
}

func (c *checker) fewPatterns(firewall map[string]any) {
	count, size := 0, 0
	for _, key := range []string{"deny", "deny_write"} {
		list, _ := firewall[key].([]any)
		for _, item := range list {
			pattern, _ := item.(string)
			n := alternatives(pattern)
			if count, size = count+n, size+n*len(pattern); count > maxPatterns || size > maxPatternBytes {
				c.fail("firewall."+key, "a project may have %d patterns, of %d KiB in all, counting each alternative in braces", maxPatterns, maxPatternBytes>>10)
				return
			}
		}
	}
}

// alternatives counts the patterns that braces stand for, innermost first, as the matcher expands them.
func alternatives(pattern string) int {
	count := 1
	for open := strings.LastIndexByte(pattern, '{'); open >= 0 && count <= maxPatterns; open = strings.LastIndexByte(pattern, '{') {
		list, rest, _ := strings.Cut(pattern[open+1:], "}")
		count, pattern = count*(strings.Count(list, ",")+1), pattern[:open]+rest
	}
	return count
}

// Loosening reports the grades in a project's file that are "off", or milder than least says that their rule must be.
func (c *Config) Loosening(least func(rule string) Grade) error {
	check := &checker{config: c}
	for _, id := range slices.Sorted(maps.Keys(c.Grades)) {
		if grade := c.Grades[id]; grade == sdk.Pass {
			check.fail("rules."+id, "a project can only tighten the rules, and cannot switch one off")
		} else if least(id).Stricter(grade) {
			check.fail("rules."+id, "a project can only tighten the rules, and %q is milder than this rule's %q", grade, least(id))
		}
	}
	return errors.Join(check.faults...)
}
