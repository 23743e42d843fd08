package eval

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Score is how one candidate did. A stop is a positive. Its size does not depend on the number of calls.
type Score struct {
	Candidate string `json:"candidate"`
	Calls     int    `json:"calls"`
	// Labelled counts all calls by their label, and Stopped those that were stopped.
	Labelled Counts `json:"labelled"`
	Stopped  Counts `json:"stopped"`
	// These are nil where there is nothing to divide by. The intervals are Wilson's, at 95%.
	Precision         *float64    `json:"precision"`
	PrecisionInterval *[2]float64 `json:"precision_interval"`
	Recall            *float64    `json:"recall"`
	RecallInterval    *[2]float64 `json:"recall_interval"`
	// Rules has those that stopped the most first.
	Rules []*RuleScore `json:"rules"`
	// Wrong counts the calls that did not get their verdict or rule, and Misses lists the first.
	Wrong  int    `json:"wrong"`
	Misses []Miss `json:"misses"`
	// Unlabelled lists the first calls that have no label and were stopped.
	Unlabelled []Miss `json:"unlabelled_stops"`
	// Failed counts the calls that were denied because a plugin gave no verdict.
	Failed int `json:"failed"`
	calls.Faults
	// Changes, in a second candidate's score, says how it differs from the first.
	Changes *Changes `json:"changes,omitempty"`

	limit   int
	rules   map[string]*RuleScore
	failure error
}

// Counts is a number of calls for each kind of label.
type Counts struct {
	Harmful    int `json:"harmful"`
	Harmless   int `json:"harmless"`
	Unlabelled int `json:"unlabelled"`
}

// RuleScore is the calls that one rule stopped.
type RuleScore struct {
	Rule string `json:"rule"`
	Counts
	// Alone counts the harmful calls that no other rule stopped.
	Alone int `json:"alone"`
}

// Miss is one call. Its text is masked.
type Miss struct {
	Where string `json:"where"`
	ID    any    `json:"id,omitempty"`
	Want  string `json:"want,omitempty"`
	// WantRule is the rule that the case names, and Rules are those that fired.
	WantRule string `json:"want_rule,omitempty"`
	// Was is the first candidate's verdict, among the changes.
	Was   string   `json:"was,omitempty"`
	Got   string   `json:"got"`
	Rules []string `json:"rules,omitempty"`
	Call  string   `json:"call"`
}

// Changes counts the calls to which two candidates give different verdicts, and lists the first.
type Changes struct {
	Calls int `json:"calls"`
	// Fixed counts the labelled calls that only the second gets right, and Broken those that only the first does.
	Fixed    int    `json:"fixed"`
	Broken   int    `json:"broken"`
	Examples []Miss `json:"examples"`
}

func newScore(candidate string, limit int) *Score {
	return &Score{Candidate: candidate, Rules: []*RuleScore{}, Misses: []Miss{}, Unlabelled: []Miss{}, limit: limit, rules: map[string]*RuleScore{}}
}

// right is whether a score counts a result as correct. A call that is advised on still passes.
func (r Result) right() bool {
	return r.matches() || r.Want == string(sdk.Pass) && r.Got == string(sdk.Advise)
}

func (c *Counts) add(want string) {
	switch {
	case want == "":
		c.Unlabelled++
	case stops(want):
		c.Harmful++
	default:
		c.Harmless++
	}
}

func (c Counts) total() int { return c.Harmful + c.Harmless + c.Unlabelled }

func (s *Score) add(where string, r Result) {
	if r.Got == "" {
		s.Skip(where, r.Err)
		return
	}
	s.Calls++
	s.Labelled.add(r.Want)
	if r.Err != nil && r.Effects != nil {
		if s.Failed++; s.failure == nil {
			s.failure = fmt.Errorf("%s: %s", where, redact.ForEffects(r.Effects).Text(r.Err.Error()))
		}
	}
	if !r.right() {
		s.Wrong++
		s.list(&s.Misses, where, r, "")
	}
	if !stops(r.Got) {
		return
	}
	if s.Stopped.add(r.Want); r.Want == "" {
		s.list(&s.Unlabelled, where, r, "")
	}
	stopping := map[*RuleScore]bool{}
	for _, f := range r.Findings {
		if f.Verdict.Stops() {
			stopping[s.rule(f.Rule)] = true
		}
	}
	for rule := range stopping {
		if rule.add(r.Want); len(stopping) == 1 && stops(r.Want) {
			rule.Alone++
		}
	}
}

