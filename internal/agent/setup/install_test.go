package setup_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// user is a home folder with one agent's settings in it.
type user struct {
	*testing.T
	agent   *agents.Agent
	env     agents.Env
	command setup.Command
	file    string
}

func newUser(t *testing.T, agent *agents.Agent, settings string) *user {
	env := agents.Env{Home: t.TempDir(), Getenv: func(string) string { return "" }}
	u := &user{T: t, agent: agent, env: env, file: agent.Setup(env).File}
	u.command = setup.Command{Binary: "/bin/elfhost", Place: state.Place{Dir: gatetest.New(t, "").Dir, Home: "/h", Temp: []string{"/t"}}}
	if settings != "" {
		u.check(os.MkdirAll(filepath.Dir(u.file), 0o700))
		u.check(os.WriteFile(u.file, []byte(settings), 0o600))
	}
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) open() *setup.Settings {
	u.Helper()
	settings, err := setup.Open(u.agent, u.env, u.command)
	u.check(err)
	return settings
}

func (u *user) save(settings *setup.Settings) string {
	u.Helper()
	u.check(settings.Save())
	text, err := os.ReadFile(u.file)
	u.check(err)
	return string(text)
}

func (u *user) install() string {
	u.Helper()
	settings := u.open()
	u.check(settings.Install())
	return u.save(settings)
}

func (u *user) uninstall() string {
	u.Helper()
	settings := u.open()
	u.check(settings.Uninstall())
	return u.save(settings)
}

func TestFreshInstall(t *testing.T) {
	for agent, want := range map[*agents.Agent]string{
		agents.ClaudeCode: "PreToolUse 330 block, SessionStart 30 <nil>, SessionEnd 3 <nil>, PostToolUse 2 <nil>, PostToolUseFailure 2 <nil>, ",
		agents.Codex:      "PreToolUse 330 block, SessionStart 30 <nil>, SessionEnd 3 <nil>, PostToolUse 2 <nil>, ",
		agents.GeminiCLI:  "BeforeTool 330000 <nil>, SessionStart 30000 <nil>, SessionEnd 3000 <nil>, AfterTool 2000 <nil>, ",
	} {
		u := newUser(t, agent, "")
		if text := u.install(); !json.Valid([]byte(text)) {
			t.Errorf("not JSON:\n%s", text)
		}
		got := ""
		for _, h := range u.open().Hooks() {
			got += fmt.Sprintf("%s %v %v, ", h.Event, h.Fields["timeout"], h.Fields["onFailure"])
			if words := strings.Join(h.Words, " "); words != "/bin/elfhost --dir "+string(u.command.Dir)+" --home /h --temp /t hook "+agent.Name {
				t.Errorf("the command is %q", words)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", agent.Name, got, want)
		}
	}
	if setup.ToolTimeout <= hook.DefaultTimeout {
		t.Error("the agent would give up before the hook denies")
	}
}

func TestInstallAndUninstallLoseNothing(t *testing.T) {
	for name, original := range map[string]string{
		"empty":         "{}\n",
		"order":         "{\n    \"z\": 12345678901234567890,\n    \"a\": \"<\\u00e9>\"\n}",
		"tabs and CRLF": "{\r\n\t\"z\": 1.0\r\n}\r\n",
		"comments":      "// top\n{\n  /* a */ \"z\": 1 // last\n}\n// end\n",
		"only comments": "{\n  \"hooks\": {\n    // none yet\n  }\n}\n",
		"other hooks": `{
  "hooks": {
    "BeforeTool": [
      {"matcher": "x", "hooks": [{"type": "command", "command": "other hook gemini-cli"}]} // theirs
    ],
    "AfterTool": [{"hooks": [{"command": "elfhost hook gemini-cli; notify"}, {"command": "echo elfhost"}]}]
  }
}`,
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, agents.GeminiCLI, original)
			once := u.install()
			if strings.Count(once, "--dir") != 4 || strings.Contains(original, "\r") && strings.Count(once, "\r\n") != strings.Count(once, "\n") {
				t.Errorf("installed:\n%s", once)
			}
			again := u.open()
			if u.check(again.Install()); again.Diff() != "" {
				t.Errorf("a second install changes:\n%s", again.Diff())
			}
			if got := u.uninstall(); got != original {
				t.Errorf("after uninstall:\n%s\nwant:\n%s", got, original)
			}
		})
	}
}

