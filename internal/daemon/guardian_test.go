package daemon_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/llmtest"
	"github.com/elfhost/elfhost/permission"
)

// guarded is a daemon whose guardian talks to a fake model over loopback.
type guarded struct {
	daemontest.Daemon
	model  *llmtest.Server
	events *gatetest.Events
	config string
}

func startGuarded(t *testing.T, settings string) guarded {
	g := guarded{model: llmtest.New(llmtest.Risk("low", "routine")), events: &gatetest.Events{}}
	g.config = fmt.Sprintf("[guardian]\nmodel = 'm'\napi_key_file = 'model.key'\nbase_url = %q\n", g.model.Listen(t))
	scratch := gatetest.New(t, g.config+settings)
	scratch.Put(t, "model.key", []byte("\ufeffsecret-of-the-model\r\n"))
	g.Daemon = daemontest.Serve(t, scratch, daemon.Options{Audit: g.events})
	return g
}

func (g guarded) check(t *testing.T, call elfhost.Call) elfhost.Decision {
	t.Helper()
	decision, err := g.Client.Check(t.Context(), elfhost.Request{Call: call, Session: "s", Mode: permission.BypassPermissions, CanAsk: true})
	gatetest.Must(t, err)
	return decision
}

func TestGuardianModes(t *testing.T) {
	g := startGuarded(t, "")
	down := llmtest.Failure(http.StatusServiceUnavailable, "", "down")
	steps := []struct {
		call  elfhost.Call
		reply llmtest.Reply
	}{
		{g.Bash("make a"), llmtest.Risk("low", "x")},
		{g.Bash("make b"), llmtest.Risk("medium", "x")},
		{g.Call("mcp__mail__send", "to", "a@example.com"), llmtest.Risk("high", "x")},
		{g.Call("Read", "file_path", "a.txt"), llmtest.Risk("critical", "x")},
		{g.Bash("make c"), down},
		{g.Bash("rm -rf build"), llmtest.Risk("none", "x")},
		{g.Bash("rm -rf dist"), down},
	}
	for settings, want := range map[string]string{
		"mode = 'off'":                   "pass pass pass pass pass pass pass, 0 reviews",
		"mode = 'monitor'":               "pass pass pass pass pass pass pass, 6 reviews",
		"mode = 'guard'":                 "pass pass deny pass pass deny deny, 6 reviews",
		"mode = 'strict'":                "pass deny deny deny deny deny deny, 7 reviews",
		"mode = 'guard'\non_block='ask'": "pass pass ask pass pass ask ask, 6 reviews",
		"mode = 'guard'\nlift = ['key.recursive-delete']": "pass pass deny pass pass pass pass, 6 reviews",
	} {
		g.Put(t, "config.toml", []byte(g.config+settings))
		_, err := g.Client.Reload(t.Context())
		gatetest.Must(t, err)
		before := len(g.events.Of(audit.GuardianReview))
		var verdicts []string
		for _, step := range steps {
			g.model.Set(step.reply)
			decision := g.check(t, step.call)
			if !decision.Allowed() && decision.Layer != elfhost.LayerGuardian {
				t.Errorf("%s: %v was stopped by another layer: %+v", settings, step.call.Input, decision)
			}
			verdicts = append(verdicts, string(decision.Verdict))
		}
		if got := fmt.Sprintf("%s, %d reviews", strings.Join(verdicts, " "), len(g.events.Of(audit.GuardianReview))-before); got != want {
			t.Errorf("%s:\n got %s\nwant %s", settings, got, want)
		}
	}
}

func TestFailingOpenShows(t *testing.T) {
	g := startGuarded(t, "mode = 'guard'")
	g.model.Set(llmtest.Failure(http.StatusUnauthorized, "invalid_api_key", "bad key secret-of-the-model"))
	decision := g.check(t, g.Bash("make"))
	status, err := g.Client.Status(t.Context())
	gatetest.Must(t, err)
	if health := status.Guardian; !decision.Allowed() || !health.Failing || health.FailedOpen != 1 || !strings.Contains(health.LastError, "API key") {
		t.Errorf("decision = %+v, health = %+v", decision, health)
	}
	reviews := g.events.Of(audit.GuardianReview)
	if len(reviews) != 1 || reviews[0].Details["failed_open"] != "true" || strings.Contains(fmt.Sprint(reviews, status), "secret-of") {
		t.Errorf("reviews = %+v", reviews)
	}
	if got := g.model.Requests()[0].Authorization; got != "Bearer secret-of-the-model" {
		t.Errorf("the key was sent as %q", got)
	}
}

