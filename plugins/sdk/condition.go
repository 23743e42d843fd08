package sdk

import (
	"cmp"
	"slices"
	"strings"
)

// condition is one of a [CommandRule]'s Operands, Env and Facts.
type condition struct {
	values  func(*Command) []string
	pattern choices
	negated bool
}

func (m *CommandMatcher) compileConditions(id int, rule CommandRule) (all []condition, err error) {
	add := func(pattern string, values func(*Command) []string) {
		text, negated := strings.CutPrefix(pattern, "!")
		patterns, tooMany := m.expand(text)
		alternatives, problem := newChoices(patterns, normalValue)
		problem = cmp.Or(tooMany, problem)
		if all = append(all, condition{values, alternatives, negated}); problem != nil {
			err = ruleError{id, pattern, problem}
		}
	}
	for _, pattern := range rule.Operands {
		add(pattern, func(c *Command) []string { return c.Operands })
	}
	for name, pattern := range rule.Env {
		add(pattern, func(c *Command) []string { return []string{c.Env[name]} })
	}
	for name, pattern := range rule.Facts {
		add(pattern, func(c *Command) []string { return c.Fact(name) })
	}
	return all, err
}

func (l *commandLine) meets(conditions []condition) bool {
	for _, c := range conditions {
		holds := func(value string) bool {
			return value == Undetermined || l.isUnknown(value) || c.pattern.match(normalValue(value)) != c.negated
		}
		if !slices.ContainsFunc(c.values(l.Command), holds) {
			return false
		}
	}
	return true
}
