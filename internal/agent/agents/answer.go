package agents

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const preToolUse = "PreToolUse"

// answer is a JSON object for stdout. Codex runs the call if it finds a key that it does not know.
type answer map[string]any

// Answer returns what the hook prints for a decision. A call that merely passes gets nothing, which
// leaves the agent's own permission rules in charge. An ask that the agent cannot put is a denial.
func (a *Agent) Answer(decision elfhost.Decision) []byte {
	var reply answer
	switch {
	case decision.Allowed() && decision.ApprovedBy != "" && a.canAsk:
		reply = claudeAnswer("allow", "A person approved this call through elfhost.")
	case decision.Allowed():
		return nil
	case decision.Verdict == sdk.Ask && a.canAsk:
		reply = claudeAnswer("ask", decision.String())
	default:
		reply = a.denial(decision.String())
	}
	line, _ := json.Marshal(reply, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // Maps of strings always encode.
	return append(line, '\n')
}

// claudeAnswer is Claude Code's shape of answer, which Codex and Cursor take too.
func claudeAnswer(decision, reason string) answer {
	return answer{"hookSpecificOutput": answer{"hookEventName": preToolUse, "permissionDecision": decision, "permissionDecisionReason": reason}}
}

func claudeDenial(reason string) answer { return claudeAnswer("deny", reason) }
