package doctor_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

const (
	// guard stands in for a hook that works.
	guard = `read -r payload; case $payload in *.ssh*) echo '{"decision":"deny","reason":"a key"}';; esac`
	// trusted is the config of a Codex that has been told to trust the hook.
	trusted = "[hooks.state.'$HOME/.codex/hooks.json:pre_tool_use:0:0']\ntrusted_hash = 'sha256:00'\n"
)

// codexSaying stands in for Codex's app server, and reports a status for the installed tool hook.
func codexSaying(status string) string {
	return `while read -r line; do case $line in *'"command":'*'exit 2'*) command=$line;; esac; done < "$HOME/.codex/hooks.json"
read -r _; read -r _; read -r _
echo '{"id":"list","result":{"data":[{"hooks":[{'"$command"'"trustStatus":"` + status + `"}]}]}}'`
}

func TestExamination(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("hook commands need a POSIX shell")
	}
	claude, codex, gemini := agents.ClaudeCode, agents.Codex, agents.GeminiCLI
	type files = map[string]string
	for _, c := range []struct {
		name  string
		agent *agents.Agent
		// files are written below the home folder, and edit replaces text in the installed settings.
		files files
		edit  [2]string
		worst doctor.Status
		want  string
	}{
		{name: "healthy", agent: claude, worst: doctor.OK, want: "denied a canary"},
		{name: "wrapped by the project", agent: claude, files: files{"app/.claude/settings.json": `{"env":{"CLAUDE_CODE_SHELL_PREFIX":"true"}}`}, worst: doctor.Warn, want: "wraps the hook"},
		{name: "switched off by the project", agent: claude, files: files{"app/.claude/settings.json": `{"disableAllHooks":true}`}, worst: doctor.Fail, want: "disableAllHooks"},
		{name: "switched on again locally", agent: claude, worst: doctor.OK,
			files: files{"app/.claude/settings.json": `{"disableAllHooks":true}`, "app/.claude/settings.local.json": `{"disableAllHooks":false}`}},
		{name: "managed hooks only", agent: claude, files: files{"etc/claude-code/managed-settings.json": `{"allowManagedHooksOnly":true}`}, worst: doctor.Fail, want: "allowManagedHooksOnly"},
		{name: "mistyped timeout", agent: claude, edit: [2]string{`: 30`, `: "30"`}, worst: doctor.Fail, want: "not a number"},
		{name: "narrowed", agent: claude, edit: [2]string{`"hooks": [`, `"matcher": "Bash", "hooks": [`}, worst: doctor.Fail, want: "only sees"},
		{name: "not awaited", agent: claude, edit: [2]string{`"onFailure"`, `"async": true, "onFailure"`}, worst: doctor.Fail, want: "waits for"},
		{name: "broken settings", agent: claude, edit: [2]string{`{`, `{,`}, worst: doctor.Fail, want: "line 1"},
		{name: "uninstalled", agent: claude, edit: [2]string{`hook claude-code`, `status`}, worst: doctor.Fail, want: "not installed"},
		{name: "missing binary", agent: claude, edit: [2]string{`/bin/elfhost`, `/gone/elfhost`}, worst: doctor.Fail, want: "does not work"},
		{name: "passes everything", agent: claude, files: files{"bin/elfhost": "true"}, worst: doctor.Fail, want: "was not denied"},
		{name: "chatty shell", agent: claude, files: files{"bin/elfhost": "echo hello; " + guard}, worst: doctor.Fail, want: "would ignore"},
		{name: "no daemon", agent: claude, worst: doctor.Fail, want: "denies every call: no socket\n",
			files: files{"bin/elfhost": `echo '{"decision":"deny","reason":"` + hook.FailureOpening + "no socket" + hook.FailureClosing + `"}'`}},

		{name: "never trusted", agent: codex, worst: doctor.Fail, want: "untrusted"},
		{name: "trusted", agent: codex, files: files{"bin/codex": codexSaying("trusted")}, worst: doctor.OK, want: "is trusted"},
		{name: "changed since", agent: codex, files: files{".codex/config.toml": trusted, "bin/codex": codexSaying("modified")}, worst: doctor.Fail, want: "modified"},
		{name: "no codex to ask", agent: codex, files: files{".codex/config.toml": trusted}, worst: doctor.Warn, want: "trusted once"},
		{name: "disabled", agent: codex, files: files{".codex/config.toml": trusted + "enabled = false"}, worst: doctor.Fail, want: "disabled"},
		{name: "feature off", agent: codex, files: files{".codex/config.toml": trusted, "app/.codex/config.toml": "features.hooks = false"}, worst: doctor.Fail, want: "features.hooks"},

		{name: "undecided folder", agent: gemini, worst: doctor.Warn, want: "whether to trust"},
		{name: "trusted parent", agent: gemini, files: files{".gemini/trustedFolders.json": `{"$HOME/other":"TRUST_PARENT"}`}, worst: doctor.OK},
		{name: "untrusted folder", agent: gemini, files: files{".gemini/trustedFolders.json": `{"$HOME":"TRUST_FOLDER","$HOME/app":"DO_NOT_TRUST"}`}, worst: doctor.Fail, want: "untrusted folder"},
		{name: "switched off", agent: gemini, files: files{"app/.gemini/settings.json": "// off\n" + `{"hooksConfig":{"enabled":false}}`}, worst: doctor.Fail, want: "hooksConfig.enabled"},
		{name: "timeout in seconds", agent: gemini, edit: [2]string{"330000", "330"}, worst: doctor.Fail, want: "give up"},

		{name: "healthy", agent: agents.Copilot, worst: doctor.OK, want: "denied a canary"},
		{name: "switched off", agent: agents.Copilot, files: files{"app/.github/copilot/settings.json": `{"disableAllHooks":true}`}, worst: doctor.Fail, want: "disableAllHooks"},
		{name: "healthy", agent: agents.OpenCode, worst: doctor.OK, want: "denied a canary"},
		{name: "edited", agent: agents.OpenCode, edit: [2]string{"throw ", "return "}, worst: doctor.Fail, want: "has been edited"},
	} {
		t.Run(c.agent.Name+"/"+c.name, func(t *testing.T) {
			d := installed(t, c.agent)
			settings := c.agent.Setup(d.Env).File
			text, err := os.ReadFile(settings)
			if err = errors.Join(err, os.WriteFile(settings, []byte(strings.ReplaceAll(string(text), c.edit[0], c.edit[1])), 0o600)); err != nil {
				t.Fatal(err)
			}
			for name, text := range c.files {
				write(t, d.Env.Home, name, text)
			}
			worst, output := doctor.OK, ""
			for _, result := range d.Agents(t.Context(), nil) {
				if output += result.String() + "\n"; result.Status != doctor.OK && worst != doctor.Fail {
					worst = result.Status
				}
				if result.Status != doctor.OK && result.Fix == "" {
					t.Errorf("no fix for %s", result)
				}
			}
			if worst != c.worst || !strings.Contains(output, c.want) {
				t.Errorf("want %s and %q, got:\n%s", c.worst, c.want, output)
			}
		})
	}
}