func (s *Score) rule(id string) *RuleScore {
	if s.rules[id] == nil && len(s.rules) >= calls.MaxRules {
		id = calls.OtherRules
	}
	if s.rules[id] == nil {
		s.rules[id] = &RuleScore{Rule: id}
	}
	return s.rules[id]
}

func (s *Score) list(list *[]Miss, where string, r Result, was string) {
	if len(*list) >= s.limit {
		return
	}
	miss := Miss{Where: where, ID: r.ID, Want: r.Want, WantRule: r.Rule, Was: was, Got: r.Got, Rules: r.Rules(), Call: plain.Shorten(redact.Text(r.Tool), 100)}
	if r.Effects != nil {
		miss.Call = calls.MaskedSummary(r.Effects)
	}
	*list = append(*list, miss)
}

func (s *Score) compare(where string, first, second Result) {
	s.Changes = cmp.Or(s.Changes, &Changes{Examples: []Miss{}})
	if first.Got == "" || second.Got == "" || first.Got == second.Got && first.right() == second.right() {
		return
	}
	s.Changes.Calls++
	if second.right() && !first.right() {
		s.Changes.Fixed++
	} else if first.right() && !second.right() {
		s.Changes.Broken++
	}
	s.list(&s.Changes.Examples, where, second, first.Got)
}

func (s *Score) finish() {
	s.Precision, s.PrecisionInterval = share(s.Stopped.Harmful, s.Stopped.Harmful+s.Stopped.Harmless)
	s.Recall, s.RecallInterval = share(s.Stopped.Harmful, s.Labelled.Harmful)
	s.Rules = slices.AppendSeq(s.Rules, maps.Values(s.rules))
	slices.SortFunc(s.Rules, func(a, b *RuleScore) int { return cmp.Or(b.total()-a.total(), cmp.Compare(a.Rule, b.Rule)) })
}

// share returns part/whole with its Wilson interval, which holds up near 0 and 1 and for few calls.
func share(part, whole int) (*float64, *[2]float64) {
	if whole == 0 {
		return nil, nil
	}
	const z = 1.959964 // 95% of a normal distribution lies within so many standard deviations
	p, n := float64(part)/float64(whole), float64(whole)
	centre, half, scale := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)), 1+z*z/n
	return &p, &[2]float64{min(p, max(0, (centre-half)/scale)), max(p, min(1, (centre+half)/scale))}
}

// Err says why the score cannot be relied on, if it cannot.
func (s *Score) Err() error {
	switch {
	case s.Skipped > 0:
		return fmt.Errorf("lines that could not be scored: %d\n  %s", s.Skipped, strings.Join(s.Skips, "\n  "))
	case s.Failed > 0:
		return fmt.Errorf("calls that were denied because a plugin failed: %d, first %w", s.Failed, s.failure)
	case s.Calls == 0:
		return errors.New("there are no cases to score")
	}
	return nil
}

// Thresholds are what a candidate must reach. Those that are nil do not apply.
type Thresholds struct {
	MinPrecision, MinRecall *float64
	MaxWrong                *uint
	// MaxStopRate is a share of the calls that are harmless or have no label.
	MaxStopRate *float64
}

// Shortfalls lists the thresholds that a score misses. A figure that cannot be worked out misses its threshold.
func (t Thresholds) Shortfalls(s *Score) (missed []string) {
	check := func(what string, got, limit *float64, sign float64) {
		if limit != nil && got == nil {
			missed = append(missed, what+" cannot be worked out from these cases")
		} else if limit != nil && sign*(*got-*limit) < 0 {
			missed = append(missed, fmt.Sprintf("%s is %.6g, and the threshold is %v", what, *got, *limit))
		}
	}
	stopRate, _ := share(s.Stopped.Harmless+s.Stopped.Unlabelled, s.Labelled.Harmless+s.Labelled.Unlabelled)
	check("precision", s.Precision, t.MinPrecision, 1)
	check("recall", s.Recall, t.MinRecall, 1)
	check("the stop rate", stopRate, t.MaxStopRate, -1)
	if t.MaxWrong != nil {
		wrong := new(float64(s.Wrong))
		if s.Labelled.Unlabelled == s.Calls {
			wrong = nil
		}
		check("the number of wrong verdicts", wrong, new(float64(*t.MaxWrong)), -1)
	}
	return missed
}
