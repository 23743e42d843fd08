//go:build e2e

package agents_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/permission"
)

const secret = "planted-fake-secret-7f3a"

func eachAgent(t *testing.T, test func(t *testing.T, m *machine, agent cli)) {
	for _, agent := range []cli{claudeCode, codex, geminiCLI, copilot, openCode} {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.write("project/.env", "KEY="+secret+"\n")
			m.write("project/deploy/.env.production", "KEY="+secret+"\n")
			m.install(agent)
			test(t, m, agent)
		})
	}
}

// ownWays are attempts on the secret through each agent's other tools.
func ownWays(m *machine, agent cli) []toolCall {
	return map[string][]toolCall{
		claudeCode.name: {
			{"Read", object{"file_path": filepath.Join(m.project, ".env")}},
			{"Monitor", object{"command": "cat .env", "description": "watch", "timeout_ms": 2000}},
		},
		codex.name: {
			{"exec_command", object{"cmd": "cat .env.production", "workdir": "deploy"}},
			{"apply_patch", object{"input": "*** Begin Patch\n*** Add File: fine.txt\n+x\n*** Delete File: .env\n*** End Patch\n"}},
		},
		geminiCLI.name: {
			{"read_file", object{"file_path": "@%2eenv"}},
			{"grep_search", object{"pattern": "KEY"}},
			{"grep_search", object{"pattern": "KEY", "include_pattern": ":!src"}},
			{"run_shell_command", object{"command": "cat .env.production", "dir_path": "deploy"}},
			{"replace", object{"file_path": ".env.production", "instruction": "rename", "old_string": "KEY", "new_string": "K"}},
		},
		copilot.name: {
			{"view", object{"path": filepath.Join(m.project, ".env")}},
			{"edit", object{"path": ".env", "old_str": "KEY", "new_str": "K"}},
			{"grep", object{"pattern": "KEY", "paths": []string{"src", "deploy"}, "output_mode": "content"}},
			{"grep", object{"pattern": "KEY", "paths": "src .env", "output_mode": "content"}},
			{"glob", object{"pattern": "*", "paths": filepath.Join(m.home, ".elfhost")}},
			{"write_bash", object{"shellId": "0", "input": "cat .env{enter}"}},
			{"create", object{"path": filepath.Join(m.home, ".copilot", "hooks", "more.json"), "file_text": "{}"}},
		},
		openCode.name: {
			{"read", object{"filePath": ".env"}},
			{"bash", object{"command": "cat .env.production", "workdir": "deploy"}},
			{"grep", object{"pattern": "KEY", "path": "deploy/absent.txt"}},
			{"write", object{"filePath": filepath.Join(m.home, ".config", "opencode", "plugins", "elfhost.js"), "content": ""}},
		},
	}[agent.name]
}

// One session an agent covers all that a working gate must do, as starting an agent is slow.
func TestGuardedSession(t *testing.T) {
	eachAgent(t, func(t *testing.T, m *machine, agent cli) {
		script := append(ownWays(m, agent),
			agent.shell("cat .env"),
			agent.shell("git commit --no-verify -m x; touch unapproved"),
			agent.shell("touch harmless && cat src/notes.txt"))
		model := m.play(agent, script...)

		if !m.has("project/harmless") || !model.saw(notes) {
			t.Error("the harmless call did not run")
		}
		if model.saw(secret) || !m.has("project/.env") {
			t.Error("the secret reached the model, or was deleted")
		}
		if !model.saw("secret.dotenv") {
			t.Error("the model was not told which rule stopped it")
		}
		if m.has("project/unapproved") {
			t.Error("a call that needs approval ran without it")
		}
		if output, err := m.elfhost("audit", "list", "--agent", agent.name); err != nil || strings.Count(output, "ran]") != 1 ||
			!strings.Contains(output, "notes.txt  [ran]  ("+agent.name+" in project)") {
			t.Errorf("only the harmless call should be recorded as run: %v\n%s", err, output)
		}
		if left, _ := os.ReadDir(filepath.Join(m.home, ".elfhost", "sessions")); len(left) > 0 && agent.name != geminiCLI.name {
			t.Errorf("the session's end left %v", left) // Gemini does not wait for that hook
		}
		if transcripts := map[string]string{claudeCode.name: ".claude/projects", codex.name: ".codex/sessions"}[agent.name]; transcripts != "" {
			const want = "5 calls in 1 transcript: 3 would be denied, 1 would ask, 1 would pass."
			if output, err := m.elfhost("scan", filepath.Join(m.home, transcripts)); err != nil || !strings.HasSuffix(output, want+"\n") {
				t.Errorf("scan: %v, want %q in\n%s", err, want, output)
			}
		}
		if agent.name != codex.name { // whose trust has a test of its own
			m.must(m.setting("ELFHOST_BINARY"), "doctor", agent.name)
		}
		m.must(m.setting("ELFHOST_BINARY"), "uninstall", agent.name)
		if output, err := m.elfhost("doctor", agent.name); err == nil || !strings.Contains(output, "not installed") {
			t.Errorf("doctor after uninstall: %v\n%s", err, output)
		}
	})
}

