package audit

import (
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Handling sorts calls by what the gate did with them. Each call has one.
type Handling string

// The ways of handling a call.
const (
	Passed Handling = "pass"
	// Observed calls passed only because the firewall's objections were not enforced.
	Observed Handling = "observed"
	// Asked calls were put to a person, whatever the answer was.
	Asked  Handling = "ask"
	Denied Handling = "deny"
)

// Handled is empty for a record that is no call's.
func (r *Record) Handled() Handling {
	switch d := r.Decision; {
	case d == nil:
		return ""
	case d.Verdict == sdk.Ask, r.Type == PermissionGranted, r.Type == PermissionTimeout,
		r.Type == PermissionDenied && (r.Actor != "" || d.Permission == "denied" || d.Permission == "cancelled"):
		return Asked
	case d.Verdict == sdk.Deny:
		return Denied
	case d.Observed:
		return Observed
	}
	return Passed
}

// Rules lists the rules that objected to a call, the deciding one first.
func (r *Record) Rules() (rules []string) {
	if r.Decision == nil {
		return nil
	}
	add := func(rule string) {
		if rule != "" && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	add(r.Decision.Rule)
	for _, finding := range r.Decision.Findings {
		add(finding.Rule)
	}
	return rules
}
