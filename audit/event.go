package audit

import "github.com/elfhost/elfhost/plugins/sdk"

// Type says what happened. Any other name may be used as a custom type.
type Type string

// The security events.
const (
	FirewallBlock     Type = "firewall_block"
	CommandBlocked    Type = "command_blocked"
	GuardianReview    Type = "guardian_review"
	PermissionGranted Type = "permission_granted"
	PermissionDenied  Type = "permission_denied"
	PermissionTimeout Type = "permission_timeout"
	RateLimited       Type = "rate_limited"
	PromptReview      Type = "prompt_review"
	InjectionDetected Type = "injection_detected"
	UserCreated       Type = "user_created"
	RoleChanged       Type = "role_changed"
	UserDeleted       Type = "user_deleted"
)

// CallDecided is the type of a call's record when no security event describes the outcome,
// as for most calls that pass.
const CallDecided Type = "decision"

// CallRan is the type of an agent's later report that it ran the call with the same Call.
const CallRan Type = "call_ran"

// HookDenied is the type of a call that an agent's hook denied by itself, for want of a verdict.
const HookDenied Type = "hook_denied"

// Changes to the rules in force.
const (
	PluginLoaded     Type = "plugin_loaded"
	PluginRemoved    Type = "plugin_removed"
	PluginRejected   Type = "plugin_rejected"
	ConfigLoaded     Type = "config_loaded"
	ConfigRejected   Type = "config_rejected"
	ExceptionAdded   Type = "exception_added"
	ExceptionRevoked Type = "exception_revoked"
)

// What a person did with kept copies.
const (
	UndoRestored  Type = "undo_restored"
	UndoForgotten Type = "undo_forgotten"
)

// The records that a [Log] writes about itself.
const (
	// Gap stands where events were lost.
	Gap Type = "gap"
	// Pruned says that retention removed the oldest records.
	Pruned Type = "pruned"
)

// Severity says how much attention an event deserves.
type Severity string

// The severities. An event without one is recorded as Info.
const (
	Info     Severity = "info"
	Warn     Severity = "warn"
	Critical Severity = "critical"
)

// Event is something to record. Exactly one event a call carries Effects and Decision.
type Event struct {
	Type     Type     `json:"type"`
	Severity Severity `json:"severity"`
	Session  string   `json:"session,omitempty"`
	Tool     string   `json:"tool,omitempty"`
	// Agent is the program that made the call, User its user on this machine or its token, and Project its workspace.
	Agent   string `json:"agent,omitempty"`
	User    string `json:"user,omitempty"`
	Project string `json:"project,omitempty"`
	// Call joins a call's record to its [CallRan] record.
	Call string `json:"call,omitempty"`
	// Actor is the person or token that acted, such as an approver.
	Actor    string            `json:"actor,omitempty"`
	Message  string            `json:"message,omitempty"`
	Decision *Decision         `json:"decision,omitempty"`
	Details  map[string]string `json:"details,omitempty"`
	// Undo is set if copies were kept of the files that the call, or a restore, would destroy.
	Undo    *Undo        `json:"undo,omitempty"`
	Effects *sdk.Effects `json:"effects,omitempty"`
}

// Undo describes kept copies. While they last, `elfhost undo SEQ` puts them back.
type Undo struct {
	// ID names the copies in the daemon's /v1/undo routes.
	ID    int64 `json:"id"`
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

// Decision is how a call was judged.
type Decision struct {
	// Verdict is the answer that the caller got; Layer, Plugin, Rule and Reason say who gave it and why.
	Verdict sdk.Verdict `json:"verdict"`
	Layer   string      `json:"layer,omitempty"`
	Plugin  string      `json:"plugin,omitempty"`
	Rule    string      `json:"rule,omitempty"`
	Reason  string      `json:"reason,omitempty"`
	// Firewall is the verdict of the first layer alone, and Findings are its objections.
	Firewall sdk.Verdict `json:"firewall,omitempty"`
	Findings []Finding   `json:"findings,omitempty"`
	// Lifted are further objections, which the operator's exceptions set aside.
	Lifted []Lifted `json:"lifted,omitempty"`
	// Permission is how the permission layer settled the call, if it got that far: a permission.Outcome.
	Permission string `json:"permission,omitempty"`
	// Plugins gives the digest of each plugin that judged the call, by name.
	Plugins map[string]string `json:"plugins,omitempty"`
	// Watch is a short hash of the file names that plugins watched. Under other names, a
	// recursive read might have had other effects.
	Watch string `json:"watch,omitempty"`
	// Observed says that the firewall only observed: its verdict was not enforced.
	Observed bool `json:"observed,omitzero"`
}

// Finding is a plugin's objection to a call.
type Finding struct {
	Plugin string `json:"plugin"`
	sdk.Finding
}

// Lifted is an objection that an exception set aside.
type Lifted struct {
	Plugin string `json:"plugin"`
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	// Exception is its ID, as `elfhost allow` lists it.
	Exception string `json:"exception"`
}

// Sink receives events.
type Sink interface {
	// Record is on the path of every call, so it must be quick. It may keep the event, so the
	// caller must not change what that points to.
	Record(Event)
}

// Discard is a Sink that keeps nothing.
var Discard Sink = discard{}

type discard struct{}

func (discard) Record(Event) {}
