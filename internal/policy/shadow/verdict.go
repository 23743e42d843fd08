package shadow

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/replay"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Judged is the type of the record of one shadow plugin's verdict on one call.
const Judged audit.Type = "shadow_verdict"

// Verdict is what a [Judged] record holds.
type Verdict struct {
	Digest, Call string
	replay.Outcome
	// Missed, if not zero, counts calls that the plugin did not get to see. There is then no outcome.
	Missed int
}

// findings pairs each finding with the prefix of its keys among a record's details.
func (v *Verdict) findings() map[string]*audit.Finding {
	return map[string]*audit.Finding{"": &v.Own, "live_": &v.Before, "would_": &v.After}
}

func (v Verdict) event(plugin string, of queued) audit.Event {
	event := audit.Event{
		Type: Judged, Session: of.session, Tool: of.call.Tool,
		Message: fmt.Sprintf("%s would %s: %s", plugin, v.Own.Verdict, v.Call), Details: map[string]string{},
	}
	secrets := redact.ForEffects(of.live.Effects) // A reason can quote the call, and this record has no effects to mask it by.
	for prefix, finding := range v.findings() {
		event.Details[prefix+"verdict"], event.Details[prefix+"plugin"] = string(finding.Verdict), finding.Plugin
		event.Details[prefix+"rule"], event.Details[prefix+"reason"] = finding.Rule, secrets.Text(finding.Reason)
	}
	event.Details["plugin"], event.Details["digest"], event.Details["call"] = plugin, v.Digest, v.Call
	if v.Missed > 0 {
		event.Message, event.Details["missed"] = fmt.Sprintf("%s missed calls: %d", plugin, v.Missed), strconv.Itoa(v.Missed)
	}
	maps.DeleteFunc(event.Details, func(_, value string) bool { return value == "" })
	return event
}

// ReadVerdict decodes a [Judged] record.
func ReadVerdict(event audit.Event) Verdict {
	details := event.Details
	v := Verdict{Digest: details["digest"], Call: details["call"]}
	v.Missed, _ = strconv.Atoi(details["missed"])
	for prefix, finding := range v.findings() {
		finding.Verdict, finding.Plugin = sdk.Verdict(details[prefix+"verdict"]), details[prefix+"plugin"]
		finding.Rule, finding.Reason = details[prefix+"rule"], details[prefix+"reason"]
	}
	return v
}

const causeMissed = "the shadow plugin was behind, or resting after a failure, or its labels could not be kept"

// Reports sums up the recorded shadow verdicts of each of plugins that runs in shadow.
func Reports(plugins []judge.PluginInfo, records iter.Seq2[audit.Record, error], examples int) ([]*replay.Report, error) {
	reports := []*replay.Report{}
	for _, plugin := range plugins {
		if plugin.State == "shadow" {
			reports = append(reports, replay.NewReport(plugin, examples))
		}
	}
	for record, err := range records {
		if err != nil {
			return nil, err
		}
		verdict := ReadVerdict(record.Event)
		at := slices.IndexFunc(reports, func(r *replay.Report) bool { return r.Digest == verdict.Digest })
		if at < 0 || record.Type != Judged {
			continue
		}
		report, example := reports[at], replay.Example{Where: replay.WhereIs(&record), Call: verdict.Call}
		if verdict.Missed > 0 {
			report.Skipped += verdict.Missed
			report.Note(causeMissed, verdict.Missed, example)
		} else {
			report.Add(verdict.Outcome, example)
		}
	}
	for _, report := range reports {
		report.Sort()
	}
	return reports, nil
}
