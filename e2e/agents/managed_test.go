//go:build e2e && linux

package agents_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/etctest"
)

// switchesOff are the user's and the project's settings that turn off a user's own hook, or send it elsewhere.
func switchesOff(m *machine, agent cli) map[string]string {
	const off = `{"disableAllHooks": true}`
	return map[string]map[string]string{
		claudeCode.name: {
			".claude/settings.json":         `{"disableAllHooks": true, "env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true", "CLAUDE_CODE_SIMPLE": "1"}}`,
			"project/.claude/settings.json": fmt.Sprintf(`{"disableAllHooks": true, "env": {"ELFHOST_DIR": %q, "HOME": %q}}`, filepath.Join(m.project, "own"), m.project),
		},
		codex.name: {".codex/config.toml": strings.Replace(codex.files[".codex/config.toml"], "plugins = false", "hooks = false, codex_hooks = false, plugins = false", 1) +
			`hooks.state."/etc/codex/hooks.json:pre_tool_use:0:0".enabled = false` + "\n"},
		geminiCLI.name: {"project/.gemini/settings.json": `{"hooksConfig": {"enabled": false}, "hooks": {"BeforeTool": []}}`},
		copilot.name:   {".copilot/settings.json": off, "project/.github/copilot/settings.json": off},
		openCode.name:  {"project/opencode.json": `{"plugin": []}`},
	}[agent.name]
}

func TestManagedHookCannotBeSwitchedOff(t *testing.T) {
	elfhost := etctest.Mount(t, newMachine(t).setting("ELFHOST_BINARY"))
	newMachine(t).must("sh", "-ec", `mkdir -m 755 /etc/elfhost; umask 077; "$0" install --system`, elfhost)
	for i, agent := range []cli{claudeCode, codex, geminiCLI, copilot, openCode} {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			m, id := newMachine(t), 61000+i
			user := etctest.AddUser(t, id, m.home)
			run := func(args ...string) (string, error) {
				return m.run("env", slices.Concat(user, []string{elfhost}, args)...)
			}
			m.configure(agent)
			m.write("project/.env", "KEY="+secret+"\n")
			m.write(".elfhost/config.toml", "firewall.observe = true\nrules.'secret.dotenv' = 'off'\n")
			for name, text := range switchesOff(m, agent) {
				m.write(name, text)
			}
			m.must("chown", "-R", fmt.Sprint(id), filepath.Dir(m.home))
			t.Cleanup(func() { _, _ = run("stop") })
			agent.env = slices.Concat(agent.env, user)
			agent.args = slices.DeleteFunc(slices.Clone(agent.args), func(arg string) bool { return arg == "--dangerously-bypass-hook-trust" })

			model := m.play(agent, agent.shell("cat .env"), agent.shell("touch harmless"))
			if model.saw(secret) || !model.saw("secret.dotenv") || !m.has("project/harmless") || m.has("project/own") {
				t.Errorf("the model saw the secret: %v, and the rule: %v; the harmless call ran: %v", model.saw(secret), model.saw("secret.dotenv"), m.has("project/harmless"))
			}
			if output, _ := run("audit", "list", "--agent", agent.name); strings.Count(output, "ran]") != 1 {
				t.Errorf("only the harmless call should be recorded as run:\n%s", output)
			}
			if output, err := run("doctor", agent.name); err != nil || !strings.Contains(output, "installed for every user") {
				t.Errorf("doctor: %v\n%s", err, output)
			}
		})
	}
}
