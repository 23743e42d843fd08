package daemon_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

func TestEveryFaultFailsHealthAndTheDoctorWhileHooksAreServed(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	gatetest.Must(t, err)
	defer func() { _ = taken.Close() }()
	model := httptest.NewServer(http.NotFoundHandler())
	defer model.Close()
	const good = "firewall.deny = ['payroll']\n"
	d := daemontest.Start(t, good)
	d.Put(t, "ci.token", []byte(secretOf("ci")))
	socket := overSocket(d)
	for _, fault := range []struct{ part, config string }{
		{"policy", "junk"},
		{"policy", ""},
		{"guardian", good + fmt.Sprintf("guardian = {mode = 'guard', model = 'small', base_url = %q}", model.URL)},
		{"tcp", good + fmt.Sprintf("server = {listen = %q, tokens = [{name = 'ci', token_file = 'ci.token', rights = ['check']}]}", taken.Addr())},
	} {
		d.Put(t, "config.toml", []byte(fault.config))
		gatetest.Eventually(t, fault.part+" fails", func() bool {
			_, _ = d.Client.Check(t.Context(), elfhost.Request{Call: d.Bash("make"), Mode: permission.BypassPermissions})
			status, err := d.Client.Status(t.Context())
			return err == nil && slices.Equal(status.FailingParts(), []string{fault.part})
		})
		results := doctor.Daemon(t.Context(), d.Client)
		if !slices.ContainsFunc(results, func(r doctor.Result) bool { return r.Status == doctor.Fail && r.Subject == fault.part }) {
			t.Errorf("%s: the doctor says %v", fault.part, results)
		}
		socket.expect(t, "GET /healthz", "", 503, "failing: "+fault.part+";")
		socket.expect(t, "GET /livez", "", 200, "ok")
		var answer strings.Builder
		payload := strings.NewReader(`{"hook_event_name":"PreToolUse","cwd":"` + d.Workspace + `","tool_name":"Bash","tool_input":{"command":"cat payroll"}}`)
		if hook.Main("", append(d.Flags(), "codex"), payload, &answer, &answer); !strings.Contains(answer.String(), "config.deny") {
			t.Errorf("%s: the hook answers %s", fault.part, &answer)
		}

		gatetest.Must(t, os.WriteFile(d.Dir.Config(), []byte(good), 0o600))
		gatetest.Eventually(t, "health returns", func() bool { return d.Client.Do(t.Context(), http.MethodGet, "/healthz", nil, nil) == nil })
	}
}
