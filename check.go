package elfhost

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/daemon/state/osuser"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxNameBytes bounds the names that a caller chooses, since they are remembered, shown and audited.
const maxNameBytes = 1 << 10

func checkNames(tool, session string, channel *permission.Channel) error {
	var what string
	switch {
	case len(tool) > maxNameBytes:
		what = "the tool's name is"
	case len(session) > maxNameBytes:
		what = "the session's name is"
	case channel != nil && len(channel.ID)+len(channel.Chat)+len(channel.Sender) > maxNameBytes:
		what = "the channel's id, chat and sender together are"
	default:
		return nil
	}
	return fmt.Errorf("%s longer than %d bytes", what, maxNameBytes)
}

// check is one call on its way through the layers, with what each has said so far.
type check struct {
	Request
	firewall judge.Judgement
	review   guardian.Review
	permit   permission.Result
	// kept is the copies of what the call destroys. notKept says why there are none, and noUndo asks about that.
	kept    *audit.Undo
	notKept error
	noUndo  sdk.Finding
}

func (c *check) byFirewall() Decision {
	f := c.firewall.Foremost()
	return Decision{Verdict: f.Verdict, Layer: LayerFirewall, Plugin: f.Plugin, Rule: f.Rule, Reason: f.Reason, Hint: f.Hint}
}

func (c *check) byGuardian() Decision {
	verdict := sdk.Deny
	if c.review.Verdict == sdk.Ask {
		verdict = sdk.Ask
	}
	return Decision{Verdict: verdict, Layer: LayerGuardian, Rule: c.review.Rule, Reason: c.review.Reason}
}

// byPermission words the last layer's result, keeping the objection that led to the question.
func (c *check) byPermission() Decision {
	var d Decision
	switch {
	case c.firewall.Verdict == sdk.Ask:
		d = c.byFirewall()
	case c.review.Verdict == sdk.Ask:
		d = c.byGuardian()
	case c.noUndo.Verdict == sdk.Ask:
		d = Decision{Verdict: sdk.Ask, Layer: LayerPermission, Rule: c.noUndo.Rule, Reason: c.noUndo.Reason, Hint: c.noUndo.Hint}
	case c.permit.Verdict == sdk.Pass:
		d = c.byFirewall() // names the rule that advises, if one does
	}
	if !c.permit.Verdict.Stricter(sdk.Ask) {
		d.Advice = c.firewall.Advice()
	}
	if c.permit.Verdict == sdk.Ask && d.Verdict == sdk.Ask {
		d.Reason = c.allAsks()
		return d
	}
	d.Verdict, d.Layer, d.Reason = c.permit.Verdict, LayerPermission, clauses(d.Reason, c.permit.Reason)
	if d.Allowed() {
		d.Hint, d.ApprovedBy = "", c.permit.By
	}
	return d
}

// asks lists what needs a person's yes for this very call.
func (c *check) asks() []sdk.Finding {
	asks := c.firewall.Asks()
	if c.review.Verdict == sdk.Ask {
		asks = append(asks, sdk.Finding{Verdict: sdk.Ask, Rule: c.review.Rule, Reason: c.review.Reason})
	}
	if c.noUndo.Verdict == sdk.Ask {
		asks = append(asks, c.noUndo)
	}
	return asks
}

// allAsks gives each rule's reason, since a caller's own prompt gets one yes for them all.
func (c *check) allAsks() string {
	var reasons []string
	seen := map[string]bool{}
	for _, ask := range c.asks() {
		if !seen[ask.Rule] {
			seen[ask.Rule], reasons = true, append(reasons, ask.Reason)
		}
	}
	return clauses(reasons...)
}

// opinion is the guardian's view, for the person who decides.
func (c *check) opinion() string {
	switch {
	case !c.review.Reviewed:
		return ""
	case c.review.RiskLevel == "":
		return c.review.Reason
	}
	return fmt.Sprintf("%s risk: %s", c.review.RiskLevel, c.review.Reason)
}

// event is the call's one audit record.
func (c *check) event(d Decision) audit.Event {
	event := audit.Event{
		Type: c.eventType(d), Severity: audit.Info, Session: c.Session, Tool: c.Tool, Actor: c.permit.By,
		Agent: plain.Shorten(c.Agent, maxNameBytes), User: cmp.Or(c.User, osuser.Name()), Call: c.ID,
		Effects: c.firewall.Effects, Undo: c.kept,
		Decision: &audit.Decision{
			Verdict: d.Verdict, Layer: string(d.Layer), Plugin: d.Plugin, Rule: d.Rule, Reason: d.Reason,
			Firewall: judge.Strictest(c.firewall.Findings).Verdict, Findings: c.firewall.Findings, Observed: c.firewall.Observed,
			Plugins: c.firewall.Digests, Watch: c.firewall.Watch, Lifted: c.firewall.Lifted, Permission: string(c.permit.Outcome),
		},
	}
	if event.Effects != nil {
		event.Project = event.Effects.Workspace
	}
	if d.Verdict == sdk.Deny || c.firewall.Observed {
		event.Severity = audit.Warn
	}
	if c.firewall.Alarming() {
		event.Severity = audit.Critical
	}
	if c.Channel != nil {
		event.Details = map[string]string{"sender": c.Channel.User(), "chat": c.Channel.Chat}
	}
	if c.notKept != nil {
		details := map[string]string{"not_kept": c.notKept.Error()}
		maps.Copy(details, event.Details)
		event.Details = details
	}
	return event
}

func (c *check) eventType(d Decision) audit.Type {
	switch {
	case c.firewall.Verdict == sdk.Deny && c.firewall.AboutCommand():
		return audit.CommandBlocked
	case c.firewall.Verdict == sdk.Deny:
		return audit.FirewallBlock
	case c.permit.Outcome == permission.Granted, c.permit.Outcome == permission.Remembered:
		return audit.PermissionGranted
	case c.permit.Outcome == permission.TimedOut:
		return audit.PermissionTimeout
	case d.Layer == LayerPermission && d.Verdict == sdk.Deny:
		return audit.PermissionDenied
	}
	return audit.CallDecided
}
