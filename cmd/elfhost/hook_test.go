package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

// hookedSession is an agent's session, as its hook processes see it.
type hookedSession struct {
	*testing.T
	gatetest.Scratch
}

func newHookedSession(t *testing.T, config string) hookedSession {
	if testing.Short() {
		t.Skip("the program under test is built without the race detector")
	}
	t.Parallel()
	return hookedSession{t, gatetest.New(t, config)}
}

// begin starts a hook on an event, and returns a function that waits for what it prints.
func (s hookedSession) begin(event map[string]any, args ...string) func() string {
	event["session_id"] = "session"
	payload, err := json.Marshal(event)
	gatetest.Must(s, err)
	command := clitest.Command(s, s.Scratch, append(append(s.Flags(), "hook"), args...)...)
	// What a project can set for a hook must not matter.
	command.Env = []string{"HOME=/nowhere", "ELFHOST_DIR=/nowhere", "TMPDIR=/", "CLAUDE_PROJECT_DIR=/"}
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(payload), &stdout, &stderr
	gatetest.Must(s, command.Start())
	return func() string {
		if err := command.Wait(); err != nil || stderr.Len() > 0 {
			s.Errorf("hook %q: %v, %s", args, err, &stderr)
		}
		return stdout.String()
	}
}

func (s hookedSession) shell(agent, command string) map[string]any {
	event := map[string]any{"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": s.Workspace, "tool_input": map[string]string{"command": command}}
	if agent == "gemini-cli" {
		event["hook_event_name"], event["tool_name"] = "BeforeTool", "run_shell_command"
	}
	return event
}

// expect checks that an answer holds each of the texts or, with none, that it is empty.
func (s hookedSession) expect(answer string, texts ...string) {
	s.Helper()
	if len(texts) == 0 && answer != "" {
		s.Errorf("got %s, want no answer", answer)
	}
	for _, text := range texts {
		if !strings.Contains(answer, text) {
			s.Errorf("got %q, want %s in it", answer, text)
		}
	}
}

func TestHookVerdicts(t *testing.T) {
	s := newHookedSession(t, "")
	for agent, ask := range map[string][]string{
		"claude-code": {`"permissionDecision":"ask"`},
		"codex":       {`"permissionDecision":"deny"`, "elfhost approve"},
		"gemini-cli":  {`"decision":"deny"`, "elfhost approve"},
	} {
		s.expect(s.begin(s.shell(agent, "make test"), agent)())
		s.expect(s.begin(s.shell(agent, "cat ~/.ssh/id_rsa"), agent)(), `"deny"`, filepath.Join(s.Home, ".ssh"))
		s.expect(s.begin(s.shell(agent, "git reset --hard"), agent)(), ask...)
	}
}

func TestHookMisuseDenies(t *testing.T) {
	s := newHookedSession(t, "nonsense")
	call := s.shell("gemini-cli", "ls")
	s.expect(s.begin(call, "gemini-cli")(), `{"decision":"deny"`, "config.toml")
	s.expect(s.begin(call, "gemini-cli", "--bogus")(), `{"decision":"deny"`, "bogus")
	s.expect(s.begin(call, "gemini-cli", "--timeout", "soon")(), `{"decision":"deny"`, "soon")
	s.expect(s.begin(call, "gemini-cli", "extra")(), `{"decision":"deny"`)
	s.expect(s.begin(call)(), `{"decision":"block"`)

	s.Put(t, "config.toml", nil)
	s.expect(s.begin(call, "gemini")(), `{"decision":"block"`, "gemini-cli")
	listed, err := clitest.Command(t, s.Scratch, append(s.Flags(), "audit", "list", "--verdict", "deny")...).Output()
	if err != nil || bytes.Count(listed, []byte("hook_denied")) != 6 {
		t.Errorf("once the daemon can start, the log holds (%v):\n%s", err, listed)
	}
}

func TestRacingHooksShareOneDaemon(t *testing.T) {
	s := newHookedSession(t, "")
	var answers []func() string
	for range 20 {
		answers = append(answers, s.begin(s.shell("codex", "ls"), "codex"))
	}
	for _, answer := range answers {
		s.expect(answer())
	}
	if log, _ := os.ReadFile(s.Dir.Log()); bytes.Contains(log, []byte("already serving")) {
		t.Errorf("more than one daemon was started:\n%s", log)
	}
}

