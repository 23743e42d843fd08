package guardian

import (
	"cmp"
	"slices"
)

// Mode says which calls are reviewed, which are blocked, and what happens when the model fails.
type Mode string

// The modes.
const (
	// Off reviews nothing. It is the default.
	Off Mode = "off"
	// Monitor reviews sensitive tools and never blocks.
	Monitor Mode = "monitor"
	// Guard reviews sensitive tools, blocks high and critical risk, and fails open.
	Guard Mode = "guard"
	// Strict reviews every tool, blocks medium risk and above, and fails closed.
	Strict Mode = "strict"
)

func (m Mode) valid() bool { return slices.Contains([]Mode{Off, Monitor, Guard, Strict}, m) }

// Threshold is the lowest risk that the mode objects to. Monitor flags what Guard would block.
func (m Mode) Threshold() RiskLevel {
	if m == Strict {
		return Medium
	}
	return High
}

// RiskLevel grades a call or a message. It is empty when nothing graded it.
type RiskLevel string

// The risk levels, from lowest to highest.
const (
	None     RiskLevel = "none"
	Low      RiskLevel = "low"
	Medium   RiskLevel = "medium"
	High     RiskLevel = "high"
	Critical RiskLevel = "critical"
)

// compare orders levels as [cmp.Compare] does. Anything that is not a level comes before None.
func (r RiskLevel) compare(other RiskLevel) int {
	levels := []RiskLevel{None, Low, Medium, High, Critical}
	return cmp.Compare(slices.Index(levels, r), slices.Index(levels, other))
}

// AtLeast reports whether r is other or higher.
func (r RiskLevel) AtLeast(other RiskLevel) bool { return r.compare(other) >= 0 }

// assessment is the model's answer.
type assessment struct {
	Level  RiskLevel `json:"riskLevel"`
	Reason string    `json:"reason"`
	// refused says that the model or its server would not review the text: see [refusal].
	refused bool
}

// worst returns the first of the assessments that have the highest level. It needs at least one.
func worst(assessments ...assessment) assessment {
	return slices.MaxFunc(assessments, func(a, b assessment) int { return a.Level.compare(b.Level) })
}
