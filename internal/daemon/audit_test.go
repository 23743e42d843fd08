package daemon_test

import (
	"errors"
	"iter"
	"net/http"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func checkAudited(t *testing.T, d daemontest.Daemon, call sdk.Call) {
	t.Helper()
	_, err := d.Client.Check(t.Context(), elfhost.Request{Call: call, Session: "s", Mode: permission.BypassPermissions})
	gatetest.Must(t, err)
}

func TestListedRecordsVerifyElsewhere(t *testing.T) {
	d := daemontest.Start(t, "")
	secret := strings.Repeat("Zq9", 12)
	checkAudited(t, d, d.Bash("echo '<é\u2028>' && echo ghp_"+secret))
	checkAudited(t, d, d.Call("Write", "file_path", d.Workspace+"/notes", "content", secret))
	checkAudited(t, d, d.Bash("cat > notes <<'END'\n"+secret+"\nEND"))
	checkAudited(t, d, d.Bash("git commit -m \"$(cat <<END\n"+secret+"\nEND\n)\""))

	var elsewhere audit.Verifier
	calls := 0
	for record, err := range d.Client.Audit().List(t.Context(), audit.Query{}) {
		gatetest.Must(t, errors.Join(err, elsewhere.Add(record.Raw)))
		if strings.Contains(string(record.Raw), secret) {
			t.Errorf("the secret is in %s", record.Raw)
		}
		if record.Decision != nil && record.Effects != nil {
			calls++
		}
	}
	want, err := d.Client.Audit().Verify(t.Context(), "")
	gatetest.Must(t, err)
	if got, err := elsewhere.Finish(); err != nil || got != want || calls != 4 {
		t.Errorf("%d calls; got %+v, %v; want %+v", calls, got, err, want)
	}
}

func TestAFollowerHearsThatTheDaemonStopped(t *testing.T) {
	d := daemontest.Start(t, "")
	next, stop := iter.Pull2(d.Client.Audit().Follow(t.Context(), audit.Query{Session: "s"}))
	defer stop()
	for _, command := range []string{"echo before", "echo after"} {
		checkAudited(t, d, d.Bash(command))
		if record, err, _ := next(); err != nil || !strings.Contains(string(record.Raw), command) {
			t.Fatalf("got %s, %v", record.Raw, err)
		}
	}
	d.Stop()
	if _, err, _ := next(); err == nil || !strings.Contains(err.Error(), "stopped") {
		t.Errorf("got %v", err)
	}
}

func TestAuditRequestsThatAreRefused(t *testing.T) {
	d := daemontest.Start(t, "")
	agent := d.Client
	agent.Admin = false
	for _, path := range []string{"/v1/audit?limit=0", "/v1/audit?tool=%zz", "/v1/audit/follow?colour=red", "/v1/audit/verify?head=abc", "/v1/audit/verify?haed=abc"} {
		for want, err := range map[int]error{
			http.StatusBadRequest: d.Client.Do(t.Context(), http.MethodGet, path, nil, nil),
			http.StatusForbidden:  agent.Do(t.Context(), http.MethodGet, path, nil, nil),
		} {
			if refusal, ok := errors.AsType[*api.Error](err); !ok || refusal.Status != want {
				t.Errorf("%s: got %v, want status %d", path, err, want)
			}
		}
	}
}
