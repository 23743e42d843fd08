package agents

import (
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const preToolUse = "PreToolUse"

// answer is a JSON object for stdout. Codex runs the call if it finds a key that it does not know.
type answer map[string]any

// Answer returns what the hook prints for a decision. A call that merely passes gets no decision, which
// leaves the agent's own permission rules in charge. An ask that the agent cannot put is a denial.
func (a *Agent) Answer(decision elfhost.Decision) []byte {
	var reply answer
	switch {
	case decision.Allowed() && decision.ApprovedBy != "" && a.decision != nil:
		reply = a.decision("allow", "A person approved this call through elfhost.", decision.Advice)
	case decision.Allowed() && decision.Advice != "" && a.advice != nil:
		reply = a.advice(decision.Advice)
	case decision.Allowed():
		return nil
	case decision.Verdict == sdk.Ask && a.decision != nil:
		reply = a.decision("ask", decision.String(), decision.Advice)
	default:
		reply = a.denial(decision.String())
	}
	line, _ := json.Marshal(reply, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // Maps of strings always encode.
	return append(line, '\n')
}

// claudeAnswer is Claude Code's shape of answer, which Codex and Cursor take too.
func claudeAnswer(decision, reason, advice string) answer {
	output := answer{"hookEventName": preToolUse, "permissionDecision": decision, "permissionDecisionReason": reason, "additionalContext": advice}
	maps.DeleteFunc(output, func(_ string, value any) bool { return value == "" })
	return answer{"hookSpecificOutput": output}
}

func claudeDenial(reason string) answer { return claudeAnswer("deny", reason, "") }

func claudeAdvice(text string) answer { return claudeAnswer("", "", text) }
