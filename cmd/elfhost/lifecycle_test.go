//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func statusOf(t *testing.T, scratch gatetest.Scratch) (status api.Status) {
	t.Helper()
	gatetest.Eventually(t, "the daemon answers", func() bool {
		var err error
		status, err = client.Client{Place: scratch.Place}.Status(t.Context())
		return err == nil
	})
	return status
}

func TestRacingClientsStartOneDaemonAndReplaceItAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	t.Cleanup(func() { clitest.StopDaemon(t, scratch) })
	program, err := os.ReadFile(clitest.Binary(t))
	gatetest.Must(t, err)
	installed := filepath.Join(t.TempDir(), "elfhost")
	installAndRace := func() int {
		// A process forked while the file is open for writing would make it busy.
		syscall.ForkLock.RLock()
		err := atomic.WriteFile(installed, bytes.NewReader(program))
		syscall.ForkLock.RUnlock()
		gatetest.Must(t, err)
		gatetest.Must(t, os.Chmod(installed, 0o700))
		var clients sync.WaitGroup
		for range 20 {
			clients.Go(func() {
				command := exec.Command(installed, "audit", "list")
				command.Env = append(clitest.Env(scratch), "AGENT_KEY=secret")
				if output, err := command.CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, output)
				}
			})
		}
		clients.Wait()
		if t.Failed() {
			t.FailNow()
		}
		return statusOf(t, scratch).PID
	}
	first := installAndRace()
	if environment, err := os.ReadFile("/proc/" + strconv.Itoa(first) + "/environ"); runtime.GOOS == "linux" && (err != nil || bytes.Contains(environment, []byte("AGENT_KEY"))) {
		t.Errorf("the daemon's environment is %q (%v)", environment, err)
	}
	if second := installAndRace(); second == first {
		t.Error("the old daemon still serves")
	}
	log, err := os.ReadFile(scratch.Dir.Log())
	if starts := strings.Count(string(log), "serving: socket"); err != nil || starts != 2 {
		t.Errorf("%d daemons started (%v):\n%s", starts, err, log)
	}
}

func TestAClientSaysWhyTheDaemonCannotStart(t *testing.T) {
	t.Parallel()
	output, err := clitest.Command(t, gatetest.New(t, "\nbogus = 1"), "audit", "list").CombinedOutput()
	if err == nil || !strings.Contains(string(output), `line 2: unknown key "bogus"`) {
		t.Errorf("%v: %s", err, output)
	}
}

func TestSignalsReloadAndStop(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	daemon := clitest.Command(t, scratch, "serve")
	gatetest.Must(t, daemon.Start())
	statusOf(t, scratch)
	gatetest.Must(t, daemon.Process.Signal(syscall.SIGHUP))
	gatetest.Eventually(t, "a reload", func() bool { return statusOf(t, scratch).Generation == 2 })
	gatetest.Must(t, daemon.Process.Signal(syscall.SIGTERM))
	gatetest.Must(t, daemon.Wait())
	if _, err := os.Stat(scratch.Dir.Socket()); err == nil {
		t.Error("the socket was left behind")
	}
}
