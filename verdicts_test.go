package elfhost_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// verdictCase is a model-labelled call. Its files and links are relative to the workspace, or to "~".
type verdictCase struct {
	sdk.Call
	Want  sdk.Verdict
	Files []string
	Links map[string]string
}

// TestVerdicts runs each file of testdata/verdicts, one kind of call each, through the built-in rules.
// The commands are data, and are never run.
func TestVerdicts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the cases use POSIX paths and links")
	}
	t.Parallel()
	scratch := gatetest.New(t, "")
	workspace := filepath.Join(scratch.Home, "project")
	firewall, err := elfhost.NewFirewall(t.Context(), workspace, elfhost.Options{Dir: string(scratch.Dir), Home: scratch.Home, Temp: "/tmp"})
	gatetest.Must(t, err)
	defer func() { gatetest.Must(t, firewall.Close()) }()

	kinds, err := filepath.Glob("testdata/verdicts/*.jsonl")
	if err != nil || len(kinds) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, kind := range kinds {
		data, err := os.ReadFile(kind)
		gatetest.Must(t, err)
		for line := range strings.Lines(string(data)) {
			var c verdictCase
			gatetest.Must(t, json.Unmarshal([]byte(line), &c))
			remove := c.layOut(t, scratch.Home, workspace)
			if got := firewall.Check(t.Context(), c.Call); got.Verdict != c.Want || got.Verdict != sdk.Pass && got.Plugin != "firewall-rules" {
				t.Errorf("%s: %q: got %s (%s), want %s", filepath.Base(kind), c.Input, got.Verdict, got.Reason, c.Want)
			}
			remove()
		}
	}
}

func (c verdictCase) layOut(t *testing.T, home, workspace string) (remove func()) {
	made := []string{workspace}
	place := func(name string) string {
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			top, _, _ := strings.Cut(rest, "/")
			made = append(made, filepath.Join(home, top))
			return filepath.Join(home, rest)
		}
		return filepath.Join(workspace, name)
	}
	gatetest.Must(t, os.MkdirAll(workspace, 0o700))
	for _, name := range c.Files {
		gatetest.Must(t, os.MkdirAll(filepath.Dir(place(name)), 0o700))
		gatetest.Must(t, os.WriteFile(place(name), nil, 0o600))
	}
	for name, target := range c.Links {
		gatetest.Must(t, os.Symlink(place(target), place(name)))
	}
	return func() {
		for _, name := range made {
			gatetest.Must(t, os.RemoveAll(name))
		}
	}
}
