package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Firewall is the [firewall] section.
type Firewall struct {
	// Observe records findings and lets the calls pass.
	Observe bool `toml:"observe"`
	// Deny, DenyWrite and Except are path patterns for the built-in rules.
	Deny      []string `toml:"deny"`
	DenyWrite []string `toml:"deny_write"`
	Except    []string `toml:"except"`
	// Roots are further folders that count as the workspace.
	Roots []string `toml:"roots"`
}

func (f *Firewall) validate(c *checker) {
	c.patterns("firewall.deny", f.Deny)
	c.patterns("firewall.deny_write", f.DenyWrite)
	c.patterns("firewall.except", f.Except)
	for i, root := range f.Roots {
		c.unescaped("firewall.roots", root)
		if f.Roots[i] = c.expandHome(root); !filepath.IsAbs(f.Roots[i]) {
			c.fail("firewall.roots", "%q is not an absolute path", root)
		}
	}
}

func (c *checker) patterns(key string, patterns []string) {
	for _, pattern := range patterns {
		c.unescaped(key, pattern)
		if _, err := sdk.NewMatcher(pattern); err != nil {
			c.fail(key, "%v", err)
		}
		c.notCommand(key, pattern)
	}
}

// unescaped refuses what TOML makes of "C:\temp\new", which would silently match nothing.
func (c *checker) unescaped(key, path string) {
	if strings.ContainsFunc(path, unicode.IsControl) {
		c.fail(key, "%q holds a control character; %s", path, backslashHint)
	}
}

// Grade is what an operator makes of a rule's findings: "deny", "ask", "advise", or "off", which is Pass.
type Grade = sdk.Verdict

// ruleTable is the [rules] section. A rule's ID reads as nested tables unless it is quoted; both mean the same.
type ruleTable map[string]any

func (r ruleTable) validate(c *checker) { r.flatten(c, "") }

func (r ruleTable) flatten(c *checker, prefix string) {
	grades := map[string]Grade{"off": sdk.Pass, "advise": sdk.Advise, "ask": sdk.Ask, "deny": sdk.Deny}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		id := prefix + name
		if table, nested := r[name].(map[string]any); nested && len(id) < maxKeyBytes {
			ruleTable(table).flatten(c, id+".")
			continue
		}
		word, _ := r[name].(string)
		if _, twice := c.config.Grades[id]; twice {
			c.fail("rules."+id, "the rule is graded twice")
		} else if c.config.Grades[id] = grades[word]; grades[word] == "" {
			c.fail("rules."+id, `a grade is "off", "advise", "ask" or "deny"`)
		}
	}
}
