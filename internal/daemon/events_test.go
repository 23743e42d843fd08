package daemon_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/llmtest"
	"github.com/elfhost/elfhost/permission"
)

func TestEachSecurityEventComesFromARealFlow(t *testing.T) {
	model := llmtest.New(llmtest.Risk("low", "routine"))
	config := fmt.Sprintf("[guardian]\nmode = 'guard'\nmodel = 'm'\nbase_url = %q\n[inbound]\nburst = 1\nper_minute = 1\n", model.Listen(t))
	d, ctx := daemontest.Start(t, config), t.Context()

	check := func(call elfhost.Call) error {
		_, err := d.Client.Check(ctx, elfhost.Request{Call: call})
		return err
	}
	answer := func(behavior permission.Behavior) error {
		decided := checkLater(ctx, d, elfhost.Request{Call: d.Bash("make " + string(behavior))})
		_, err := d.Client.Resolve(ctx, pendingRequests(t, d, 1)[0].ID, permission.Answer{Behavior: behavior})
		<-decided
		return err
	}
	say := func(sender, risk string) error {
		model.Set(llmtest.Risk(risk, "graded "+risk))
		message := elfhost.Message{Channel: permission.Channel{ID: "irc", Chat: "room", Sender: sender}, Text: "hello"}
		return d.Client.Do(ctx, http.MethodPost, "/v1/messages", message, nil)
	}
	for _, step := range []struct {
		event audit.Type
		holds string
		flow  func() error
	}{
		{audit.FirewallBlock, "secret.dotenv", func() error { return check(d.Call("Read", "file_path", ".env")) }},
		{audit.CommandBlocked, "elfhost stop", func() error { return check(d.Bash("elfhost stop")) }},
		{audit.PermissionGranted, "make allow", func() error { return answer(permission.Allow) }},
		{audit.PermissionDenied, "make deny", func() error { return answer(permission.Deny) }},
		{audit.PermissionTimeout, "make late", func() error {
			d.Put(t, "config.toml", []byte(config+"[permission]\ntimeout = '1ms'"))
			_, err := d.Client.Reload(ctx)
			gatetest.Must(t, err)
			return check(d.Bash("make late"))
		}},
		{audit.GuardianReview, "ships it", func() error {
			model.Set(llmtest.Risk("high", "ships it"))
			return check(d.Bash("make release"))
		}},
		{audit.PromptReview, "graded low", func() error { return say("ana", "low") }},
		{audit.RateLimited, "irc:ana", func() error { return say("ana", "low") }},
		{audit.InjectionDetected, "graded critical", func() error { return say("eve", "critical") }},
		{audit.UserCreated, "irc:bo", func() error { return d.Client.AddUser(ctx, permission.User{ID: "irc:bo", Role: permission.Member}) }},
		{audit.RoleChanged, "admin", func() error { return d.Client.SetRole(ctx, "irc:bo", permission.Admin) }},
		{audit.UserDeleted, "irc:bo", func() error { return d.Client.RemoveUser(ctx, "irc:bo") }},
	} {
		before := len(storedRecords(t, d, step.event))
		gatetest.Must(t, step.flow())
		if added := storedRecords(t, d, step.event)[before:]; len(added) != 1 || !strings.Contains(added[0], step.holds) {
			t.Errorf("%s: the log gained %q, want one record with %q", step.event, added, step.holds)
		}
	}
}

func storedRecords(t *testing.T, d daemontest.Daemon, event audit.Type) (lines []string) {
	t.Helper()
	for record, err := range d.Client.Audit().List(t.Context(), audit.Query{Types: []audit.Type{event}}) {
		gatetest.Must(t, err)
		lines = append(lines, string(record.Raw))
	}
	return lines
}
