package elfhost_test

import (
	"context"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

type testGate struct {
	*elfhost.Gate
	gatetest.Scratch
}

// openTestGate opens a Gate on a scratch folder. With no sink it writes the real audit log.
func openTestGate(tb testing.TB, config string, sink audit.Sink) testGate {
	tb.Helper()
	scratch := gatetest.New(tb, config)
	gate, err := elfhost.Open(tb.Context(), elfhost.Options{Dir: string(scratch.Dir), Home: scratch.Home, Temp: scratch.Temp[0], Audit: sink})
	gatetest.Must(tb, err)
	tb.Cleanup(func() { gatetest.Must(tb, gate.Close()) })
	return testGate{gate, scratch}
}

// waiting starts a check and returns its pending request, and a way to get its decision.
func (g testGate) waiting(ctx context.Context, t *testing.T, request elfhost.Request) (permission.Pending, <-chan elfhost.Decision) {
	t.Helper()
	decided := make(chan elfhost.Decision, 1)
	go func() { decided <- g.Check(ctx, request) }()
	gatetest.Eventually(t, "a request is pending", func() bool {
		if len(decided) > 0 {
			t.Fatalf("decided without a person: %v", <-decided)
		}
		return len(g.Permissions().Pending()) > 0
	})
	return g.Permissions().Pending()[0], decided
}

func (g testGate) answered(t *testing.T, request elfhost.Request, behavior permission.Behavior) elfhost.Decision {
	t.Helper()
	pending, decided := g.waiting(t.Context(), t, request)
	_, err := g.Permissions().Resolve(pending.ID, permission.Answer{Behavior: behavior, By: "ada"})
	gatetest.Must(t, err)
	return <-decided
}

func TestEachModeTreatsEachToolAsTheTableSays(t *testing.T) {
	t.Parallel()
	g := openTestGate(t, "[tools.lookup]\nsafe = true", nil)
	modes := []permission.Mode{permission.Default, permission.AcceptEdits, permission.BypassPermissions, permission.Plan}
	const readOnly, edit, sensitive = "pass pass pass pass", "ask pass pass deny", "ask ask pass deny"
	for _, row := range []struct {
		call sdk.Call
		want string
	}{
		{g.Call("Read", "file_path", "a.go"), readOnly},
		{g.Call("ListDir", "path", "."), readOnly},
		{g.Call("Glob", "pattern", "*.go"), readOnly},
		{g.Call("Grep", "pattern", "main"), readOnly},
		{g.Call("WebSearch", "query", "go"), readOnly},
		{g.Call("WebFetch", "url", "https://example.org"), readOnly},
		{g.Call("list_skills"), readOnly},
		{g.Call("read_skill"), readOnly},
		{g.Call("lookup"), readOnly},
		{g.Call("Notify"), "pass pass pass deny"},
		{g.Call("SessionsYield"), "pass pass pass deny"},
		{g.Call("SessionsHistory"), "pass pass pass deny"},
		{g.Call("Write", "file_path", "a.go", "content", "x"), edit},
		{g.Call("Edit", "file_path", "a.go"), edit},
		{g.Bash("go vet"), sensitive},
		{g.Call("spawn_agent"), sensitive},
		{g.Call("mcp__tracker__close"), sensitive},
		{g.Call("Unheard"), sensitive},
		{g.Bash("git reset --hard"), "ask ask ask deny"},
		{g.Call("Read", "file_path", ".env"), "deny deny deny deny"},
	} {
		for i, want := range strings.Fields(row.want) {
			if got := g.Check(t.Context(), elfhost.Request{Call: row.call, Mode: modes[i], CanAsk: true}); string(got.Verdict) != want {
				t.Errorf("%s %v in %s: got %v, want %s", row.call.Tool, row.call.Input, modes[i], got, want)
			}
		}
	}
}

func TestARequestCanOnlyTightenTheConfiguredMode(t *testing.T) {
	t.Parallel()
	g := openTestGate(t, "[permission]\nmode = 'acceptEdits'", audit.Discard)
	write := g.Call("Write", "file_path", "a.go", "content", "x")
	for _, c := range []struct {
		call sdk.Call
		mode permission.Mode
		want sdk.Verdict
	}{
		{write, "", sdk.Pass}, {write, permission.Default, sdk.Ask}, {write, permission.Plan, sdk.Deny},
		{g.Bash("ls"), permission.BypassPermissions, sdk.Ask}, {write, "yolo", sdk.Deny},
	} {
		if got := g.Check(t.Context(), elfhost.Request{Call: c.call, Mode: c.mode, CanAsk: true}); got.Verdict != c.want {
			t.Errorf("%s in %q: got %v, want %s", c.call.Tool, c.mode, got, c.want)
		}
	}
}

func TestAllowingASessionCoversNoAskNoDenyAndNoOtherSession(t *testing.T) {
	t.Parallel()
	g := openTestGate(t, "", audit.Discard)
	if d := g.answered(t, elfhost.Request{Call: g.Bash("make"), Session: "one"}, permission.AllowSession); !d.Allowed() || d.ApprovedBy != "ada" {
		t.Fatal(d)
	}
	expect := func(session, command string, want sdk.Verdict) {
		t.Helper()
		if got := g.Check(t.Context(), elfhost.Request{Call: g.Bash(command), Session: session, CanAsk: true}); got.Verdict != want {
			t.Errorf("%s in session %s: got %v, want %s", command, session, got, want)
		}
	}
	expect("one", "make test", sdk.Pass)
	expect("one", "git reset --hard", sdk.Ask)
	expect("one", "cat .env", sdk.Deny)
	expect("two", "make test", sdk.Ask)
	g.EndSession("one")
	expect("one", "make test", sdk.Ask)
}

func TestEachCallLeavesOneRecordOfTheRightType(t *testing.T) {
	t.Parallel()
	events := new(gatetest.Events)
	g := openTestGate(t, "", events)
	bypass := func(command string) elfhost.Decision {
		return g.Check(t.Context(), elfhost.Request{Call: g.Bash(command), Mode: permission.BypassPermissions})
	}
	decisions := []elfhost.Decision{
		bypass("ls"), bypass("cat .env"), bypass("elfhost stop"), bypass("git reset --hard"),
		g.answered(t, elfhost.Request{Call: g.Bash("git reset --hard")}, permission.Allow),
		g.answered(t, elfhost.Request{Call: g.Bash("ls")}, permission.Deny),
	}
	g.Put(t, "config.toml", []byte("[permission]\ntimeout = '1ms'"))
	gatetest.Must(t, g.Reload(t.Context()))
	decisions = append(decisions, g.Check(t.Context(), elfhost.Request{Call: g.Bash("ls")}))

	want := []string{
		"decision info pass permission", "firewall_block warn deny firewall", "command_blocked critical deny firewall",
		"permission_denied warn deny permission", "permission_granted info pass permission",
		"permission_denied warn deny permission", "permission_timeout warn deny permission",
	}
	records := events.Of(audit.CallDecided, audit.FirewallBlock, audit.CommandBlocked, audit.PermissionDenied, audit.PermissionGranted, audit.PermissionTimeout)
	if len(records) != len(want) {
		t.Fatalf("%d records for %d calls", len(records), len(want))
	}
	for i, r := range records {
		got := strings.Join([]string{string(r.Type), string(r.Severity), string(decisions[i].Verdict), string(decisions[i].Layer)}, " ")
		if got != want[i] || r.Decision.Verdict != decisions[i].Verdict || r.Effects == nil || r.Decision.Plugins["firewall-rules"] == "" {
			t.Errorf("call %d: got %q with %+v, want %q", i, got, r.Decision, want[i])
		}
	}
	if granted := records[4]; granted.Actor != "ada" || granted.Decision.Firewall != sdk.Ask {
		t.Errorf("the approval was recorded as %+v", granted)
	}
}

func TestLeavingOrClosingDeniesWhatIsPending(t *testing.T) {
	t.Parallel()
	events := new(gatetest.Events)
	g := openTestGate(t, "", events)
	ctx, leave := context.WithCancel(t.Context())
	_, decided := g.waiting(ctx, t, elfhost.Request{Call: g.Bash("make")})
	leave()
	if d := <-decided; d.Verdict != sdk.Deny || len(g.Permissions().Pending()) != 0 {
		t.Errorf("after leaving: %v", d)
	}

	_, decided = g.waiting(t.Context(), t, elfhost.Request{Call: g.Bash("make")})
	gatetest.Must(t, g.Close())
	if denials := events.Of(audit.PermissionDenied); len(denials) != 2 || (<-decided).Allowed() {
		t.Errorf("%d denials were recorded before Close returned", len(denials))
	}
	if d := g.Check(t.Context(), elfhost.Request{Call: g.Call("Read", "file_path", "a.go")}); d.Verdict != sdk.Deny {
		t.Errorf("a closed gate answered %v", d)
	}
}

func TestACallWithOnlyACwdHasThatAsItsWorkspace(t *testing.T) {
	g := openTestGate(t, "", audit.Discard)
	call := g.Bash("rm a.txt")
	call.Workspace, call.Cwd = "", g.Workspace
	if d := g.Check(t.Context(), elfhost.Request{Call: call, Mode: permission.BypassPermissions}); !d.Allowed() {
		t.Errorf("got %v", d)
	}
}

func TestNamesAreBounded(t *testing.T) {
	t.Parallel()
	events := new(gatetest.Events)
	g := openTestGate(t, "", events)
	for size, refused := range map[int]bool{1024: false, 1025: true} {
		name := strings.Repeat("n", size)
		for _, request := range []elfhost.Request{
			{Call: g.Call(name)},
			{Call: g.Bash("ls"), Session: name},
			{Call: g.Bash("ls"), Channel: &permission.Channel{ID: "a", Chat: "b", Sender: name[2:]}},
		} {
			request.Mode = permission.BypassPermissions
			if got := g.Check(t.Context(), request); (got.Rule == "elfhost.bad-call") != refused {
				t.Errorf("%d bytes: got %.200v", size, got)
			}
		}
		message := elfhost.Message{Channel: permission.Channel{ID: "a", Chat: "b", Sender: "c"}, Text: "hi", Session: name}
		if _, err := g.Receive(t.Context(), message); (err != nil) != refused {
			t.Errorf("a message with %d bytes: got %v", size, err)
		}
	}
	for _, event := range events.Of(audit.FirewallBlock) {
		if event.Tool+event.Session != "" || event.Details != nil {
			t.Errorf("a refused name is in %.200v", event)
		}
	}
}

func TestACallerThatHasLeftIsDeniedAndBlamesNoPlugin(t *testing.T) {
	t.Parallel()
	g := openTestGate(t, "", nil)
	ctx, leave := context.WithCancel(t.Context())
	leave()
	if got := g.Check(ctx, elfhost.Request{Call: g.Bash("ls"), Mode: permission.BypassPermissions}); got.Verdict != sdk.Deny || got.Rule != "" {
		t.Errorf("got %v", got)
	}
}
