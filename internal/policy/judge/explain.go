package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/elfhost/elfhost/audit"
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
	// Config is the TOML that would let the call pass, if any would.
	Config string `json:"config,omitempty"`
}

// NotedFinding is one finding of a plugin, with a note on what the config made of it.
type NotedFinding struct {
	audit.Finding
	Note string `json:"note,omitempty"`
}

// Explain lays out a judgement.
func (j *Judgement) Explain() Explanation {
	e := Explanation{Effects: j.Effects, Config: j.allowingConfig()}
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

// allowingConfig switches off every rule that objects. Where all objections are the built-in
// rules' and about paths, it also offers the narrower way of excepting those paths.
func (j *Judgement) allowingConfig() string {
	if j.Verdict == sdk.Pass {
		return ""
	}
	grades, exceptable := map[string]string{}, true
	literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]")
	var paths []string
	for _, finding := range j.Findings {
		if finding.Rule == RuleBadCall || finding.Rule == RulePluginFailed {
			return ""
		}
		if !finding.Verdict.Stops() {
			continue
		}
		grades[finding.Rule] = "off"
		exceptable = exceptable && finding.Plugin == FirewallRules && finding.Path != "" && !strings.HasPrefix(finding.Rule, gateRules)
		paths = append(paths, literal.Replace(finding.Path))
	}
	text := section("rules", grades)
	if slices.ContainsFunc(j.Findings, func(f audit.Finding) bool { return j.config.Governs(f.Plugin) }) {
		text = "# in the settings of the fleet's release, since config.toml cannot loosen that:\n" + text
	}
	if exceptable {
		except := section("firewall", map[string][]string{"except": slices.Compact(slices.Sorted(slices.Values(paths)))})
		text += "# or, for these paths alone:\n# " + strings.ReplaceAll(strings.TrimSpace(except), "\n", "\n# ") + "\n"
	}
	return text
}

func section(name string, values any) string {
	text, _ := toml.Marshal(map[string]any{name: values}) // Maps of strings always encode.
	return string(text)
}
