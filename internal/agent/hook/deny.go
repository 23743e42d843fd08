package hook

import (
	"fmt"
	"strings"

	"github.com/elfhost/elfhost/internal/agent/denials"
)

// The words around the cause, in a denial that is no verdict on the call.
const (
	FailureOpening = "elfhost could not check this call, so it is denied: "
	FailureClosing = ". If this persists, ask the user to run `elfhost doctor` in a terminal of their own."
)

// Failure words such a denial.
func Failure(cause error) string {
	return FailureOpening + strings.TrimSuffix(cause.Error(), ".") + FailureClosing
}

// deny is the hook's own answer, for when the daemon gives none. It leaves the denial for the
// daemon to record.
func (h *hook) deny(cause error) []byte {
	h.save(denials.In(string(h.daemon.Dir)), denials.Denial{Agent: h.event.Agent, Cause: cause.Error(), Input: h.event.Payload})

	// These keys block in Claude Code, Codex, Gemini CLI, OpenCode and Cursor alike, whichever name the hook was given.
	keys := `"decision":"block","reason":%[1]s,` +
		`"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":%[1]s}`
	switch {
	case h.event.Agent == "gemini-cli" && !h.mentions(`"PreToolUse"`):
		keys = `"decision":"deny","reason":%[1]s`
	case h.event.Agent == "copilot", h.event.Agent == "claude-code" && h.mentions(`"timestamp"`):
		// This may be Copilot, which has keys of its own. Codex would run the call on seeing them.
		keys += `,"permissionDecision":"deny","permissionDecisionReason":%[1]s`
	}
	return fmt.Appendf(nil, "{"+keys+"}\n", quote(Failure(cause)))
}

// quote returns text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func quote(text string) []byte {
	quoted := []byte{'"'}
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' {
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		} else {
			quoted = append(quoted, string(r)...)
		}
	}
	return append(quoted, '"')
}
