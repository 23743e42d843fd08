// Package ruleset judges effects by the rules that a file states: paths and commands. It calls the
// SDK's matchers in this process, so that a file's rules need no module of their own.
package ruleset

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// budget is how long one set may take over a call, as a plugin has a budget too.
const budget = 2 * time.Second

var errBudget = errors.New("its patterns take too long to compare with this call")

// Set is the rules of one file. It does not change once it is in use.
type Set struct {
	// Source stands where a plugin's name would.
	Source string
	// Rules declares the findings that the set can give.
	Rules []sdk.Rule
	// Watch, Links, Hidden and Facts are what the set needs of the host, as in [sdk.Description].
	Watch, Links, Hidden, Facts []string

	paths    []pathRule
	commands []sdk.CommandRule
	matcher  *sdk.CommandMatcher
}

type pathRule struct {
	sdk.Rule
	pattern *sdk.Matcher
	// reads says that reading is denied too.
	reads bool
}

// PathRules returns the rules for deny and deny_write. Their IDs start with the family, and their reasons with the author.
func PathRules(family, author string) (deny, denyWrite sdk.Rule) {
	const hint = "Ask the user to do this."
	return sdk.Rule{ID: family + ".deny", Verdict: sdk.Deny, Reason: author + " has put this path off limits", Hint: hint},
		sdk.Rule{ID: family + ".deny-write", Verdict: sdk.Deny, Reason: author + " has made this path read-only", Hint: hint}
}

// Deny adds a rule against changing the paths that match, and with reads against any use of them.
// It panics on a malformed pattern.
func (s *Set) Deny(rule sdk.Rule, reads bool, patterns []string) {
	for _, pattern := range patterns {
		s.declare(rule)
		s.paths = append(s.paths, pathRule{rule, sdk.MustMatcher(pattern), reads})
	}
	if s.Links = append(s.Links, sdk.LinkNames(patterns...)...); reads {
		s.Watch, s.Hidden = append(s.Watch, sdk.WatchNames(patterns...)...), append(s.Hidden, patterns...)
	}
}

// SetCommands gives the set its command rules. The error is that of [sdk.NewCommandMatcher].
func (s *Set) SetCommands(rules []sdk.CommandRule) (err error) {
	if s.matcher, err = sdk.NewCommandMatcher(rules...); err != nil {
		return err
	}
	s.commands = rules
	for _, rule := range rules {
		s.declare(rule.Rule)
		for fact := range rule.Facts {
			s.Facts = append(s.Facts, fact)
		}
	}
	return nil
}

func (s *Set) declare(rule sdk.Rule) {
	if !slices.Contains(s.Rules, rule) {
		s.Rules = append(s.Rules, rule)
	}
}

// Matches reports whether the command rule at this position objects to one of the commands.
func (s *Set) Matches(rule int, commands []sdk.Command) bool {
	return slices.ContainsFunc(commands, func(c sdk.Command) bool { return slices.Contains(s.matcher.AppendHits(nil, &c), rule) })
}

// maxPerRule keeps the answer to a call with many files short. Grades go by rule, so no verdict changes.
const maxPerRule = 32

// Check returns every objection to a call that is not lifted.
func (s *Set) Check(e *sdk.Effects, lifted func(sdk.Finding) bool) (findings []sdk.Finding, err error) {
	start, counts := time.Now(), map[[2]string]int{}
	add := func(f sdk.Finding, from string) {
		if from != "" {
			f.Reason += " (in " + from + ")"
		}
		if key := [2]string{f.Rule, string(f.Verdict)}; counts[key] < maxPerRule && !slices.Contains(findings, f) && !lifted(f) {
			findings, counts[key] = append(findings, f), counts[key]+1
		}
	}
	for _, rule := range s.paths {
		for _, a := range e.Accesses {
			if time.Since(start) > budget {
				return nil, errBudget
			} else if path := rule.match(e, a); path != "" {
				add(rule.At(path), a.From)
			}
		}
	}
	for i := 0; i < len(e.Commands) && len(s.commands) > 0; i++ {
		if time.Since(start) > budget {
			return nil, errBudget
		}
		for _, hit := range s.matcher.AppendHits(nil, &e.Commands[i]) {
			add(s.commands[hit].About(subject(e.Commands[i])), e.Commands[i].From)
		}
	}
	return findings, nil
}

// match returns the spelling of the access that breaks the rule, if one does.
func (r pathRule) match(e *sdk.Effects, a sdk.Access) string {
	if !a.Changes() && (!r.reads || a.Op == sdk.Stat || a.Purpose == sdk.ForSearch) || !r.pattern.Match(e, a) {
		return ""
	}
	if r.pattern.Match(e, sdk.Access{Op: a.Op, Recursive: a.Recursive, Path: a.Path}) {
		return a.Path
	}
	return a.Resolved
}

// subject names a command. Of a program whose subcommands the host does not know, the first operand is taken for one.
func subject(c sdk.Command) string {
	if len(c.Subcommands) == 0 && len(c.Operands) > 0 && len(c.Operands[0]) < 24 && strings.Trim(c.Operands[0], "abcdefghijklmnopqrstuvwxyz-:") == "" {
		return c.Program + " " + c.Operands[0]
	}
	return c.Name()
}
