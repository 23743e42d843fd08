package judge

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxAdviceLength bounds one rule's line, which goes into the agent's context.
const maxAdviceLength = 2000

// Advising returns the first finding of each rule that advises. A denied call gets no advice.
func (j *Judgement) Advising() (findings []audit.Finding) {
	for _, f := range j.Findings {
		if f.Verdict == sdk.Advise && j.Verdict != sdk.Deny && !slices.ContainsFunc(findings, func(seen audit.Finding) bool { return seen.Rule == f.Rule }) {
			findings = append(findings, f)
		}
	}
	return findings
}

// Foremost returns the finding that stops the call, or else the first that advises, or else a pass.
func (j *Judgement) Foremost() audit.Finding {
	if advising := j.Advising(); j.Verdict == sdk.Pass && len(advising) > 0 {
		return advising[0]
	}
	return j.Finding
}

// Advice words those findings for the agent, one line each.
func (j *Judgement) Advice() string {
	var lines []string
	for _, f := range j.Advising() {
		line := "elfhost advises (" + f.Rule + "): " + strings.TrimSuffix(f.Reason, ".") + ". " + f.Hint
		lines = append(lines, plain.Shorten(plain.Line(strings.TrimSpace(line)), maxAdviceLength))
	}
	return strings.Join(lines, "\n")
}
