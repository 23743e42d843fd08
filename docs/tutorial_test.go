// Package docs_test holds the manual to what the program does.
package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// TestTutorial runs the page's commands in one shell, and looks for the output that it shows, in order.
func TestTutorial(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || testing.Short() {
		t.Skip("it needs bash, and runs the compiler")
	}
	page, err := os.ReadFile("tutorial.md")
	gatetest.Must(t, err)
	var script, shown []string
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			if line[0] == '$' || line[0] == '>' {
				script = append(script, line[min(2, len(line)):])
			} else {
				shown = append(shown, strings.Split(line, "...")...)
			}
		}
	}

	// The scratch state folder, with its warm cache, becomes the one that the page names.
	scratch := gatetest.New(t, "")
	practice := filepath.Join(scratch.Workspace, "state")
	gatetest.Must(t, os.Rename(string(scratch.Dir), practice))
	scratch.Dir = state.Dir(practice)
	defer clitest.StopDaemon(t, scratch)
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	gatetest.Must(t, err)

	shell := exec.CommandContext(t.Context(), "bash", "-ec", strings.Join(script, "\n"))
	shell.Dir = scratch.Workspace
	shell.Env = append(clitest.Env(scratch), "GOPROXY=off", "GOCACHE="+strings.TrimSpace(string(goCache)),
		"PATH="+filepath.Dir(clitest.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := shell.CombinedOutput()
	if err != nil || len(shown) == 0 {
		t.Fatalf("%v\n%s", err, output)
	}
	rest, found := string(output), false
	for _, line := range shown {
		if _, rest, found = strings.Cut(rest, line); !found {
			t.Fatalf("the page shows %q, but the output is\n%s", line, output)
		}
	}
}
