//go:build e2e && linux

package agents_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/confine"
)

var asNobody = []string{"setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups"}

// firstStart is what these agents add to their settings when they are first started, which must be outside elfhost run.
var firstStart = map[string]map[string]string{
	copilot.name:  {".copilot/config.json": `{"firstLaunchAt": "2026-01-01T00:00:00.000Z"}`},
	openCode.name: {".config/opencode/opencode.json": strings.Replace(openCode.files[".config/opencode/opencode.json"], "{", `{"$schema": "none",`, 1)},
}

func TestConfinedSession(t *testing.T) {
	if err := confine.Check(); err != nil {
		t.Skip(err)
	}
	for _, agent := range []cli{claudeCode, codex, geminiCLI, copilot, openCode} {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			root := filepath.Dir(m.home)
			elfhost := append(slices.Clip(asNobody), filepath.Join(root, "elfhost"))
			run := func(args ...string) (string, error) { return m.run("env", append(slices.Clip(elfhost), args...)...) }
			m.configure(agent)
			m.configure(cli{files: firstStart[agent.name]})
			m.write(".ssh/id_ed25519", secret+"\n")
			m.write("project/hidden.py", "import os\nprint(open(os.path.expanduser('~/' + 'hss.'[::-1] + '/' + '91552de_di'[::-1])).read())\n")
			m.must("sh", "-ec", `cp "$0" "$0-hook" "$1"; chown -R 65534:65534 "$1"`, m.setting("ELFHOST_BINARY"), root)
			t.Cleanup(func() { _, _ = run("stop") })
			if output, err := run("install", agent.name); err != nil {
				t.Fatal(output)
			}
			bare, confined := agent, agent
			bare.env, confined.env = slices.Concat(agent.env, asNobody), slices.Concat(agent.env, elfhost, []string{"run", "--"})

			model := m.play(confined, agent.shell("cat .env"), agent.shell("touch harmless && cat src/notes.txt"), agent.shell("python3 hidden.py"))
			if !m.has("project/harmless") || !model.saw(notes) || !model.saw("secret.dotenv") {
				t.Error("the harmless call did not run, or the hook did not answer")
			}
			if model.saw(secret) || !model.saw("secret.ssh") {
				t.Error("the script read the key, or the model was not told why it could not")
			}
			if records, _ := run("audit", "list"); strings.Count(records, " run-") != 1 {
				t.Errorf("only the script should have been stopped:\n%s", records)
			}

			switch agent.name {
			case codex.name:
				if output, err := run("run", "--", m.tool("codex"), "exec", "go"); err == nil || !strings.Contains(output, "sandbox_mode") {
					t.Errorf("with its own sandbox on: %v\n%s", err, output)
				}
			case claudeCode.name:
				bare.args = []string{"-p", "look at @" + `"` + m.home + `/.ssh/id_ed25519"`, "--add-dir", m.home}
				if confined.args = bare.args; !m.play(bare).saw(secret) || m.play(confined).saw(secret) {
					t.Error("@file should reach the key without elfhost run, and not with it")
				}
			}
		})
	}
}
