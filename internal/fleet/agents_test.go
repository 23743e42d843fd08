package fleet

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// laptop is a home whose programs leave the file "ran" if they are started.
type laptop struct {
	doctor.Doctor
	t *testing.T
}

func newLaptop(t *testing.T) laptop {
	if runtime.GOOS == "windows" {
		t.Skip("hook commands need a POSIX shell")
	}
	s := gatetest.New(t, "")
	l := laptop{doctor.Doctor{Env: agents.Env{Home: s.Home, System: filepath.Join(s.Home, "etc")}, Command: setup.Command{Place: s.Place}}, t}
	t.Setenv("PATH", filepath.Join(s.Home, "bin"))
	for _, program := range []string{"bin/elfhost", "bin/codex"} {
		l.write(program, "#!/bin/sh\n: >"+filepath.Join(s.Home, "ran"))
	}
	return l
}

func (l laptop) write(name, text string) {
	path := filepath.Join(l.Env.Home, name)
	gatetest.Must(l.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)))
}

// install gives each of the user's variables the value moved.
func (l laptop) install(agent *agents.Agent, moved string) {
	l.Env.Cwd, l.Env.Getenv, l.Command.Binary = l.Env.Home, func(string) string { return moved }, filepath.Join(l.Env.Home, "bin", "elfhost")
	settings, err := setup.Open(agent, l.Env, l.Command)
	gatetest.Must(l.t, err)
	gatetest.Must(l.t, errors.Join(settings.Install(), settings.Save()))
}

// want takes no cause for an agent that is guarded.
func (l laptop) want(agent *agents.Agent, cause string) {
	l.t.Helper()
	got := l.Survey()
	if len(got) != 1 || got[0].Name != agent.Name || got[0].Guarded != (cause == "") || !strings.Contains(got[0].Cause, cause) {
		l.t.Errorf("%s: got %+v, want the cause %q", agent.Name, got, cause)
	}
	if _, err := os.Stat(filepath.Join(l.Env.Home, "ran")); err == nil {
		l.t.Error("a program was started")
	}
}

func TestEachAgentIsFoundWhereverItsSettingsAre(t *testing.T) {
	for agent, folder := range map[*agents.Agent]string{
		agents.ClaudeCode: ".claude", agents.Codex: ".codex", agents.GeminiCLI: ".gemini", agents.Copilot: ".copilot", agents.OpenCode: ".config/opencode",
	} {
		for _, moved := range []string{"", t.TempDir()} {
			l := newLaptop(t)
			l.write(folder+"/history", "")
			l.want(agent, "not installed")
			l.install(agent, moved)
			l.want(agent, map[*agents.Agent]string{agents.Codex: "untrusted"}[agent])
		}
	}
}

func TestAHookThatDoesNotGuard(t *testing.T) {
	for file, c := range map[string]struct{ text, cause string }{
		"etc/claude-code/managed-settings.json": {`{"disableAllHooks":true}`, "hooks are disabled"},
		".claude/settings.json":                 {"{,", "cannot be read"},
	} {
		l := newLaptop(t)
		l.install(agents.ClaudeCode, "")
		l.write(file, c.text)
		l.want(agents.ClaudeCode, c.cause)
	}
	l := newLaptop(t)
	other := l
	other.Command.Dir += "-other"
	other.install(agents.ClaudeCode, "")
	l.want(agents.ClaudeCode, "-other")
}