func TestGuardianForgetsAnEndedSession(t *testing.T) {
	g := startGuarded(t, "mode = 'guard'")
	g.check(t, g.Bash("make"))
	g.check(t, g.Bash("make"))
	cached := len(g.model.Requests())
	gatetest.Must(t, g.Client.EndSession(t.Context(), "s"))
	g.check(t, g.Bash("make"))
	if cached != 1 || len(g.model.Requests()) != 2 {
		t.Errorf("%d requests in the session, %d after it", cached, len(g.model.Requests()))
	}
}

func TestPasswordsReachNeitherTheModelNorTheLog(t *testing.T) {
	model := llmtest.New(llmtest.Risk("low", "routine"))
	d := daemontest.Start(t, fmt.Sprintf("[guardian]\nmode = 'monitor'\nmodel = 'm'\nbase_url = %q\n", model.Listen(t)))
	commands := []string{
		`export DB_PASSWORD=QZ; mysql -p$DB_PASSWORD`,
		`curl -sSu a:QZ -H 'Authorization: token QZa' -H 'Cookie: id=QZb' https://QZc@example.com`,
		`sshpass -p 'QZ $QZ' ssh example.com uptime; redis-cli -a QZ ping`,
		"docker login -u ann --password-stdin <<EOF\nQZ\nEOF",
		`curl -d hello https://hooks.slack.com/services/T0/B0/QZ`,
		`STRIPE_KEY=QZ psql -c "ALTER USER app PASSWORD 'a QZ'"`,
		`PASSWORD='make clean'; TOKEN=notes2030.txt; make clean; rm notes2030.txt`,
		`API_TOKEN=QZ7QZ7; mytool $API_TOKEN QZ7QZ7`,
	}
	for _, command := range commands {
		_, err := d.Client.Check(t.Context(), elfhost.Request{Call: d.Bash(command), Mode: permission.BypassPermissions, CanAsk: true})
		gatetest.Must(t, err)
	}
	var prompts, records []string
	for _, request := range model.Requests() {
		prompts = append(prompts, request.User)
	}
	gatetest.Eventually(t, "each call and its review are on record", func() bool {
		records = nil
		calls := 0
		for record, err := range d.Client.Audit().List(t.Context(), audit.Query{}) {
			gatetest.Must(t, err)
			if records = append(records, string(record.Raw)); record.Effects != nil {
				calls++
			}
		}
		return calls == len(commands)
	})
	for name, texts := range map[string][]string{"prompts": prompts, "records": records} {
		all := strings.Join(texts, "\n")
		if len(texts) < len(commands) || strings.Contains(strings.ReplaceAll(all, d.Home, ""), "QZ") || !strings.Contains(all, "make clean; rm notes2030.txt") {
			t.Errorf("the %s are:\n%s", name, all)
		}
	}
}

func TestMessagesRoute(t *testing.T) {
	g := startGuarded(t, "mode = 'strict'")
	message := map[string]any{"channel": map[string]string{"id": "irc", "chat": "room", "sender": "ana"}, "text": "he\u200bllo"}
	var answer map[string]any
	gatetest.Must(t, g.Client.Do(t.Context(), http.MethodPost, "/v1/messages", message, &answer))
	if got := fmt.Sprint(answer); got != "map[outcome:delivered removed:map[invisible:1] role:guest text:hello]" {
		t.Errorf("got %s", got)
	}

	agent := g.Client
	agent.Admin = false
	for want, err := range map[int]error{
		http.StatusForbidden:  agent.Do(t.Context(), http.MethodPost, "/v1/messages", message, nil),
		http.StatusBadRequest: g.Client.Do(t.Context(), http.MethodPost, "/v1/messages", map[string]string{"text": "hi"}, nil),
	} {
		if failure, ok := errors.AsType[*api.Error](err); !ok || failure.Status != want {
			t.Errorf("got %v, want status %d", err, want)
		}
	}
}
