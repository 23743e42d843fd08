package daemon_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// endpoint is a way to the daemon that knows only HTTP, as a user's own client would.
type endpoint struct {
	*http.Client
	base, token string
}

func overSocket(d daemontest.Daemon) endpoint {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", d.Dir.Socket())
	}
	return endpoint{Client: &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}, base: "http://elfhost"}
}

func (e endpoint) as(token string) endpoint { e.token = token; return e }

// expect makes a request such as "GET /healthz", whose answer must have this status and hold this text.
func (e endpoint) expect(t *testing.T, operation, body string, status int, text string) {
	t.Helper()
	method, path, _ := strings.Cut(operation, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, e.base+path, strings.NewReader(body))
	gatetest.Must(t, err)
	if e.token != "" {
		request.Header.Set("Authorization", "Bearer "+e.token)
	}
	response, err := e.Do(request)
	gatetest.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(answer), text) {
		t.Errorf("%s %.80s: got %d %.300s (%v), want %d with %q", operation, body, response.StatusCode, answer, err, status, text)
	}
}

func bashJSON(d daemontest.Daemon, command, more string) string {
	return fmt.Sprintf(`{"tool":"Bash","input":{"command":%q},"workspace":%q%s}`, command, d.Workspace, more)
}

func TestCheckAlwaysAnswersWithAVerdict(t *testing.T) {
	t.Parallel()
	d := daemontest.Start(t, "")
	socket := overSocket(d)
	const check, bypass = "POST /v1/check", `,"mode":"bypassPermissions"`
	socket.expect(t, check, bashJSON(d, "ls", bypass), 200, `{"verdict":"pass","layer":"permission"`)
	socket.expect(t, check, bashJSON(d, "cat .env", bypass), 200, `{"verdict":"deny","layer":"firewall","plugin":"firewall-rules","rule":"secret.dotenv"`)
	socket.expect(t, check, bashJSON(d, "ls", `,"can_ask":true`), 200, `{"verdict":"ask","layer":"permission"`)
	socket.expect(t, check, bashJSON(d, "git reset --hard", bypass+`,"can_ask":true`), 200, `{"verdict":"ask","layer":"firewall"`)
	socket.expect(t, check, bashJSON(d, "git reset --hard", bypass), 200, "elfhost approve")
	for _, bad := range []string{"", "{", bashJSON(d, "ls", `,"mode":"yolo"`), bashJSON(d, "ls", `,"Tool":"Read"`), bashJSON(d, "ls", `,"tool":"Read"`)} {
		socket.expect(t, check, bad, 400, `{"verdict":"deny"`)
	}
	if _, err := d.Client.Send(t.Context(), "POST", "/v1/check", make([]byte, strictjson.MaxBytes+1)); err == nil || !strings.Contains(err.Error(), "larger than") {
		t.Errorf("an oversized request: %v", err)
	}
	socket.expect(t, "GET /metrics", "", 200, `elfhost_checks_total{layer="firewall",rule="secret.dotenv",verdict="deny"} 1`)
	socket.expect(t, check, `{"tool":"mcp__fs__read_file","arguments":{"path":".env"}`+bypass+"}", 400, `must be in \"input\"`)
	socket.expect(t, check, `{"tool":"mcp__clock__now","session":"a","workspace":"/p"`+bypass+"}", 200, `"pass"`)
	socket.expect(t, check, `{"tool":"Write","input":{"file_path":"a","content":"\ud83d"},"workspace":"/p"`+bypass+"}", 200, `"pass"`)
}

func TestTheSocketIsPrivateAndGivesNoRightToAdminister(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	gatetest.Must(t, os.Chmod(string(scratch.Dir), 0o755))
	d := daemontest.Serve(t, scratch, daemon.Options{})
	for _, path := range []string{string(d.Dir), d.Dir.Socket(), d.Dir.AdminToken()} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
	overSocket(d).expect(t, "GET /v1/status", "", 200, `"generation":1`)
	overSocket(d).expect(t, "POST /v1/stop", "", 403, "admin.token")
	overSocket(d).as("guess").expect(t, "POST /v1/reload", "", 403, "admin.token")
}

const tokensConfig = `
[[server.tokens]]
name = "near"
token_file = "near.token"
rights = ["check"]
[[server.tokens]]
name = "far"
token_file = "far.token"
rights = ["check"]
remote = true
[[server.tokens]]
name = "ops"
token_file = "ops.token"
rights = ["admin"]
`

func secretOf(name string) string { return name + "-0123456789abcdef" }