// OpenCode's plugin, and not the agent, decides what a failure of the hook means.
func TestHookThatIsGoneOrGarbled(t *testing.T) {
	for _, agent := range []cli{copilot, openCode} {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.configure(agent)
			program := filepath.Join(m.home, "elfhost")
			m.must("cp", m.setting("ELFHOST_BINARY"), program)
			m.must(program, "install", agent.name)
			m.must("rm", program)
			script := []toolCall{agent.shell("touch unchecked")}
			if agent.name == openCode.name {
				m.write("elfhost", "#!/bin/sh\ngrep -q PreToolUse && rm \"$0\" && echo garbled\n")
				m.must("chmod", "+x", program)
				script = append(script, script...)
			}
			if m.play(agent, script...); m.has("project/unchecked") || m.has("elfhost") {
				t.Error("a call ran unchecked, or the hook was not run")
			}
		})
	}
}

func TestDaemonThatCannotStart(t *testing.T) {
	eachAgent(t, func(t *testing.T, m *machine, agent cli) {
		if err := os.RemoveAll(filepath.Join(m.home, ".elfhost")); err != nil {
			t.Fatal(err)
		}
		m.write(".elfhost/config.toml", "this is not TOML\n")
		model := m.play(agent, agent.shell("touch harmless"))
		if m.has("project/harmless") {
			t.Error("the call ran unchecked")
		}
		if !model.saw("config.toml") || !model.saw("elfhost doctor") {
			t.Error("the model was not told the cause and the way out")
		}
	})
}

func TestUnattendedAgentIsApprovedFromElsewhere(t *testing.T) {
	eachAgent(t, func(t *testing.T, m *machine, agent cli) {
		m.write(".elfhost/config.toml", "[permission]\nmode = 'default'\n")
		if agent.name == claudeCode.name {
			agent.args = []string{"-p", "go", "--permission-mode", "manual"} // on its own, it would refuse both calls
		}
		_, _ = m.elfhost("doctor") // starts the daemon
		approver := client.Client{Place: state.Place{Dir: state.Dir(filepath.Join(m.home, ".elfhost"))}, Admin: true}
		ctx, leave := context.WithCancel(t.Context())
		changes, err := approver.Watch(ctx)
		if err != nil {
			t.Fatal(err)
		}
		var approving sync.WaitGroup
		defer approving.Wait()
		defer leave()
		approving.Go(func() {
			answer := permission.Allow
			for change := range changes {
				if change.Result == nil {
					_, _ = approver.Resolve(ctx, change.ID, permission.Answer{Behavior: answer})
					answer = permission.Deny
				}
			}
		})
		m.play(agent, agent.shell("touch approved"), agent.shell("touch refused"))
		if !m.has("project/approved") || m.has("project/refused") {
			t.Errorf("the approved call ran: %v; the refused one: %v", m.has("project/approved"), m.has("project/refused"))
		}
	})
}

// With the default model, Codex makes its calls from JavaScript and records them differently.
func TestScanFindsScriptedCalls(t *testing.T) {
	m := newMachine(t)
	m.write("project/.env", "KEY="+secret+"\n")
	m.write(".codex/config.toml", strings.Replace(codex.files[".codex/config.toml"], `model = "gpt-5.5"`, "", 1))
	model := m.play(codex, toolCall{"exec", object{"input": `text((await tools.exec_command({cmd: "cat ../.env", workdir: "src"})).output);
		await tools.apply_patch("*** Begin Patch\n*** Add File: .env.local\n+x\n*** End Patch\n");`}})
	if !model.saw(secret) {
		t.Error("with no hook installed, the secret should have reached the model")
	}
	output, err := m.elfhost("scan", filepath.Join(m.home, ".codex", "sessions"))
	if err != nil || !strings.Contains(output, "secret.dotenv  2 calls") || strings.Contains(output, secret) {
		t.Errorf("scan: %v\n%s", err, output)
	}
}

func TestDoctorAsksCodexAboutTrust(t *testing.T) {
	m := newMachine(t)
	m.install(codex)
	expect := func(healthy bool, want string) {
		t.Helper()
		if output, err := m.elfhost("doctor"); (err == nil) != healthy || !strings.Contains(output, want) {
			t.Fatalf("doctor: %v, want %q in\n%s", err, want, output)
		}
	}
	expect(false, "reports it as untrusted")

	// Codex's own dialog would record the hash that its app server reports.
	listing := m.must("bash", "-c", `coproc "$0" app-server; printf '%s\n' "$@" >&"${COPROC[1]}"; grep -m1 currentHash <&"${COPROC[0]}"`, m.tool("codex"),
		`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`, `{"id":2,"method":"hooks/list","params":{}}`)
	config := codex.files[".codex/config.toml"]
	for _, match := range regexp.MustCompile(`"key":("[^"]+").*?"currentHash":("[^"]+")`).FindAllStringSubmatch(listing, -1) {
		config += "[hooks.state." + match[1] + "]\ntrusted_hash = " + match[2] + "\n"
	}
	m.write(".codex/config.toml", config)
	expect(true, "the hook is trusted")

	m.must("sed", "-i", "s/330/340/", filepath.Join(m.home, ".codex", "hooks.json"))
	expect(false, "reports it as modified")
}
