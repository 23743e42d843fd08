package scan_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost/internal/agent/scan"
	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestCallsInTranscripts(t *testing.T) {
	var got []string
	var done, total int64
	scanner := scan.Scanner{
		Judge: func(_ context.Context, call sdk.Call) (sdk.Finding, *sdk.Effects) {
			got = append(got, fmt.Sprint(call.Workspace, " ", call.Cwd, " ", call.Tool, " ", call.Input))
			return sdk.Finding{Verdict: sdk.Pass}, nil
		},
		Progress: func(d, t int64, _ int) { done, total = d, t },
	}
	report, err := scanner.Scan(t.Context(), []string{"testdata"})
	if err != nil || report.Skipped != 0 || report.Files != 2 || done != total || total == 0 {
		t.Fatalf("got %+v, %v, after %d of %d bytes", report, err, done, total)
	}
	want := []string{
		"/w /w/lib Bash map[command:ls]",
		"/w /w/lib Read map[file_path:a.go]",
		"/w /w/lib Bash map[command:make]",
		`/w /w/docs Bash map[command:'echo' 'it'\''s']`,
		"/w /opt Bash map[command:pwd]",
		"/w /w/docs apply_patch map[command:PATCH]",
		"/w /w/docs mcp__fs__stat map[path:x]",
		"/w /w/my lib Bash map[command:du]",
		"/w /w/docs apply_patch map[command:*** Begin Patch\n*** Update File: /w/a\n*** Move to: /w/b\n*** Delete File: /w/c\n*** End Patch]",
		"/w /w/docs mcp__fs__list map[]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// byFirstWord takes a command's first word for its verdict.
var byFirstWord = scan.Scanner{
	Judge: func(_ context.Context, call sdk.Call) (sdk.Finding, *sdk.Effects) {
		word := strings.Fields(call.Input["command"].(string))[0]
		analyser, _ := effects.New(effects.Options{Home: "/home/dev"})
		found, _ := analyser.Analyse(call)
		return sdk.Finding{Verdict: sdk.Verdict(word), Rule: "test." + word}, found
	},
	Progress: func(int64, int64, int) {},
	Examples: 2,
}

func TestReport(t *testing.T) {
	t.Chdir(t.TempDir())
	token := "ghp_" + strings.Repeat("a1B2", 9)
	text := "\uFEFF"
	for _, command := range []string{"pass", `ask \u001b[2J; DB_PASSWORD=x; zip -P 'a b' o f`, "deny " + token, "deny " + token, `deny <<EOF\nprivate\nEOF`, "deny more"} {
		text += `{"type":"assistant","cwd":"/w","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"` + command + "\"}}]}}\r\n"
	}
	if err := os.WriteFile("t.log", []byte(text+`{"type":"assist`), 0o600); err != nil {
		t.Fatal(err)
	}
	report, err := byFirstWord.Scan(t.Context(), []string{"t.log"})
	if err != nil {
		t.Fatal(err)
	}
	want := `deny  test.deny  4 calls
      Bash: deny ghp_[masked]
        at t.log:3
      Bash: deny <<EOF ...
        at t.log:5

ask   test.ask  1 call
      Bash: ask \x1b[2J; DB_PASSWORD=[masked]; zip -P '[masked]' o f
        at t.log:2

6 calls in 1 transcript: 4 would be denied, 1 would ask, 1 would pass.
Skipped 1 unreadable line:
  t.log:7: it is not valid JSON
`
	if diff := cmp.Diff(want, report.String()); diff != "" {
		t.Error(diff)
	}
}

func TestNothingToScan(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		if _, err := byFirstWord.Scan(t.Context(), []string{path}); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
