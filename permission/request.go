package permission

import (
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Request is a call that the firewall and the guardian did not deny.
type Request struct {
	Call    sdk.Call
	Effects *sdk.Effects
	// Session scopes remembered answers. Without one, nothing is remembered.
	Session string
	Mode    Mode
	// Channel says which chat user the agent is working for, if any.
	Channel *Channel
	// Asks are earlier layers' findings. Each needs a person's yes for this very call, whatever
	// the mode and whatever was answered before.
	Asks []sdk.Finding
	// Opinion is what the guardian made of the call.
	Opinion string
	// CanAsk says that the caller has a prompt of its own. It counts only without a Channel.
	CanAsk bool
	// Safe marks as safe a tool that [Safe] does not know. Plan mode allows such a tool too.
	Safe bool
}

// Channel names a person in a chat.
type Channel struct {
	// ID names the connection to a chat service, such as "telegram". It holds no colon.
	ID string `json:"id"`
	// Chat is the service's ID of the conversation.
	Chat string `json:"chat"`
	// Sender is the service's ID of the person: never a display name, which anybody can take.
	Sender string `json:"sender"`
}

// User returns the sender's ID in [Roles].
func (c Channel) User() string { return c.ID + ":" + c.Sender }

// Pending is a request that waits for a person. Its maps, slices and pointers are shared: read only.
type Pending struct {
	// ID is random, so it cannot be guessed and an answer from before a restart fits nothing.
	ID string `json:"id"`
	sdk.Call
	Effects *sdk.Effects `json:"effects,omitempty"`
	Session string       `json:"session,omitempty"`
	// Channel is the chat where the request can be answered. A routed request has no Sender.
	Channel *Channel      `json:"channel,omitempty"`
	Asks    []sdk.Finding `json:"asks,omitempty"`
	Opinion string        `json:"opinion,omitempty"`
	// Prompt is all of the above in plain text, with hidden characters spelled out. Show it whole.
	Prompt string `json:"prompt"`
	// Rememberable says whether [AllowSession] and [Always] would do more than [Allow].
	Rememberable bool      `json:"rememberable"`
	Created      time.Time `json:"created"`
	Deadline     time.Time `json:"deadline"`
}

// Behavior is a person's choice.
type Behavior string

// The choices.
const (
	// Allow approves this one call.
	Allow Behavior = "allow"
	// Deny refuses this one call.
	Deny Behavior = "deny"
	// AllowSession also approves the same tool until the session ends. For a member, who
	// confirms every tool, it acts as Always.
	AllowSession Behavior = "allowSession"
	// Always also approves the very same call, with the same effects, until the session ends.
	Always Behavior = "always"
)

// Answer settles a pending request.
type Answer struct {
	Behavior Behavior `json:"behavior"`
	// By says who answered.
	By string `json:"by,omitempty"`
	// Message is passed to the agent with a denial.
	Message string `json:"message,omitempty"`
}

// Outcome says how a request was settled.
type Outcome string

// The outcomes. The first three pass, Delegated asks and the rest deny.
const (
	// AutoAllowed means that the mode needs no confirmation.
	AutoAllowed Outcome = "auto_allowed"
	// Granted means that a person said yes.
	Granted Outcome = "granted"
	// Remembered means that an AllowSession or Always for another request covers the call.
	Remembered Outcome = "remembered"
	// Delegated means that the caller must ask its own user.
	Delegated Outcome = "delegated"
	// Denied means that a person said no.
	Denied Outcome = "denied"
	// TimedOut means that nobody answered in time.
	TimedOut Outcome = "timed_out"
	// BlockedByMode means that the mode forbids the tool.
	BlockedByMode Outcome = "blocked_by_mode"
	// BlockedByRole means that the chat user may use no tools.
	BlockedByRole Outcome = "blocked_by_role"
	// Unavailable means that nobody could be asked: no approver, too many pending, or a failed send.
	Unavailable Outcome = "unavailable"
	// Cancelled means that the caller left, its session ended or the manager closed.
	Cancelled Outcome = "cancelled"
)

// Result is the decision on a request. Its zero value denies.
type Result struct {
	Verdict sdk.Verdict `json:"verdict"`
	Outcome Outcome     `json:"outcome"`
	Reason  string      `json:"reason,omitempty"`
	// By is who answered, now or when the answer was remembered.
	By string `json:"by,omitempty"`
	// Behavior is the answer as it took effect: Allow, where it could not be remembered.
	Behavior Behavior `json:"behavior,omitempty"`
}

func denial(outcome Outcome, reason string) Result {
	return Result{Verdict: sdk.Deny, Outcome: outcome, Reason: reason}
}
