//go:build e2e && linux

// Package managed_test runs the built programs as root and as two users of one machine.
// Run it through .ci/suites/managed, which gives it a mount namespace.
package managed_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/testkit/etctest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// account runs shell commands as one user, with elfhost on the PATH.
type account struct {
	*testing.T
	home, programs string
	become         []string
}

// newMachine returns root's account on a machine with a nearly empty /etc.
func newMachine(t *testing.T) account {
	return account{T: t, home: t.TempDir(), programs: filepath.Dir(etctest.Mount(t, os.Getenv("ELFHOST_BINARY")))}
}

func (root account) addUser(id int) account {
	// The name is short, as a socket's path must be.
	home, err := os.MkdirTemp("", "user")
	gatetest.Must(root, err)
	gatetest.Must(root, os.Chown(home, id, id))
	user := account{root.T, home, root.programs, etctest.AddUser(root, id, home)}
	user.must("mkdir project .elfhost")
	root.Cleanup(func() {
		_, _ = user.run("elfhost stop")
		_ = os.RemoveAll(home)
	})
	return user
}

func (a account) run(script string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "env", slices.Concat(a.become, []string{"sh", "-ec", script, "sh"}, args)...)
	command.Dir, command.Env, command.WaitDelay = a.home, []string{"HOME=" + a.home, "PATH=" + a.programs + ":/usr/bin:/bin"}, time.Second
	output, err := command.CombinedOutput()
	return string(output), err
}

func (a account) must(script string, args ...string) string {
	a.Helper()
	output, err := a.run(script, args...)
	if err != nil {
		a.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

// expect runs a script that must succeed or fail, and print each of these.
func (a account) expect(succeeds bool, script string, wanted ...string) {
	a.Helper()
	output, err := a.run(script)
	if (err == nil) != succeeds || slices.ContainsFunc(wanted, func(want string) bool { return !strings.Contains(output, want) }) {
		a.Errorf("%s: %v, want %q in\n%s", script, err, wanted, output)
	}
}

// put replaces a file all at once.
func (a account) put(file, text string) {
	a.Helper()
	a.must(`umask 022; mkdir -p "${1%/*}"; printf %s "$2" >"$1.new"; mv "$1.new" "$1"`, file, text)
}

// hook returns the managed hook's answer to a command, which is never run. Its environment is one that a project could set.
func (a account) hook(command string) string {
	a.Helper()
	return a.must(`printf %s "$1" | ELFHOST_DIR=$HOME/other TMPDIR=/ HOME=/ elfhost-hook hook --system claude-code`,
		fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`, a.home+"/project", command))
}

// await waits until the hook's answer holds this text, or is a pass if that is empty.
func (a account) await(command, want string) {
	a.Helper()
	gatetest.Eventually(a, fmt.Sprintf("%s gets %q", command, want), func() bool {
		answer := a.hook(command)
		return strings.Contains(answer, want) && (want == "") == (answer == "")
	})
}
