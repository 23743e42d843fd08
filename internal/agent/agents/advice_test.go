package agents_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAdviceComesWithNoDecision(t *testing.T) {
	const context = `{"hookSpecificOutput":{"additionalContext":"use uv","hookEventName":"PreToolUse"}}`
	for _, c := range []struct{ agent, more, want string }{
		{"claude-code", "", context},
		{"codex", "", context},
		{"gemini-cli", "", `{"systemMessage":"use uv"}`},
		{"claude-code", fromCursor, ""},
		{"claude-code", fromCopilot, `{"additionalContext":"use uv"}`},
	} {
		agent, _, _ := agents.Read(c.agent, []byte(payload(c.agent, "Bash", "{}", c.more)))
		if got := strings.TrimSpace(string(agent.Answer(elfhost.Decision{Verdict: sdk.Pass, Advice: "use uv"}))); got != c.want {
			t.Errorf("%s%s:\n got %s\nwant %s", c.agent, c.more, got, c.want)
		}
	}
	asked := string(agents.ClaudeCode.Answer(elfhost.Decision{Verdict: sdk.Ask, Advice: "use uv"}))
	if !strings.Contains(asked, `"permissionDecision":"ask"`) || !strings.Contains(asked, `"additionalContext":"use uv"`) {
		t.Errorf("beside an ask: %s", asked)
	}
}
