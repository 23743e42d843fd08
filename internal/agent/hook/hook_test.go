package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/denials"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

type fakeDaemon struct {
	judge  func(context.Context) (elfhost.Decision, error)
	last   agents.Request
	starts int
	ended  []string
}

func (d *fakeDaemon) Start(context.Context) error {
	d.starts++
	return errors.New("a daemon that cannot start must not cost a session its workspace")
}

func (d *fakeDaemon) Judge(ctx context.Context, request agents.Request) (elfhost.Decision, error) {
	d.last = request
	return d.judge(ctx)
}

func (d *fakeDaemon) EndSession(ctx context.Context, id string) error {
	d.ended = append(d.ended, id)
	_, err := d.judge(ctx)
	return err
}

func ruling(r elfhost.Decision) func(context.Context) (elfhost.Decision, error) {
	return func(context.Context) (elfhost.Decision, error) { return r, nil }
}

func stalled(ctx context.Context) (elfhost.Decision, error) {
	<-ctx.Done()
	return elfhost.Decision{}, ctx.Err()
}

func newHook(t *testing.T, agent string, judge func(context.Context) (elfhost.Decision, error)) (Hook, *fakeDaemon) {
	daemon := &fakeDaemon{judge: judge}
	env := agents.Env{Cwd: "/launched", Getenv: func(string) string { return "" }}
	return Hook{Agent: agent, Dir: state.Dir(t.TempDir()), Env: env, Daemon: daemon, Timeout: DefaultTimeout}, daemon
}

func (h Hook) send(payload string) string {
	return string(h.Run(context.Background(), strings.NewReader(payload)))
}

func savedDenials(t *testing.T, h Hook) (saved []denials.Denial) {
	entries, err := denials.In(string(h.Dir)).List()
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		saved = append(saved, entry.Take())
	}
	return saved
}

const call = `{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/chosen","tool_name":"Bash","tool_input":{"command":"ls"}}`

func event(name, source, cwd string) string {
	return fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","source":%q,"cwd":%q}`, name, source, cwd)
}

func TestRulings(t *testing.T) {
	for _, c := range []struct {
		agent  string
		ruling elfhost.Decision
		want   string
	}{
		{"claude-code", elfhost.Decision{Verdict: sdk.Pass}, ""},
		{"codex", elfhost.Decision{Verdict: sdk.Pass, ApprovedBy: "ada"}, ""},
		{"claude-code", elfhost.Decision{Verdict: sdk.Pass, ApprovedBy: "ada"}, `"allow"`},
		{"claude-code", elfhost.Decision{Verdict: sdk.Ask, Reason: "risky"}, `"ask"`},
		{"codex", elfhost.Decision{Verdict: sdk.Ask, Reason: "risky"}, `"deny"`},
		{"claude-code", elfhost.Decision{ApprovedBy: "ada"}, `"deny"`},
		{"codex", elfhost.Decision{Verdict: sdk.Deny, Rule: "a.b", Reason: "secret", Hint: "Do without."}, `secret. Do without."`},
	} {
		h, _ := newHook(t, c.agent, ruling(c.ruling))
		if got := h.send(call); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s, %+v: got %q, want %q", c.agent, c.ruling, got, c.want)
		}
		if saved := savedDenials(t, h); len(saved) > 0 {
			t.Errorf("the daemon records its own verdicts, yet the hook saved %q", saved)
		}
	}
}

