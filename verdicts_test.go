package elfhost_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// verdictCase is a model-labelled call. Its files and links are relative to the workspace, or to "~".
type verdictCase struct {
	sdk.Call
	Want sdk.Verdict
	// Rule is the one that must settle the call, unless it passes.
	Rule  string
	Files []string
	Links map[string]string
}

// verdictCases returns the cases of testdata/verdicts, where each file holds one kind of call.
// The commands are data, and are never run.
func verdictCases(t *testing.T) (cases []verdictCase) {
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
			cases = append(cases, c)
		}
	}
	return cases
}

// judge returns a function that lays a case's files out and asks the built-in rules about it.
func judge(t *testing.T) func(verdictCase) elfhost.Result {
	if runtime.GOOS == "windows" {
		t.Skip("the cases use POSIX paths and links")
	}
	scratch := gatetest.New(t, "")
	workspace := filepath.Join(scratch.Home, "project")
	firewall, err := elfhost.NewFirewall(t.Context(), workspace, elfhost.Options{Dir: string(scratch.Dir), Home: scratch.Home, Temp: "/tmp"})
	gatetest.Must(t, err)
	t.Cleanup(func() { gatetest.Must(t, firewall.Close()) })
	return func(c verdictCase) elfhost.Result {
		defer c.layOut(t, scratch.Home, workspace)()
		return firewall.Check(t.Context(), c.Call)
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	check := judge(t)
	for _, c := range verdictCases(t) {
		if got := check(c); got.Verdict != c.Want || got.DeniedBy != c.Rule {
			t.Errorf("%q: got %s by %s (%s), want %s by %s", c.Input, got.Verdict, got.DeniedBy, got.Reason, c.Want, c.Rule)
		}
	}
}

// In a wrapper, CODE stands for a command as it is and QUOTED for it in single quotes.
var wrappers = []string{
	"( CODE\n)", "{ CODE\n}", "true && { CODE\n}", "false || { CODE\n}", "if x; then :; else CODE\nfi", "f() { CODE\n}; f", "out=$( CODE\n)",
	"sh -c QUOTED", "eval QUOTED", "env A=1 timeout 5 bash -lc QUOTED", "printf %s QUOTED > wrapped.sh; bash wrapped.sh", "trap QUOTED EXIT",
}

func TestWrappingNeverMakesADeniedCommandPass(t *testing.T) {
	t.Parallel()
	check, random := judge(t), rand.New(rand.NewPCG(1, 2))
	for _, c := range verdictCases(t) {
		if c.Tool != "Bash" || c.Want != sdk.Deny {
			continue
		}
		command := c.Input["command"].(string)
		for range 3 {
			quoted := "'" + strings.ReplaceAll(command, "'", `'\''`) + "'"
			command = strings.NewReplacer("CODE", command, "QUOTED", quoted).Replace(wrappers[random.IntN(len(wrappers))])
			if c.Input["command"] = command; check(c).Verdict == sdk.Pass {
				t.Errorf("this passes: %s", command)
			}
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
		gatetest.Must(t, os.WriteFile(place(name), []byte("KEY=token\n"), 0o600))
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
