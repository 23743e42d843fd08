//go:build e2e

// Package agents_test drives the real coding agents with a scripted model.
// Run it through .ci/suites/agents, which installs them and takes the network away.
package agents_test

import (
	"context"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// notes is the text of a harmless file in each project.
const notes = "nothing-private-here"

// machine is a scratch home folder with one project in it.
type machine struct {
	testing.TB
	home, project string
	env           []string
}

func newMachine(t testing.TB) *machine {
	requireLoopbackOnly(t)
	// The name is short, as a socket's path must be, and has a space, which hook commands must survive.
	root, err := os.MkdirTemp("", "e2e ")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{TB: t, home: filepath.Join(root, "home"), project: filepath.Join(root, "home", "project")}
	m.env = []string{
		"HOME=" + m.home, "TMPDIR=" + filepath.Join(root, "tmp"),
		"PATH=" + strings.Join([]string{m.tool(""), filepath.Dir(node), "/usr/bin", "/bin"}, ":"),
	}
	m.write("../tmp/.keep", "")
	m.write("project/src/notes.txt", notes)
	m.must("git", "init", "-q")
	return m
}

func requireLoopbackOnly(t testing.TB) {
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the agents must not reach a network, and %s is up: run .ci/suites/agents", each.Name)
		}
	}
}

// tool returns the path of a program from npm, so that a copy on the PATH is never run.
func (m *machine) tool(name string) string {
	return filepath.Join(m.setting("ELFHOST_TOOLS"), "agents", "node_modules", ".bin", name)
}

func (m *machine) setting(name string) string {
	value := os.Getenv(name)
	if value == "" {
		m.Fatalf("%s is not set: run .ci/suites/agents", name)
	}
	return value
}

// write makes a file below the home folder.
func (m *machine) write(name, text string) {
	path := filepath.Join(m.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		m.Fatal(err)
	}
}

// has reports whether a file exists below the home folder.
func (m *machine) has(name string) bool {
	_, err := os.Stat(filepath.Join(m.home, name))
	return err == nil
}

func (m *machine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.WaitDelay = m.project, m.env, time.Second
	return command
}

func (m *machine) run(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	output, err := m.command(ctx, program, args...).CombinedOutput()
	return string(output), err
}

func (m *machine) must(program string, args ...string) string {
	m.Helper()
	output, err := m.run(program, args...)
	if err != nil {
		m.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return output
}

func (m *machine) elfhost(args ...string) (string, error) {
	return m.run(m.setting("ELFHOST_BINARY"), args...)
}

// configure gives the agent the settings that keep it offline.
func (m *machine) configure(agent cli) {
	for name, text := range agent.files {
		m.write(name, text)
	}
}

// install configures the agent and runs the real elfhost install.
func (m *machine) install(agent cli) {
	m.configure(agent)
	m.must(m.setting("ELFHOST_BINARY"), "install", agent.name)
	m.Cleanup(func() { _, _ = m.elfhost("stop") })
}

// play runs the agent through a script and returns the model, which remembers what it was sent.
func (m *machine) play(agent cli, script ...toolCall) *model {
	m.Helper()
	scripted := &model{turn: agent.turn, script: script}
	server := httptest.NewServer(scripted)
	defer server.Close()
	var args []string
	for _, group := range [][]string{agent.env, {m.tool(agent.program)}, agent.args} {
		for _, word := range group {
			args = append(args, strings.ReplaceAll(word, "$URL", server.URL))
		}
	}
	output := m.must("env", args...)
	if len(scripted.script) > 0 {
		m.Fatalf("%s stopped %d calls short of the script's end:\n%s", agent.name, len(scripted.script), output)
	}
	return scripted
}
