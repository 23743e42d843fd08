package daemon_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/agent/denials"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAHooksOwnDenialsAreRecordedOnce(t *testing.T) {
	scratch, secret := gatetest.New(t, ""), strings.Repeat("Zq9", 12)
	folder := denials.In(string(scratch.Dir))
	save := func(session, tool, input string) {
		payload := fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":%q,"cwd":%q,"tool_name":%q,"tool_input":%s}`, session, scratch.Workspace, tool, input)
		gatetest.Must(t, folder.Save(denials.Denial{Agent: "claude-code", Cause: "no socket", Input: []byte(payload)}))
	}
	save("command", "Bash", `{"command":"sshpass -p `+secret+` ssh host"}`)
	save("write", "Write", `{"file_path":"notes","content":"`+secret+`"}`)
	save("too long", "Write", `{"file_path":"notes","content":"`+strings.Repeat(secret, denials.MaxBytes)+`"}`)
	backup := t.TempDir()
	gatetest.Must(t, os.CopyFS(backup, os.DirFS(string(folder))))

	d := daemontest.Serve(t, scratch, daemon.Options{})
	gatetest.Eventually(t, "the daemon takes the denials unasked", func() bool { entries, _ := folder.List(); return len(entries) == 0 })
	d.Stop()
	// As if the daemon had been killed before it removed them.
	gatetest.Must(t, os.CopyFS(string(folder), os.DirFS(backup)))
	d = daemontest.Serve(t, scratch, daemon.Options{})
	save("later", "Read", `{"file_path":"notes"}`)

	var got []string
	for r, err := range d.Client.Audit().List(t.Context(), audit.Query{Verdict: sdk.Deny}) {
		gatetest.Must(t, err)
		got = append(got, fmt.Sprint(r.Session, ": ", r.Tool, " ", r.Effects != nil))
		if strings.Contains(string(r.Raw), secret) || r.Type != audit.HookDenied || r.Decision.Reason != "no socket" || r.Details["agent"] != "claude-code" {
			t.Errorf("got %s", r.Raw)
		}
	}
	entries, err := folder.List()
	if want := "command: Bash true, write: Write true, too long: Write false, later: Read true"; strings.Join(got, ", ") != want || len(entries) > 0 || err != nil {
		t.Errorf("got %q; %d still wait (%v)", got, len(entries), err)
	}
}
