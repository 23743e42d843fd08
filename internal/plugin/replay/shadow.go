package replay

import (
	"iter"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy"
)

const causeMissed = "the shadow plugin was behind, or resting after a failure"

// Shadows sums up the recorded shadow verdicts of each of plugins that runs in shadow.
func Shadows(plugins []policy.PluginInfo, records iter.Seq2[audit.Record, error], examples int) ([]*Report, error) {
	reports := []*Report{}
	for _, plugin := range plugins {
		if plugin.State == "shadow" {
			reports = append(reports, newReport(plugin.Name, plugin.Version, plugin.Digest, examples))
		}
	}
	for record, err := range records {
		if err != nil {
			return nil, err
		}
		verdict := policy.ReadShadowVerdict(record.Event)
		at := slices.IndexFunc(reports, func(r *Report) bool { return r.Digest == verdict.Digest })
		if at < 0 || record.Type != policy.ShadowJudged {
			continue
		}
		report, example := reports[at], Example{Where: whereIs(&record), Call: verdict.Call}
		if verdict.Missed > 0 {
			report.Skipped += verdict.Missed
			report.note(causeMissed, verdict.Missed, example)
		} else {
			report.add(verdict.Outcome, example)
		}
	}
	for _, report := range reports {
		report.sort()
	}
	return reports, nil
}
