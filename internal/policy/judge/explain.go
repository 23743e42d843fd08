package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/exception"
	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Explanation says why a call is judged as it is.
type Explanation struct {
	// Effects is what the plugins saw, and Words is the same in plain words.
	Effects *sdk.Effects `json:"effects,omitempty"`
	Words   []string     `json:"words"`
	// Answers holds each finding as its plugin gave it, or a pass for a plugin with none.
	Answers []NotedFinding `json:"answers"`
	// Labels are those that the call leaves on its session if it is let through.
	Labels []string `json:"labels,omitempty"`
	// Config is the narrowest TOML that would let the call pass. Note qualifies it, or says why there is none.
	Config string `json:"config,omitempty"`
	Note   string `json:"note,omitempty"`
}

// NotedFinding is one finding of a plugin, with a note on what the config made of it.
type NotedFinding struct {
	audit.Finding
	Note string `json:"note,omitempty"`
}

// Explain lays out a judgement.
func (j *Judgement) Explain() Explanation {
	e := Explanation{Effects: j.Effects, Labels: j.Labels().All()}
	if j.Verdict.Stops() {
		fix := exception.Live(j.Effects).Fix(j.Findings, cmp.Or(j.config, &config.Config{}))
		e.Config, e.Note = fix.TOML, cmp.Or(fix.None, fix.Note)
	}
	if j.Effects != nil {
		e.Words = describe.Effects(j.Effects)
	}
	for _, answer := range j.Answers {
		findings := answer.Findings
		if answer.Err != nil {
			findings = []sdk.Finding{failure(answer.Plugin, answer.Err)}
		} else if len(findings) == 0 {
			findings = []sdk.Finding{{Verdict: sdk.Pass}}
		}
		for _, finding := range findings {
			e.Answers = append(e.Answers, NotedFinding{audit.Finding{Plugin: answer.Plugin, Finding: finding}, j.regrading(finding)})
		}
	}
	for _, l := range j.Lifted {
		finding := audit.Finding{Plugin: l.Plugin, Finding: sdk.Finding{Verdict: sdk.Pass, Rule: l.Rule, Reason: l.Reason}}
		e.Answers = append(e.Answers, NotedFinding{finding, "(lifted by exception " + l.Exception + ")"})
	}
	return e
}

func (j *Judgement) regrading(said sdk.Finding) string {
	i := slices.IndexFunc(j.Findings, func(f audit.Finding) bool { return f.Rule == said.Rule })
	switch {
	case said.Verdict == sdk.Pass:
		return ""
	case i < 0:
		return "(off in config)"
	case j.Findings[i].Verdict != said.Verdict:
		return fmt.Sprintf("(%s in config)", j.Findings[i].Verdict)
	}
	return ""
}
