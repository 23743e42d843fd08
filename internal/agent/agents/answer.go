package agents

import (
	"strings"

	"github.com/go-json-experiment/json"
)

// Stance is what a hook tells its agent. A call that merely passes gets no answer at all, which
// leaves the agent's own permission rules in charge.
type Stance string

// The stances, named as in Claude Code's answers.
const (
	// Approve says that a person has agreed to this call, so that the agent need not ask again.
	Approve Stance = "allow"
	Ask     Stance = "ask"
	Deny    Stance = "deny"
)

const preToolUse = "PreToolUse"

// answer is a JSON object for stdout. Codex runs the call if it finds a key that it does not know.
type answer map[string]any

// hookSpecific is Claude Code's shape of answer, which Codex and Cursor take too.
func hookSpecific(stance Stance, reason string) answer {
	return answer{"hookSpecificOutput": answer{
		"hookEventName": preToolUse, "permissionDecision": string(stance), "permissionDecisionReason": valid(reason),
	}}
}

// valid makes a reason fit to encode, and never blank: Codex runs a call that is denied without one.
func valid(reason string) string {
	if strings.TrimSpace(reason) == "" {
		return "stopped by elfhost"
	}
	return strings.ToValidUTF8(reason, "\uFFFD")
}

// line encodes the answer.
func (a answer) line() []byte {
	data, _ := json.Marshal(a, json.Deterministic(true)) // maps of valid strings always encode
	return append(data, '\n')
}

// denial encodes the answer for an agent that can be told nothing but no.
func (a answer) denial(stance Stance) []byte {
	if stance == Approve {
		return nil
	}
	return a.line()
}

// Unknown is the dialect of a hook that cannot tell which agent ran it. It only denies.
type Unknown struct{ ClaudeCode }

// Answer gives the one shape that Claude Code, Codex and Gemini CLI all take for a denial.
func (Unknown) Answer(_ Stance, reason string) []byte {
	merged := hookSpecific(Deny, reason)
	merged["decision"], merged["reason"] = "block", valid(reason)
	return merged.line()
}