func TestInstallReplacesOlderHooks(t *testing.T) {
	u := newUser(t, agents.Codex, `{"hooks":{"PreToolUse":[
		{"hooks":[{"command":"/old/gate --dir /d --home /h hook codex"},{"command":"first"}]},
		{"matcher":"Bash","hooks":[{"command":"elfhost hook codex"}]},
		{"hooks":[{"command":"second"} , {"command":"~/bin/elfhost hook codex"}, {"command":"elfhost-hook codex"}]}]}}`)
	text := u.install()
	var got []string
	for _, h := range u.open().Hooks()[:4] {
		got = append(got, fmt.Sprintf("%d.%d %.12s", h.Group, h.Index, h.Fields["command"]))
	}
	if want := "0.0 /bin/elfhost|0.1 first|1.0 second|0.0 /bin/elfhost"; strings.Join(got, "|") != want || !json.Valid([]byte(text)) {
		t.Errorf("got %q, want %q, in\n%s", got, want, text)
	}
}

func TestUnusableSettingsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": ":                  "line 2",
		`[]`:                          "JSON object",
		`{"a":1,"a":2}`:               "duplicate",
		"{\n\"a\":[1,]}":              "line 2 ends a list",
		"{} // note":                  "comments",
		`{"hooks":[]}`:                `"hooks" is not an object`,
		`{"hooks":{"SessionEnd":{}}}`: `"hooks.SessionEnd" is not a list`,
		"{}" + strings.Repeat(" ", setup.MaxSettingsBytes-1): "larger than",
	} {
		u := newUser(t, agents.ClaudeCode, text)
		settings, err := setup.Open(u.agent, u.env, u.command)
		if err == nil {
			err = settings.Install()
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), u.file) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
	newUser(t, agents.ClaudeCode, "{}"+strings.Repeat(" ", setup.MaxSettingsBytes-2)).open()
}

func TestSaveKeepsLinkAndMode(t *testing.T) {
	u := newUser(t, agents.ClaudeCode, "\uFEFF{}")
	target := filepath.Join(u.env.Home, "dotfile.json")
	u.check(errors.Join(os.Rename(u.file, target), os.Chmod(target, 0o640), os.Symlink("../dotfile.json", u.file)))
	text := u.install()
	info, err := os.Stat(target)
	u.check(err)
	if link, _ := os.Readlink(u.file); link != "../dotfile.json" || info.Mode() != 0o640 || !strings.Contains(text, "hook claude-code") {
		t.Errorf("link %q, mode %v, text %s", link, info.Mode(), text)
	}
}

func TestOwnFileComesAndGoes(t *testing.T) {
	for _, agent := range []*agents.Agent{agents.Copilot, agents.OpenCode} {
		u := newUser(t, agent, "")
		first := u.install()
		u.check(os.WriteFile(u.file, []byte("\uFEFF"+strings.ReplaceAll(first, "\n", "\r\n")), 0o600))
		if again := u.install(); strings.Count(again, "hook "+agent.Name) != strings.Count(first, "hook "+agent.Name) {
			t.Errorf("installing again gave %s", again)
		}
		settings := u.open()
		gatetest.Must(t, settings.Uninstall())
		u.check(settings.Save())
		if _, err := os.Stat(u.file); err == nil {
			t.Errorf("%s is left", u.file)
		}
	}
	u := newUser(t, agents.OpenCode, "export const Mine = 1\n")
	if _, err := setup.Open(u.agent, u.env, u.command); err == nil {
		t.Error("somebody else's plugin would be overwritten")
	}
}

func TestSettingsFolderVariables(t *testing.T) {
	env := agents.Env{Home: "/h", Getenv: func(name string) string { return "/" + name }}
	for i, want := range []string{"/CLAUDE_CONFIG_DIR/settings.json", "/CODEX_HOME/hooks.json", "/GEMINI_CLI_HOME/.gemini/settings.json",
		"/COPILOT_HOME/hooks/elfhost.json", "/XDG_CONFIG_HOME/opencode/plugins/elfhost.js"} {
		if got := agents.All[i].Setup(env).File; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCommandInARealShell(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	u := newUser(t, agents.GeminiCLI, "")
	u.command.Binary, u.command.Dir = filepath.Join(u.env.Home, "my tools $x"), u.command.Dir+` it's "here"`
	u.install()
	line := u.open().Hooks()[0].Fields["command"].(string)

	var exit *exec.ExitError
	if output, err := exec.Command("bash", "-c", line).Output(); !errors.As(err, &exit) || exit.ExitCode() != 2 || len(output) > 0 || len(exit.Stderr) == 0 {
		t.Errorf("a missing binary does not block: %v, %q", err, output)
	}
	u.check(os.WriteFile(u.command.Binary, []byte("#!/bin/sh\nprintf %s \"$2\"\n"), 0o700))
	if output, err := exec.Command("bash", "-c", line).Output(); err != nil || string(output) != string(u.command.Dir) {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestOneLineSettingsComeBackAsTheyWere(t *testing.T) {
	for _, text := range []string{`{"a":1}`, `{ "a": 1 }`, `{"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"}]}]}}`} {
		u := newUser(t, agents.ClaudeCode, text)
		if with, without := u.install(), u.uninstall(); with == text || without != text {
			t.Errorf("%s became %s, and then %s", text, with, without)
		}
	}
}