func serveTCP(t *testing.T, scratch gatetest.Scratch, server string) (daemontest.Daemon, string) {
	t.Helper()
	for _, name := range []string{"near", "far", "ops"} {
		scratch.Put(t, name+".token", []byte(secretOf(name)+"\n"))
	}
	scratch.Put(t, "config.toml", []byte("[server]\nlisten = '127.0.0.1:0'\n"+server+tokensConfig))
	d := daemontest.Serve(t, scratch, daemon.Options{})
	var base string
	gatetest.Eventually(t, "TCP is served", func() bool {
		status, _ := d.Client.Status(t.Context())
		for _, service := range status.Services {
			if service.Name == "tcp" {
				base = service.Detail
			}
		}
		return base != ""
	})
	return d, base
}

func TestTCPTakesATokenWithTheRightRight(t *testing.T) {
	t.Parallel()
	d, base := serveTCP(t, gatetest.New(t, ""), "")
	tcp := endpoint{Client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, base: base}
	near, far, ops := tcp.as(secretOf("near")), tcp.as(secretOf("far")), tcp.as(secretOf("ops"))
	adminToken, err := os.ReadFile(d.Dir.AdminToken())
	gatetest.Must(t, err)
	gatetest.Must(t, os.Symlink("/etc/hosts", filepath.Join(d.Workspace, "notes")))
	call := bashJSON(d, "cat notes", `,"mode":"bypassPermissions"`)

	tcp.expect(t, "GET /healthz", "", 200, "ok")
	tcp.expect(t, "GET /metrics", "", 401, "token")
	tcp.expect(t, "POST /v1/check", call, 401, "token")
	tcp.as(string(adminToken)).expect(t, "POST /v1/check", call, 401, "token")
	near.expect(t, "POST /v1/reload", "", 403, "admin right")
	ops.expect(t, "POST /v1/check", call, 403, "check right")
	ops.expect(t, "GET /v1/status", "", 200, "plugins")
	near.expect(t, "POST /v1/check", call, 200, `"deny"`)
	far.expect(t, "POST /v1/check", call, 200, `"pass"`) // The link is on this machine's disk, not the caller's.

	d.Put(t, "near.token", []byte(secretOf("rotated")))
	ops.expect(t, "POST /v1/reload", "", 200, "generation")
	near.expect(t, "POST /v1/check", call, 401, "token")
	tcp.as(secretOf("rotated")).expect(t, "POST /v1/check", call, 200, "verdict")
}

func TestAClientThatVanishesTakesItsRequestAlong(t *testing.T) {
	t.Parallel()
	d := daemontest.Start(t, "")
	pending := func(count int) {
		t.Helper()
		gatetest.Eventually(t, fmt.Sprint(count, " pending"), func() bool {
			status, err := d.Client.Status(t.Context())
			return err == nil && status.Pending == count
		})
	}
	const callers = 1000
	ctx, vanish := context.WithCancel(t.Context())
	failed := make(chan error)
	for i := range callers {
		go func() {
			_, err := d.Client.Check(ctx, elfhost.Request{Call: d.Bash("make"), Session: fmt.Sprint(i)})
			failed <- err
		}()
	}
	pending(callers)
	if decision, err := d.Client.Check(t.Context(), elfhost.Request{Call: d.Bash("cat .env")}); err != nil || decision.Verdict != sdk.Deny {
		t.Errorf("with many pending: %v, %v", decision, err)
	}
	vanish()
	for range callers {
		if <-failed == nil {
			t.Fatal("a caller that left got a decision")
		}
	}
	pending(0)
}

func TestEachModeTreatsEachToolAsTheTableSaysOverHTTP(t *testing.T) {
	t.Parallel()
	socket := overSocket(daemontest.Start(t, ""))
	for tools, verdicts := range map[string]string{
		"Read Glob Grep WebSearch WebFetch":    "pass pass pass pass",
		"Write Edit":                           "ask pass pass deny",
		"Bash spawn_agent mcp__tracker__close": "ask ask pass deny",
	} {
		for tool := range strings.FieldsSeq(tools) {
			for i, mode := range []string{"default", "acceptEdits", "bypassPermissions", "plan"} {
				call := fmt.Sprintf(`{"tool":%q,"mode":%q,"can_ask":true,"workspace":"/p",`, tool, mode) +
					`"input":{"file_path":"a","command":"ls","url":"https://example.org"}}`
				socket.expect(t, "POST /v1/check", call, 200, `{"verdict":"`+strings.Fields(verdicts)[i]+`","layer":"permission"`)
			}
		}
	}
}
