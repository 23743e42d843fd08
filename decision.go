package elfhost

import (
	"cmp"
	"strings"

	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Call is a tool call: the tool, its input and where it runs.
type Call = sdk.Call

// Request is a call and who is making it.
type Request struct {
	Call
	// Session scopes what is remembered: plugins' labels, "allow for session", "always" and the guardian's cache.
	Session string `json:"session,omitempty"`
	// Mode is the permission mode. It can tighten a mode set in config, never loosen it.
	Mode permission.Mode `json:"mode,omitempty"`
	// Channel is the chat that the call came from. Its sender's role applies, and the chat confirms.
	Channel *permission.Channel `json:"channel,omitempty"`
	// CanAsk says that the caller will ask a person itself if the verdict is ask.
	CanAsk bool `json:"can_ask,omitempty"`
	// Agent, User and ID only go in the audit log. They name the calling program, whom it runs for
	// (by default, this process's user), and this one call, for a later [audit.CallRan] event.
	Agent string `json:"agent,omitempty"`
	User  string `json:"-"`
	ID    string `json:"-"`
	// Safe vouches that a tool which elfhost does not know changes nothing. The firewall still applies.
	Safe bool `json:"-"`
}

// Layer names a part of the gate.
type Layer string

// The layers, in order.
const (
	LayerFirewall   Layer = "firewall"
	LayerGuardian   Layer = "guardian"
	LayerPermission Layer = "permission"
)

// Decision is the answer to a [Request]. Its zero value denies.
type Decision struct {
	// Verdict is Ask only if the request said CanAsk. It is never Advise: such a call has Pass, and Advice.
	Verdict sdk.Verdict `json:"verdict"`
	// Layer is the one that settled the call.
	Layer Layer `json:"layer,omitempty"`
	// Plugin and Rule name what objected or advised, even if a person then allowed the call.
	Plugin string `json:"plugin,omitempty"`
	Rule   string `json:"rule,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Hint tells the agent what to do instead.
	Hint string `json:"hint,omitempty"`
	// Advice is text for the agent from the rules that advise, one line each. A denial has none.
	Advice string `json:"advice,omitempty"`
	// ApprovedBy is who allowed the call, now or earlier in the session, if a person did.
	ApprovedBy string `json:"approved_by,omitempty"`
}

// Allowed reports whether the call may run.
func (d Decision) Allowed() bool { return d.Verdict == sdk.Pass }

// String words the decision for the agent that made the call.
func (d Decision) String() string {
	text := strings.TrimSpace("elfhost "+string(d.Layer)) + ", " + string(cmp.Or(d.Verdict, sdk.Deny))
	if d.Rule != "" {
		text += " (" + d.Rule + ")"
	}
	if d.Reason != "" {
		text += ": " + strings.TrimSuffix(d.Reason, ".")
	}
	return strings.TrimSpace(text + ". " + d.Hint)
}

func clauses(parts ...string) (text string) {
	for _, part := range parts {
		if text != "" && part != "" {
			text = strings.TrimSuffix(text, ".") + "; "
		}
		text += part
	}
	return text
}
