package hook

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/internal/agent/denials"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

const call = `{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/w","tool_name":"Bash","tool_input":{"command":"ls"}}`

// rig is a state folder whose daemon cannot be started.
type rig struct {
	*testing.T
	gatetest.Scratch
}

func newRig(t *testing.T) rig { return rig{t, gatetest.New(t, "")} }

// serve puts a handler in the daemon's place.
func (r rig) serve(handler http.HandlerFunc) {
	listener, err := net.Listen("unix", r.Dir.Socket())
	gatetest.Must(r, err)
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	r.Cleanup(func() { _ = server.Close() })
}

func (r rig) run(stdin io.Reader, args ...string) string {
	var stdout, stderr bytes.Buffer
	if status := Main(r.Dir.Join("no-such-program"), append(r.Flags(), args...), stdin, &stdout, &stderr); status != 0 || stderr.Len() > 0 {
		r.Errorf("status %d: %s", status, &stderr)
	}
	return stdout.String()
}

func (r rig) send(payload string, args ...string) string {
	return r.run(strings.NewReader(payload), args...)
}

func (r rig) saved(folder denials.Folder) (saved []denials.Denial) {
	entries, err := folder.List()
	gatetest.Must(r, err)
	for _, entry := range entries {
		saved = append(saved, entry.Take())
	}
	return saved
}

func stall(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func respond(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestEventAndAnswerAreForwarded(t *testing.T) {
	t.Setenv("CLAUDE_PROJECT_DIR", "/my\nproject")
	cwd, _ := os.Getwd()
	r := newRig(t)
	r.serve(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		event, err := DecodeEvent(body)
		if err != nil || event.Agent != "codex" || event.Cwd != cwd || event.ProjectDir != "/my\nproject" {
			t.Errorf("got %q, %v", event, err)
		}
		_, _ = w.Write(EncodeAnswer(event.Payload))
	})
	for _, payload := range []string{"", call} {
		if got := r.send(payload, "codex") + r.send(payload, "hook", "codex", "--timeout=1m"); got != payload+payload {
			t.Errorf("got %q", got)
		}
	}
	if saved := r.saved(denials.In(string(r.Dir))); len(saved) > 0 {
		t.Errorf("the daemon records its own verdicts, yet the hook saved %q", saved)
	}
	if _, err := DecodeEvent([]byte(`{"call":{"tool":"Bash"}}`)); err != errVersion {
		t.Errorf("an older hook's request: %v", err)
	}
}

func TestEveryFailureDeniesAndIsSaved(t *testing.T) {
	for _, c := range []struct {
		want    string
		handler http.HandlerFunc
		timeout string
	}{
		{"cannot start", nil, "1m"},
		{"nothing came within", stall, "300ms"},
		{"was lost", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "1m"},
		{"was lost", respond(200, ""), "1m"},
		{"was lost", respond(200, version+separator+`{"hookSpec`), "1m"},
		{"different versions", respond(200, `{"verdict":"pass"}`), "1m"},
		{"different versions", respond(200, "elfhost hook 3"+separator+separator), "1m"},
		{"a \"<b>\"\n\\", respond(400, `{"error":"a \"\u003cb>\"\n\\"}`), "1m"},
		{"status 404", respond(404, "not found"), "1m"},
	} {
		r := newRig(t)
		if c.handler != nil {
			r.serve(c.handler)
		}
		var answer struct {
			Reason string `json:"reason"`
		}
		got := r.send(call, "codex", "--timeout", c.timeout)
		if err := json.Unmarshal([]byte(got), &answer); err != nil || !strings.Contains(answer.Reason, c.want) {
			t.Errorf("got %q (%v), want a denial that says %q", got, err, c.want)
		}
		if saved := r.saved(denials.In(string(r.Dir))); len(saved) != 1 || !strings.Contains(saved[0].Cause, c.want) || string(saved[0].Input) != call {
			t.Errorf("%s: saved %q", c.want, saved)
		}
	}
}

// Each shape is one that the agent was seen to block on.
func TestOwnDenialFitsTheSender(t *testing.T) {
	const (
		gemini  = `{"decision":"deny","reason":WHY}`
		anybody = `{"decision":"block","reason":WHY,"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":WHY}`
		copilot = anybody + `,"permissionDecision":"deny","permissionDecisionReason":WHY}`
	)
	cause := errors.New("\xff\x00")
	for _, c := range []struct{ agent, payload, want string }{
		{"claude-code", call, anybody + "}"},
		{"claude-code", `{"timestamp":1,"toolName":"bash"}`, copilot},
		{"codex", `{"tool_input":{"timestamp":1}}`, anybody + "}"},
		{"gemini-cli", `{"hook_event_name":"BeforeTool"}`, gemini},
		{"gemini-cli", call, anybody + "}"},
		{"", "", anybody + "}"},
	} {
		h := hook{event: Event{Agent: c.agent, Payload: []byte(c.payload)}}
		want := strings.ReplaceAll(c.want, "WHY", `"`+FailureOpening+"\uFFFD"+`\u0000`+FailureClosing+`"`) + "\n"
		if got := string(h.deny(cause)); got != want {
			t.Errorf("%s, %s:\n got %swant %s", c.agent, c.payload, got, want)
		}
	}
}

func TestOnlyASessionsStartAndEndFailSilently(t *testing.T) {
	for payload, silent := range map[string]bool{
		`{"hook_event_name":"SessionStart","cwd":"/tools"}`:                                              true,
		`{"hook_event_name":"sessionEnd"}`:                                                               true,
		`{"hook_event_name":"PreToolUse","tool_name":"x","tool_input":{"hook_event_name":"SessionEnd"}}`: false,
		`{"toolName":"x","toolArgs":{"hook_event_name":"SessionStart"}}`:                                 false,
		`{}`: false,
	} {
		r := newRig(t)
		got, missed := r.send(payload, "codex"), r.saved(Missed(r.Dir))
		if (got == "") != silent || (len(missed) == 1) != silent {
			t.Errorf("%s: printed %q, and left %q", payload, got, missed)
		}
	}
}

func TestSessionEndDoesNotWaitForAStalledDaemon(t *testing.T) {
	r := newRig(t)
	r.serve(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/livez" {
			t.Error("the hook waited until it doubted the daemon")
		}
		stall(w, request)
	})
	if got := r.send(`{"hook_event_name":"SessionEnd"}`, "codex"); got != "" {
		t.Errorf("got %q", got)
	}
}