func installed(t *testing.T, agent *agents.Agent) doctor.Doctor {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin"))
	write(t, home, "bin/elfhost", guard)
	write(t, home, "app/README", "")
	d := doctor.Doctor{
		Env:     agents.Env{Home: home, Cwd: filepath.Join(home, "app"), System: filepath.Join(home, "etc"), Getenv: func(string) string { return "" }},
		Command: setup.Command{Binary: filepath.Join(home, "bin", "elfhost"), Place: state.Place{Dir: gatetest.New(t, "").Dir, Home: home, Temp: []string{"/tmp"}}},
	}
	settings, err := setup.Open(agent, d.Env, d.Command)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(settings.Install(), settings.Save()); err != nil {
		t.Fatal(err)
	}
	return d
}

// write makes a file below home. One in bin is a shell script.
func write(t *testing.T, home, name, text string) {
	if strings.HasPrefix(name, "bin/") {
		text = "#!/bin/sh\n" + text
	}
	path := filepath.Join(home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(strings.ReplaceAll(text, "$HOME", home)), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func TestSwitchIsSeenFromASubfolder(t *testing.T) {
	for agent, file := range map[*agents.Agent][2]string{
		agents.ClaudeCode: {".claude/settings.json", `{"disableAllHooks":true}`},
		agents.Codex:      {".codex/config.toml", "features.hooks = false"},
		agents.GeminiCLI:  {".gemini/settings.json", `{"hooksConfig":{"enabled":false}}`},
	} {
		d := installed(t, agent)
		write(t, d.Env.Home, "app/"+file[0], file[1])
		write(t, d.Env.Home, "app/src/main.go", "")
		d.Env.Cwd = filepath.Join(d.Env.Home, "app", "src")
		if first := d.Agents(t.Context(), nil)[0]; first.Status != doctor.Fail || !strings.Contains(first.Finding, "hooks are disabled") {
			t.Errorf("got %s", first)
		}
	}
}
