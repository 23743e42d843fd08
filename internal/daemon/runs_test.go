package daemon_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/daemon/activity"
	"github.com/elfhost/elfhost/internal/daemon/state/osuser"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestCallsAreJoinedToReportsThatTheyRan(t *testing.T) {
	d := daemontest.Start(t, "")
	send := func(agent, event, id, command string) {
		tool := "Bash"
		if id = fmt.Sprintf(`"tool_use_id":%q`, id); agent == "gemini-cli" {
			tool, id = "run_shell_command", `"timestamp":"now"`
		}
		payload := fmt.Sprintf(`{"session_id":%q,"cwd":%q,"source":"startup","hook_event_name":%q,"tool_name":%q,"tool_input":{"command":%q},%s}`,
			agent, d.Workspace, event, tool, command, id)
		hook.Main(d.Dir.Join("no-such-program"), append(d.Flags(), agent), strings.NewReader(payload), io.Discard, io.Discard)
	}
	const risky = "git commit --no-verify -m x"
	send("claude-code", "SessionStart", "", "")
	send("claude-code", "PreToolUse", "cancelled", risky)
	send("claude-code", "PreToolUse", "approved", risky)
	send("claude-code", "PreToolUse", "denied", "cat .env")
	send("claude-code", "PreToolUse", "failed", "false")
	send("claude-code", "PostToolUseFailure", "failed", "false")
	send("gemini-cli", "BeforeTool", "", "ls")
	send("gemini-cli", "BeforeTool", "", "ls")
	send("gemini-cli", "AfterTool", "", "ls")
	gatetest.Eventually(t, "both reports are recorded", func() bool {
		summary, _ := activity.Sum(t.Context(), d.Client.Audit(), audit.Query{})
		return summary.Total.Ran == 2
	})
	d.Stop()
	send("claude-code", "PostToolUse", "approved", risky)
	log := daemontest.Serve(t, d.Scratch, daemon.Options{}).Client.Audit()

	var got []string
	runs := activity.NewRuns(log)
	for r, err := range log.List(t.Context(), audit.Query{Project: d.Workspace}) {
		gatetest.Must(t, err)
		if got = append(got, fmt.Sprint(r.Agent, " ", r.Handled(), ": ", runs.Outcome(t.Context(), &r))); r.User != osuser.Name() {
			t.Errorf("the user is %q", r.User)
		}
	}
	want := []string{
		"claude-code ask: not seen to run", "claude-code ask: approved and ran", "claude-code deny: ", "claude-code pass: ran",
		"gemini-cli pass: ", "gemini-cli pass: ran",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	canary := elfhost.Request{Call: d.Bash("cat ~/.ssh/id_rsa"), Session: activity.CanarySession}
	gatetest.Must(t, d.Client.Do(t.Context(), http.MethodPost, "/v1/check", canary, &elfhost.Decision{}))
	summary, err := activity.Sum(t.Context(), log, audit.Query{})
	if err != nil || summary.Canaries != 1 {
		t.Errorf("%d canaries were left out: %v", summary.Canaries, err)
	}
	if got := fmt.Sprint(summary.Total, summary.Rules[0].Counts, summary.Agents); got != "{6 3 0 2 1 1 3} {2 0 0 2 0 1 1} [{claude-code {4 1 0 2 1 1 2}} {gemini-cli {2 2 0 0 0 0 1}}]" {
		t.Errorf("got %s", got)
	}
}