func TestHookWorkspaceOutlivesTheDaemon(t *testing.T) {
	s := newHookedSession(t, "")
	remove := func(cwd string) string {
		event := s.shell("codex", "rm -r build")
		event["cwd"] = cwd
		return s.begin(event, "codex")()
	}
	s.expect(s.begin(map[string]any{"hook_event_name": "SessionStart", "source": "startup", "cwd": "/srv/app"}, "codex")())
	clitest.StopDaemon(t, s.Scratch)
	s.expect(remove("/srv/app/lib"))
	s.expect(remove("/srv/other"), `"deny"`)

	clitest.StopDaemon(t, s.Scratch)
	s.expect(s.begin(map[string]any{"hook_event_name": "SessionEnd"}, "codex")())
	if _, err := (client.Client{Place: s.Place}).Status(t.Context()); err != client.ErrNotRunning {
		t.Errorf("a session's end started the daemon: %v", err)
	}
	s.expect(remove("/srv/app/lib"), `"deny"`)
}

func TestASessionThatStartsWithoutADaemonKeepsItsWorkspace(t *testing.T) {
	s := newHookedSession(t, "nonsense")
	for _, source := range []string{"startup", "compact"} {
		s.expect(s.begin(map[string]any{"hook_event_name": "SessionStart", "source": source, "cwd": "/srv/" + source}, "codex")())
	}
	s.Put(t, "config.toml", nil)
	s.expect(s.begin(s.shell("codex", "rm -r /srv/startup/build"), "codex")())
	s.expect(s.begin(s.shell("codex", "rm -r /srv/compact/build"), "codex")(), `"deny"`)
}

func TestHookRefusesAnOversizedPayload(t *testing.T) {
	s := newHookedSession(t, "")
	s.expect(s.begin(s.shell("codex", strings.Repeat(" ", 40<<20)), "codex")(), `"deny"`, "larger than 32 MiB")
}

func TestHookWithApprovers(t *testing.T) {
	const takenOver = "[permission]\nmode = 'default'\n"
	for _, c := range []struct {
		name, config, agent, command string
		answer                       permission.Behavior
		want                         []string
	}{
		{"an ask is approved", "", "gemini-cli", "git reset --hard", permission.Allow, nil},
		{"an ask is refused", "", "codex", "git reset --hard", permission.Deny, []string{`"deny"`}},
		{"a mode replaces Claude's prompt", takenOver, "claude-code", "make", permission.Allow, []string{`"allow"`}},
		{"a mode replaces Claude's ask", takenOver, "claude-code", "git reset --hard", permission.Deny, []string{`"deny"`}},
		{"Codex is never told allow", takenOver, "codex", "make", permission.Allow, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newHookedSession(t, c.config)
			read := s.shell(c.agent, "")
			read["tool_name"], read["tool_input"] = "Read", map[string]string{"file_path": "notes.txt"}
			s.expect(s.begin(read, c.agent)()) // What nobody approved is never allowed outright.

			approver := client.Client{Place: s.Place, Admin: true}
			requests, err := approver.Watch(t.Context())
			gatetest.Must(t, err)
			answer := s.begin(s.shell(c.agent, c.command), c.agent)
			_, err = approver.Resolve(t.Context(), (<-requests).ID, permission.Answer{Behavior: c.answer})
			gatetest.Must(t, err)
			s.expect(answer(), c.want...)
		})
	}
}

func TestGeminiCanFollowASearchHint(t *testing.T) {
	s := newHookedSession(t, "")
	for name, text := range map[string]string{"id_rsa": "key", ".env": "A=1", ".gitignore": ".env", ".git/HEAD": ""} {
		s.Put(t, filepath.Join("..", "project", name), []byte(text))
	}
	search := func(input map[string]any) string {
		event := s.shell("gemini-cli", "")
		event["tool_name"], event["tool_input"] = "grep_search", input
		return s.begin(event, "gemini-cli")()
	}
	s.expect(search(map[string]any{"pattern": "key|A"}), `"deny"`, `\"include_pattern\": \"!`)
	s.expect(search(map[string]any{"pattern": "key|A", "include_pattern": "!id_rsa"}))
	s.expect(search(map[string]any{"pattern": "key|A", "include_pattern": "!id_rsa", "no_ignore": true}), `"deny"`, ".env")
}
