package replay

import (
	"cmp"
	"slices"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Kind says which way a verdict moved.
type Kind string

// The ways.
const (
	NewlyStopped Kind = "newly_stopped"
	NewlyPassed  Kind = "newly_passed"
	// Regraded is a move between ask and deny.
	Regraded Kind = "regraded"
)

// Report says what enforcing a plugin or a config would change. Its size does not depend on the number of calls.
type Report struct {
	Plugin  string `json:"plugin"`
	Version string `json:"version"`
	Digest  string `json:"digest"`
	// Config is the name of a candidate that has a config.
	Config string `json:"config,omitempty"`
	// Calls counts the calls judged, and Objections those that the plugin, or else the config, would stop.
	Calls        int `json:"calls"`
	Objections   int `json:"objections"`
	NewlyStopped int `json:"newly_stopped"`
	NewlyPassed  int `json:"newly_passed"`
	Regraded     int `json:"regraded"`
	// Changes has the changed calls by rule, the commonest first.
	Changes []*Change `json:"changes"`
	// Inexact counts the calls whose verdict might have been another, had they been judged live.
	Inexact int `json:"inexact"`
	// Skipped counts what was not judged at all. Caveats gives the causes of both.
	Skipped int       `json:"skipped"`
	Caveats []*Caveat `json:"caveats"`

	examples   int
	firstFault error
}

// Change is the calls whose verdict one rule moves in one way.
type Change struct {
	Move
	Sample
}

// Move is a change of verdict, and the rule that has the stricter of the two.
type Move struct {
	Kind   Kind        `json:"kind"`
	From   sdk.Verdict `json:"from"`
	To     sdk.Verdict `json:"to"`
	Plugin string      `json:"plugin"`
	Rule   string      `json:"rule"`
}

// Caveat is the calls that were not judged exactly for one cause.
type Caveat struct {
	Cause string `json:"cause"`
	Sample
}

// Sample is a number of calls, and the first few.
type Sample struct {
	Count    int       `json:"count"`
	Examples []Example `json:"examples"`
}

// Example is one call.
type Example struct {
	// Where finds it again: "record 12", "line 7".
	Where  string `json:"where"`
	Call   string `json:"call,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// NewReport starts a report that lists so many calls for each rule and caveat.
func NewReport(plugin judge.PluginInfo, examples int) *Report {
	return &Report{Plugin: plugin.Name, Version: plugin.Version, Digest: plugin.Digest, Changes: []*Change{}, Caveats: []*Caveat{}, examples: examples}
}

// Changed counts the calls whose verdict would be another.
func (r *Report) Changed() int { return r.NewlyStopped + r.NewlyPassed + r.Regraded }

// Loosens reports whether any call would get a less strict verdict.
func (r *Report) Loosens() bool {
	return slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.From.Stricter(c.To) })
}

// NeedsConsent reports whether enforcing the plugin takes a yes. A script may tighten the rules unasked, but not loosen them.
func (r *Report) NeedsConsent(attended bool) bool {
	return r.Loosens() || (attended && r.Changed() > 0)
}

// Add counts a call that was judged.
func (r *Report) Add(outcome Outcome, example Example) {
	r.Calls++
	if outcome.Own.Verdict != sdk.Pass {
		r.Objections++
	}
	move, cause := Move{From: outcome.Before.Verdict, To: outcome.After.Verdict}, outcome.After
	switch {
	case move.From == move.To:
		return
	case move.From == sdk.Pass:
		move.Kind, r.NewlyStopped = NewlyStopped, r.NewlyStopped+1
	case move.To == sdk.Pass:
		move.Kind, r.NewlyPassed = NewlyPassed, r.NewlyPassed+1
	default:
		move.Kind, r.Regraded = Regraded, r.Regraded+1
	}
	if move.From.Stricter(move.To) {
		cause = outcome.Before
	}
	move.Plugin, move.Rule, example.Reason = cause.Plugin, cause.Rule, cause.Reason
	r.change(move).add(1, example, r.examples)
}

func (r *Report) change(move Move) *Change {
	isMove := func(c *Change) bool { return c.Move == move }
	if len(r.Changes) >= calls.MaxRules && !slices.ContainsFunc(r.Changes, isMove) {
		move.Plugin, move.Rule = "", calls.OtherRules
	}
	if !slices.ContainsFunc(r.Changes, isMove) {
		r.Changes = append(r.Changes, &Change{Move: move, Sample: Sample{Examples: []Example{}}})
	}
	return r.Changes[slices.IndexFunc(r.Changes, isMove)]
}

// Note counts calls that were not judged exactly, or not at all.
func (r *Report) Note(cause string, count int, example Example) {
	isCause := func(c *Caveat) bool { return c.Cause == cause }
	if !slices.ContainsFunc(r.Caveats, isCause) {
		r.Caveats = append(r.Caveats, &Caveat{Cause: cause, Sample: Sample{Examples: []Example{}}})
	}
	r.Caveats[slices.IndexFunc(r.Caveats, isCause)].add(count, example, r.examples)
}

func (s *Sample) add(count int, example Example, limit int) {
	if s.Count += count; len(s.Examples) < limit {
		s.Examples = append(s.Examples, example)
	}
}

// Sort puts the commonest changes first.
func (r *Report) Sort() {
	slices.SortStableFunc(r.Changes, func(a, b *Change) int { return cmp.Compare(b.Count, a.Count) })
}
