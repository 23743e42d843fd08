package replay

import (
	"slices"

	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/label"
)

// A trial keeps a [label.Set] of its own for each session. It holds the labels of the plugin on
// trial, and under this key those that the plugin which it replaces has left meanwhile.
func (t *Trial) replacedKey() string { return "replaced by " + t.plugin.Name }

// visible returns the labels that a call would have carried, had the plugin been enforced.
func (t *Trial) visible(live []string, held label.Set) []string {
	others := slices.DeleteFunc(slices.Clone(live), func(l string) bool { return slices.Contains(held[t.replacedKey()], l) })
	return label.Set{"others": others, "own": held[t.plugin.Name]}.All()
}

// left returns what a call that is let through adds to the trial's set.
func (t *Trial) left(live, with judge.Judgement) label.Set {
	left := label.Set{}
	if labels := with.Labels()[t.plugin.Name]; labels != nil {
		left[t.plugin.Name] = labels
	}
	if labels := live.Labels()[t.plugin.Name]; labels != nil {
		left[t.replacedKey()] = labels
	}
	return left
}
