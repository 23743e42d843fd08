//go:build unix

package main

import (
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/permission"
)

func mustVerify(t *testing.T, scratch gatetest.Scratch) {
	t.Helper()
	if output, err := clitest.Command(t, scratch, "audit", "verify").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestADaemonThatCannotBeReachedMakesWay(t *testing.T) {
	for _, name := range []string{"elfhost.sock", "admin.token", "."} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scratch := gatetest.New(t, "")
			var log strings.Builder
			daemon := clitest.Command(t, scratch, "serve")
			daemon.Stderr = &log
			gatetest.Must(t, daemon.Start())
			statusOf(t, scratch)
			gatetest.Must(t, os.Rename(scratch.Dir.Join(name), scratch.Home+"/removed"))
			gatetest.Must(t, scratch.Dir.Create())
			_ = os.Symlink(wasmtest.CacheDir(), scratch.Dir.Cache())

			hook := clitest.Command(t, scratch, "hook", "claude-code")
			hook.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","cwd":"/p","tool_name":"Bash","tool_input":{"command":"ls"}}`)
			if output, err := hook.CombinedOutput(); err != nil || len(output) > 0 {
				t.Errorf("the hook: %v: %s", err, output)
			}
			if err := daemon.Wait(); err == nil || !strings.Contains(log.String(), "has been removed") {
				t.Errorf("the old daemon: %v: %s", err, &log)
			}
			mustVerify(t, scratch)
		})
	}
}

func TestKillsUnderLoadPassNothingAndLeaveALogThatVerifies(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	for kill := range 4 {
		daemon := clitest.Command(t, scratch, "serve")
		gatetest.Must(t, daemon.Start())
		statusOf(t, scratch)
		var callers sync.WaitGroup
		var answered atomic.Int64
		for _, request := range []elfhost.Request{
			{Call: scratch.Bash("cat .env"), Mode: permission.BypassPermissions},
			{Call: scratch.Call("Write", "file_path", "/etc/hosts")},
			{Call: scratch.Bash("make")}, // It is pending at the kill.
		} {
			callers.Go(func() {
				for {
					decision, err := client.Client{Place: scratch.Place}.Check(t.Context(), request)
					if decision.Allowed() {
						t.Errorf("%v passed", request.Input)
					}
					if err != nil {
						return
					}
					answered.Add(1)
				}
			})
		}
		gatetest.Eventually(t, "calls are answered", func() bool { return answered.Load() > int64(60*kill) })
		gatetest.Must(t, daemon.Process.Kill())
		_ = daemon.Wait()
		callers.Wait()
	}
	mustVerify(t, scratch)
}
