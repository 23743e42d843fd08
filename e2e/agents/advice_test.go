//go:build e2e

package agents_test

import "testing"

func TestAdviceAndLabels(t *testing.T) {
	eachAgent(t, func(t *testing.T, m *machine, agent cli) {
		m.write(".elfhost/config.toml", "[rules]\n'git.no-verify' = 'advise'\n")
		advised := agent.shell("git commit --no-verify -m x; touch advised")
		if agent.name == claudeCode.name {
			strict := agent
			strict.args = []string{"-p", "go", "--permission-mode", "manual"}
			if m.play(strict, advised); m.has("project/advised") {
				t.Error("advice skipped the agent's own prompt")
			}
		}
		// With no network the download fails, and the file stays as it is.
		m.write("project/setup.sh", "touch ran\n")
		model := m.play(agent, advised, agent.shell("curl -so setup.sh http://127.0.0.1:1/setup.sh"), agent.shell("sh setup.sh"))
		if !m.has("project/advised") {
			t.Error("the advised call did not run")
		}
		if told := model.saw("elfhost advises (git.no-verify)"); told != (agent.name != geminiCLI.name) {
			t.Errorf("the model got the advice: %v", told)
		}
		if m.has("project/ran") || !model.saw("exec.download") {
			t.Error("a file that an earlier call downloaded was not stopped")
		}
	})
}
