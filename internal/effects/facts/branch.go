package facts

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// This file adds the branches that the git package cannot know of, because they depend on the shell or on git's helpers.

var (
	switchesBranch = sdk.MustCommandMatcher(sdk.CommandRule{Match: []string{"git {switch,checkout}"}})
	pushesAnyhow   = sdk.MustCommandMatcher(sdk.CommandRule{Match: []string{"git {send-pack,http-push} !--dry-run"}})
	pushesSubtree  = sdk.MustCommandMatcher(sdk.CommandRule{Match: []string{"git subtree push"}})
)

func matches(m *sdk.CommandMatcher, c sdk.Command) bool { return len(m.AppendHits(nil, &c)) > 0 }

func noteBranches(e *command.Evaluator, s command.Subject, found git.Facts) {
	c, store := s.Command, s.Command.Remote+found.Top+"/.git/HEAD"
	// These are the branches left by switches that may not happen. A command within a condition is taken to share the switch's.
	left := e.Choices[store].Values
	if !s.Call.Conditional {
		s.Fact(sdk.FactGitBranch, left...)
	}
	switch {
	case matches(switchesBranch, c) && found.Branch != "":
		if s.Call.Conditional {
			choose(e, store, found.Branch, left, true)
		} else {
			delete(e.Choices, store)
		}
	case matches(pushesAnyhow, c):
		s.Fact(sdk.FactGitPushes, sdk.Undetermined)
	case matches(pushesSubtree, c):
		ref := c.Argv[len(c.Argv)-1]
		if strings.HasPrefix(ref, "-") || len(c.Flags) > 0 && strings.HasSuffix(c.Flags[len(c.Flags)-1], "="+ref) {
			ref = sdk.Undetermined
		}
		noteTarget(s, sdk.FactGitPushes, []string{strings.TrimPrefix(ref[strings.LastIndexByte(ref, ':')+1:], "refs/heads/")})
	case found.Remote != nil && !s.Call.Conditional && !slices.ContainsFunc(c.Operands, func(word string) bool { return strings.HasSuffix(word, found.Branch) }):
		if slices.ContainsFunc(found.Remote.Updates, func(u git.Update) bool { return u.Branch == found.Branch }) {
			s.Fact(sdk.FactGitPushes, left...)
		}
	}
}
