package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ShadowJudged is the type of the record of one shadow plugin's verdict on one call.
const ShadowJudged audit.Type = "shadow_verdict"

// summaryLength keeps a call's summary to about a line.
const summaryLength = 160

// ShadowVerdict is what a [ShadowJudged] record holds.
type ShadowVerdict struct {
	Digest, Call string
	Outcome
	// Missed, if not zero, counts calls that the plugin did not get to see. There is then no outcome.
	Missed int
}

// findings pairs each finding with the prefix of its keys among a record's details.
func (v *ShadowVerdict) findings() map[string]*audit.Finding {
	return map[string]*audit.Finding{"": &v.Own, "live_": &v.Before, "would_": &v.After}
}

func (v ShadowVerdict) event(plugin string, of shadowCall) audit.Event {
	event := audit.Event{
		Type: ShadowJudged, Session: of.session, Tool: of.call.Tool,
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

// ReadShadowVerdict decodes a [ShadowJudged] record.
func ReadShadowVerdict(event audit.Event) ShadowVerdict {
	details := event.Details
	v := ShadowVerdict{Digest: details["digest"], Call: details["call"]}
	v.Missed, _ = strconv.Atoi(details["missed"])
	for prefix, finding := range v.findings() {
		finding.Verdict, finding.Plugin = sdk.Verdict(details[prefix+"verdict"]), details[prefix+"plugin"]
		finding.Rule, finding.Reason = details[prefix+"rule"], details[prefix+"reason"]
	}
	return v
}

// Summary names a call in a line. It masks before it cuts, since half a credential is not recognised.
func Summary(effects *sdk.Effects) string {
	call := sdk.Call{Tool: effects.Tool}
	_ = json.Unmarshal(effects.Args, &call.Input)
	return plain.Shorten(redact.ForEffects(effects).Text(calls.Summary(call)), summaryLength)
}
