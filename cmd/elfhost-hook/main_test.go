//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestNothingSlowToStartIsLinked(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", ".").Output()
	gatetest.Must(t, err)
	for name := range strings.FieldsSeq(string(output)) {
		host, _, _ := strings.Cut(name, "/")
		thirdParty := strings.Contains(host, ".") && !strings.HasPrefix(name, "github.com/elfhost/elfhost/")
		if thirdParty || slices.Contains([]string{"net", "os/user", "runtime/cgo", "encoding/json", "regexp"}, name) {
			t.Errorf("the hook links %s", name)
		}
	}
}

func TestInstalledBesideElfhost(t *testing.T) {
	if testing.Short() {
		t.Skip("the programs under test are built without the race detector")
	}
	scratch := gatetest.New(t, "")
	t.Cleanup(func() { clitest.StopDaemon(t, scratch) })
	large, small := filepath.Join(scratch.Home, "bin", "elfhost"), filepath.Join(scratch.Home, "bin", "elfhost-hook")
	gatetest.Must(t, exec.Command("go", "build", "-o", small, ".").Run())
	gatetest.Must(t, exec.Command("cp", clitest.Binary(t), large).Run())
	run := func(stdin string, argv ...string) string {
		command := exec.Command(argv[0], argv[1:]...)
		command.Dir, command.Env, command.Stdin = scratch.Workspace, clitest.Env(scratch), strings.NewReader(stdin)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%q: %v: %s", argv, err, output)
		}
		return string(output)
	}
	expect := func(command, want string) {
		t.Helper()
		payload := fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`, scratch.Workspace, command)
		if got := run(payload, small, "claude-code"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	daemonPID := func() int {
		status, err := client.Client{Place: scratch.Place}.Status(t.Context())
		gatetest.Must(t, err)
		return status.PID
	}

	// The shared cache is left out, to see install fill one.
	gatetest.Must(t, os.Remove(scratch.Dir.Cache()))
	run("", large, "install", "claude-code")
	settings, _ := os.ReadFile(filepath.Join(scratch.Home, ".claude", "settings.json"))
	if compiled, _ := os.ReadDir(scratch.Dir.Cache()); strings.Count(string(settings), small+" ") != 5 || len(compiled) == 0 {
		t.Errorf("install compiled %v, and wrote %s", compiled, settings)
	}
	expect("ls", "")
	expect("cp other "+small, "gate.binary")
	expect("cp other "+large, "gate.binary")
	expect("cat "+large+" > copy", "gate.binary")
	expect("sha256sum "+large+" > sums", "")
	expect("echo {} | elfhost-hook claude-code", "gate.command")
	if report := run("", large, "doctor"); strings.Contains(report, "warn") {
		t.Error(report)
	}

	before := daemonPID()
	gatetest.Must(t, os.Chtimes(large, time.Time{}, time.Now().Add(time.Minute)))
	if expect("ls", ""); daemonPID() == before {
		t.Error("the daemon of the earlier build still serves")
	}

	clitest.StopDaemon(t, scratch)
	gatetest.Must(t, os.Remove(large))
	expect("ls", large+": no such file")
}
