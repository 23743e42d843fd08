//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func expectRun(t *testing.T, command *exec.Cmd, status int, text string) {
	t.Helper()
	if output, err := command.CombinedOutput(); command.ProcessState.ExitCode() != status || !strings.Contains(string(output), text) {
		t.Errorf("%q: %v: %s\nwant status %d and %q", command.Args[1:], err, output, status, text)
	}
}

func TestAFrozenDaemonIsNamedAndEnded(t *testing.T) {
	for _, listening := range []bool{true, false} {
		t.Run(fmt.Sprint("listening=", listening), func(t *testing.T) {
			t.Parallel()
			scratch := gatetest.New(t, "")
			daemon := clitest.Command(t, scratch, "serve")
			gatetest.Must(t, daemon.Start())
			defer func() { _, _ = daemon.Process.Kill(), daemon.Wait() }()
			pid := fmt.Sprint("pid ", statusOf(t, scratch).PID)
			gatetest.Must(t, daemon.Process.Signal(syscall.SIGSTOP))
			commands := []string{"status", "reload", "doctor"}
			if !listening {
				gatetest.Must(t, os.Remove(scratch.Dir.Socket()))
				commands = commands[:2]
			}
			var running sync.WaitGroup
			for _, name := range commands {
				command := clitest.Command(t, scratch, name)
				running.Go(func() { expectRun(t, command, 1, pid) })
			}
			running.Wait()
			expectRun(t, clitest.Command(t, scratch, "stop"), 0, "Stopped "+pid)
			expectRun(t, clitest.Command(t, scratch, "status"), 1, "not running")
		})
	}
}

// TestDeafDaemon is the process that the next test kills.
func TestDeafDaemon(t *testing.T) {
	dir := os.Getenv("DEAF_DAEMON_DIR")
	if dir == "" {
		t.Skip("another test runs this")
	}
	signal.Ignore(syscall.SIGTERM)
	defer state.Dir(dir).MarkDaemon()()
	fmt.Println("marked")
	_, _ = os.Stdin.Read(make([]byte, 1))
}

func TestADaemonThatIgnoresTheRequestToEndIsKilled(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	deaf := exec.Command(os.Args[0], "-test.run=^TestDeafDaemon$")
	deaf.Env = []string{"DEAF_DAEMON_DIR=" + string(scratch.Dir)}
	_, err := deaf.StdinPipe()
	gatetest.Must(t, err)
	stdout, err := deaf.StdoutPipe()
	gatetest.Must(t, err)
	gatetest.Must(t, deaf.Start())
	bufio.NewScanner(stdout).Scan()
	gatetest.Must(t, client.Client{Place: scratch.Place}.Kill(t.Context(), client.NotAnswering{PID: scratch.Dir.DaemonPID()}))
	if err := deaf.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("it ended with %v", err)
	}
}

func TestRootLeavesNothingInAUsersStateFolder(t *testing.T) {
	t.Parallel()
	const user = 4242
	scratch := gatetest.New(t, "")
	home := filepath.Join(scratch.Home, "user")
	folder := filepath.Join(home, ".elfhost")
	gatetest.Must(t, os.Mkdir(home, 0o700))
	if os.Geteuid() != 0 || os.Chown(home, user, user) != nil {
		t.Skip("it takes root")
	}
	tryAll := func(mustStayEmpty string) {
		for _, args := range []string{"check ls", "serve", "audit list", "install claude-code", "doctor", "plugin list"} {
			expectRun(t, clitest.Command(t, scratch, append(strings.Fields(args), "--home", home)...), 1, "run elfhost as that user")
		}
		expectRun(t, clitest.Command(t, scratch, "--home", home, "hook", "claude-code"), 0, `"deny"`)
		expectRun(t, clitest.Command(t, scratch, "--home", home, "stop"), 0, "not running")
		if left, _ := os.ReadDir(mustStayEmpty); len(left) > 0 {
			t.Errorf("root left %v", left)
		}
	}
	tryAll(home)
	gatetest.Must(t, os.Mkdir(folder, 0o700))
	gatetest.Must(t, state.Dir(folder).CheckOwner()) // Root's own, wherever it lies.
	gatetest.Must(t, os.Chown(folder, user, user))
	tryAll(folder)
}

func TestNoHookIsInstalledThatCouldNotWork(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	scratch.Put(t, "file", nil)
	for folder, cause := range map[string]string{strings.Repeat("x", 100): "too long", "file": "not usable"} {
		expectRun(t, clitest.Command(t, scratch, "--dir", scratch.Dir.Join(folder), "install", "claude-code"), 1, cause)
	}
	if _, err := os.Stat(filepath.Join(scratch.Home, ".claude")); err == nil {
		t.Error("the agent's settings were written")
	}
}