// The gate lets an agent run a program of its own with --help, or with no operand.
func TestMisuseSendsNothing(t *testing.T) {
	r := newRig(t)
	r.serve(func(http.ResponseWriter, *http.Request) { t.Error("the daemon was asked") })
	for _, args := range []string{"", "hook", "help codex", "codex --bogus", "codex --help"} {
		var stdout bytes.Buffer
		status := Main("", append(r.Flags(), strings.Fields(args)...), strings.NewReader(`{"hook_event_name":"SessionEnd"}`), &stdout, io.Discard)
		if status != 2 && !strings.Contains(stdout.String(), `"deny"`) || len(r.saved(Missed(r.Dir))) > 0 {
			t.Errorf("%q: status %d, %s", args, status, &stdout)
		}
	}
}

func TestInputThatNeverEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, _ := io.Pipe()
		defer func() { _ = stdin.Close() }()
		start := time.Now()
		if got := newRig(t).run(stdin, "gemini-cli"); !strings.HasPrefix(got, `{"decision":"deny"`) || time.Since(start) != inputTimeout {
			t.Errorf("got %q after %s", got, time.Since(start))
		}
	})
}

func TestAfterACallNothingBlocksAndNoContentIsKept(t *testing.T) {
	const rest = `"tool_input":{"a":["private\\",{"tool_use_id":"}"}]},"tool_response":"private \ud83d\", }"`
	for _, stalled := range []bool{false, true} {
		r := newRig(t)
		if stalled {
			r.serve(stall)
		}
		got := r.send("\uFEFF{\n"+rest+`, "hook_event_name" : "PostToolUse","tool_use_id":"t1"}`, "claude-code") +
			r.send(`{"hook_event_name":"AfterTool",`+rest+`}`, "gemini-cli") +
			r.send(`{"hook_event_name":"PostToolUse","tool_response":"`+strings.Repeat("x", maxPayload), "codex")
		missed := r.saved(Missed(r.Dir))
		if got != "" || len(missed) != 1 || !strings.HasSuffix(string(missed[0].Input), `{"hook_event_name":"PostToolUse","tool_use_id":"t1"}`) {
			t.Errorf("printed %q, and left %q", got, missed)
		}
	}
}

func TestACallCannotPassForAReport(t *testing.T) {
	for _, payload := range []string{
		`{"tool_input":{"hook_event_name":"PostToolUse"},"hook_event_name":"PreToolUse"}`,
		`{"toolName":"x","toolArgs":"\",\"hook_event_name\":\"PostToolUse\",\""}`,
		`{"hook_event_name":"PostToolUse","hook_event_name":"PreToolUse"}`,
	} {
		if got := newRig(t).send(payload, "codex"); !strings.Contains(got, `"deny"`) {
			t.Errorf("%s: got %q", payload, got)
		}
	}
}
