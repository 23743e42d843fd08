package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// TestScripts runs the built program through testdata/script. Each script has a scratch $HOME,
// whose state folder is $STATE; its own files lie in $WORK, and the repository in $ROOT.
func TestScripts(t *testing.T) {
	if testing.Short() {
		t.Skip("the program under test is built without the race detector")
	}
	binary := clitest.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			tb := env.T().(testing.TB)
			scratch := gatetest.New(tb, "")
			env.Setenv("HOME", scratch.Home)
			env.Setenv("STATE", string(scratch.Dir))
			env.Setenv("ROOT", clitest.Root())
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Defer(func() { clitest.StopDaemon(tb, scratch) })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "module": module, "eventually": eventually},
	})
}

// exits STATUS PROGRAM ARGS... runs a program that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// module FILE NAME VERSION TEXT writes a plugin whose rule NAME.match denies any call that holds TEXT.
func module(ts *testscript.TestScript, _ bool, args []string) {
	finding := sdk.Finding{Verdict: sdk.Deny, Rule: args[1] + ".match", Reason: "mentions " + args[3]}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), wasmtest.FirewallIf(args[1], args[2], args[3], finding), 0o600))
}

// eventually TEXT PROGRAM ARGS... runs a program until it succeeds and prints TEXT.
func eventually(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if ts.Exec(args[1], args[2:]...) == nil && strings.Contains(ts.ReadFile("stdout"), args[0]) {
			return
		}
	}
	ts.Fatalf("never printed %q", args[0])
}
