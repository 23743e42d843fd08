package trace

import (
	"cmp"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Verdicts is what one plugin says of the prediction, and of what really happened.
type Verdicts struct {
	Plugin          string
	Predicted, Real sdk.Verdict
	// Findings are those on what really happened, and Foreseen those of rules that only the prediction broke.
	Findings, Foreseen []sdk.Finding
}

// Verdicts returns each plugin's, as if the firewall enforced them. A call that could not be judged counts against all.
func (r *Report) Verdicts() (all []Verdicts) {
	var plugins []string
	for _, judged := range append([]Judged{r.Predicted}, r.Real...) {
		for _, answer := range judged.Answers {
			plugins = append(plugins, answer.Plugin)
		}
	}
	for _, plugin := range slices.Compact(slices.Sorted(slices.Values(plugins))) {
		v := Verdicts{Plugin: plugin}
		v.Predicted, v.Foreseen = strictest(plugin, r.Predicted)
		v.Real, v.Findings = strictest(plugin, r.Real...)
		v.Foreseen = slices.DeleteFunc(v.Foreseen, func(f sdk.Finding) bool {
			return slices.ContainsFunc(v.Findings, func(real sdk.Finding) bool { return real.Rule == f.Rule })
		})
		all = append(all, v)
	}
	return all
}

func strictest(plugin string, calls ...Judged) (verdict sdk.Verdict, findings []sdk.Finding) {
	verdict = sdk.Pass
	for _, call := range calls {
		for _, f := range call.Findings {
			if cmp.Or(f.Plugin, plugin) != plugin || slices.Contains(findings, f.Finding) {
				continue
			}
			if findings = append(findings, f.Finding); f.Verdict.Stricter(verdict) {
				verdict = f.Verdict
			}
		}
	}
	return verdict, findings
}

// Masker hides the credentials in a report's commands.
func (r *Report) Masker() *redact.Masker {
	var all sdk.Effects
	for _, judged := range append([]Judged{r.Predicted}, r.Real...) {
		if e := judged.Effects; e != nil {
			all.Commands, all.Secrets = append(all.Commands, e.Commands...), append(all.Secrets, e.Secrets...)
		}
	}
	return redact.ForEffects(&all)
}

// Records returns the predicted call and then the real ones, as masked lines of JSON that replay and eval read.
func (r *Report) Records(home string) (lines []string) {
	type record struct {
		sdk.Call
		Home     string          `json:"home"`
		Observed *sdk.Observed   `json:"observed,omitzero"`
		Verdict  sdk.Verdict     `json:"verdict"`
		Findings []audit.Finding `json:"findings"`
		// These are on the first record only.
		Status   *int  `json:"status,omitzero"`
		Compared []Row `json:"compared,omitzero"`
	}
	masker := r.Masker()
	for i, judged := range append([]Judged{r.Predicted}, r.Real...) {
		line := record{Call: judged.Call, Home: home, Observed: judged.Call.Observed, Verdict: judged.Verdict, Findings: judged.Findings}
		if i == 0 {
			line.Status = &r.Status
			line.Compared, _ = r.Rows()
		}
		lines = append(lines, masker.JSON(redact.Encode(line)))
	}
	return lines
}