func TestEveryFailureDenies(t *testing.T) {
	pass := ruling(elfhost.Decision{Verdict: sdk.Pass})
	largest := call + strings.Repeat(" ", strictjson.MaxBytes-len(call))
	for want, c := range map[string]struct {
		agent, payload string
		judge          func(context.Context) (elfhost.Decision, error)
	}{
		"no socket": {"codex", call, func(context.Context) (elfhost.Decision, error) {
			return elfhost.Decision{Verdict: sdk.Pass}, errors.New("no socket")
		}},
		"internal error": {"codex", call, func(context.Context) (elfhost.Decision, error) { panic("oops") }},
		"within 5m20s":   {"codex", call, stalled},
		"cannot be read": {"codex", call[:40], pass},
		"larger than":    {"codex", largest + " ", pass},
		"unknown agent":  {"kodex", call, pass},
	} {
		synctest.Test(t, func(t *testing.T) {
			h, _ := newHook(t, c.agent, c.judge)
			if got := h.send(c.payload); !strings.Contains(got, `"deny"`) || !strings.Contains(got, want) || !strings.Contains(got, "elfhost doctor") {
				t.Errorf("got %q, want a denial that says %q", got, want)
			}
			if saved := savedDenials(t, h); len(saved) != 1 || !strings.Contains(saved[0].Cause, want) || !strings.HasPrefix(string(saved[0].Input), call[:40]) {
				t.Errorf("%s: saved %.200q", want, saved)
			}
		})
	}
	if testing.Short() {
		return
	}
	if h, _ := newHook(t, "codex", pass); h.send(largest) != "" {
		t.Error("a payload at the limit is denied")
	}
}

func TestInputThatNeverEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, _ := newHook(t, "gemini-cli", stalled)
		stdin, _ := io.Pipe()
		defer func() { _ = stdin.Close() }()
		start := time.Now()
		if got := string(h.Run(t.Context(), stdin)); !strings.HasPrefix(got, `{"decision":"deny"`) || time.Since(start) != inputTimeout {
			t.Errorf("got %q after %s", got, time.Since(start))
		}
	})
}

func TestWorkspaceIsFixedAtTheStart(t *testing.T) {
	h, daemon := newHook(t, "codex", ruling(elfhost.Decision{Verdict: sdk.Pass}))
	for _, step := range []struct{ event, want string }{
		{event("Stop", "", "/other"), "/launched"},
		{event("SessionStart", "startup", "/project"), "/project"},
		{event("SessionStart", "compact", "/other"), "/project"},
		{event("SessionStart", "resume", "/other"), "/project"},
		{event("SessionEnd", "", "/project"), "/launched"},
	} {
		if output := h.send(step.event) + h.send(call); output != "" || daemon.last.Call.Workspace != step.want || daemon.last.Call.Cwd != "/chosen" {
			t.Errorf("after %s: printed %q and sent %+v; want the workspace %s", step.event, output, daemon.last.Call, step.want)
		}
	}
	if daemon.starts != 3 || len(daemon.ended) != 1 {
		t.Errorf("the daemon was started %d times, and told of the ends %q", daemon.starts, daemon.ended)
	}
}

func TestSessionEndDoesNotWaitForAStalledDaemon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, _ := newHook(t, "codex", stalled)
		start := time.Now()
		if got := h.send(event("SessionEnd", "", "/project")); got != "" || time.Since(start) >= time.Second {
			t.Errorf("got %q after %s", got, time.Since(start))
		}
	})
}

func TestStoredSessions(t *testing.T) {
	fixture, err := os.ReadFile("testdata/session-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	store := sessions(t.TempDir())
	for text, want := range map[string]string{string(fixture): "/srv/app", `{"version":2,"workspace":"/x"}`: "", "{": ""} {
		if err := os.WriteFile(store.file("../s"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, _, err := store.workspace("../s"); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestOldestSessionIsEvicted(t *testing.T) {
	store := sessions(t.TempDir())
	for i := range maxSessions - 1 {
		file := store.file(strconv.Itoa(i))
		if err := errors.Join(os.WriteFile(file, nil, 0o600), os.Chtimes(file, time.Time{}, time.Unix(int64(i+1), 0))); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		id         string
		oldestKept bool
	}{{"fits", true}, {"one too many", false}} {
		if err := store.start(c.id, "/w"); err != nil {
			t.Fatal(err)
		}
		entries, _ := os.ReadDir(string(store))
		if _, err := os.Stat(store.file("0")); len(entries) != maxSessions || (err == nil) != c.oldestKept {
			t.Errorf("%s: %d records, and for the oldest: %v", c.id, len(entries), err)
		}
	}
}
