package replay_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost/internal/agent/transcript"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/plugin/replay"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestScan(t *testing.T) {
	t.Chdir(t.TempDir())
	_, rules := replay.RulesOf(t, "", replay.Stopping("a", "halt", sdk.Deny), replay.Stopping("b", "query", sdk.Ask))
	token := "ghp_" + strings.Repeat("a1B2", 9)
	text := "\uFEFF"
	for _, command := range []string{"ls", `query \u001b[2J; DB_PASSWORD=hunter22; zip -P 'a b' o f`, "halt " + token, "halt " + token, `halt <<EOF\nprivate\nEOF`, "halt more"} {
		text += `{"type":"assistant","cwd":"/w","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"` + command + "\"}}]}}\r\n"
	}
	gatetest.Must(t, os.WriteFile("t.log", []byte(text+`{"type":"assist`), 0o600))
	files, err := calls.Find("t.log")
	gatetest.Must(t, err)
	var export bytes.Buffer
	report, err := replay.Scan(t.Context(), rules, files, transcript.Start, &export, replay.Options{Examples: 2})
	gatetest.Must(t, err)
	want := `deny  a.halt  4 calls
      Bash: halt ghp_[masked]
        at t.log:3
      Bash: halt <<EOF ...
        at t.log:5

ask   b.query  1 call
      Bash: query \x1b[2J; DB_PASSWORD=[masked]; zip -P '[masked]' o f
        at t.log:2

6 calls in 1 transcript: 4 would be denied, 1 would ask, 1 would pass.
Skipped 1 unreadable line:
  t.log:7: it is not valid JSON
`
	if diff := cmp.Diff(want, report.String()); diff != "" {
		t.Error(diff)
	}
	for _, secret := range []string{token, "hunter22", "a b"} {
		if got := export.String(); strings.Contains(got, secret) || strings.Count(got, "\n") != 6 || strings.Count(got, `"masked":true`) != 3 {
			t.Errorf("looking for %s, the export is:\n%s", secret, got)
		}
	}
}
