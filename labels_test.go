package elfhost_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/shadow"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// labelling is a plugin that leaves labels on calls which mention word.
func labelling(name, word string, labels ...string) []byte {
	return wasmtest.FirewallIfElse(name, "1.0.0", word, sdk.Answer{Labels: labels}, sdk.Answer{})
}

func (g testGate) put(t *testing.T, file string, wasm []byte) {
	t.Helper()
	g.Put(t, file, wasm)
	gatetest.Must(t, g.Reload(t.Context()))
}

// bypassing checks a command for a caller whose own prompt takes the asks, if it has one.
func (g testGate) bypassing(t *testing.T, session, command string, canAsk bool) elfhost.Decision {
	return g.Check(t.Context(), elfhost.Request{Call: g.Bash(command), Session: session, Mode: permission.BypassPermissions, CanAsk: canAsk})
}

// labelsOf returns the labels that a session's next call carries, from its audit record.
func (g testGate) labelsOf(t *testing.T, events *gatetest.Events, session string) []string {
	t.Helper()
	if d := g.bypassing(t, session, "true", false); !d.Allowed() {
		t.Fatal(d)
	}
	recorded := events.Of(audit.CallDecided)
	return recorded[len(recorded)-1].Effects.Labels
}

func TestLabels(t *testing.T) {
	events := new(gatetest.Events)
	g := openTestGate(t, "", events)
	g.put(t, "plugins/reader.wasm", labelling("reader", "customers", "seen"))
	expect := func(session string, want ...string) {
		t.Helper()
		if got := g.labelsOf(t, events, session); !slices.Equal(got, want) {
			t.Errorf("the session %q has %q, want %q", session, got, want)
		}
	}

	t.Run("only a call that is let through leaves them", func(t *testing.T) {
		g.bypassing(t, "passed", "cat customers", false)
		g.bypassing(t, "handed over", "sudo cat customers", true)
		g.answered(t, elfhost.Request{Call: g.Bash("sudo cat customers"), Session: "approved"}, permission.Allow)
		g.bypassing(t, "denied", "cat customers .env", true)
		g.bypassing(t, "nobody to ask", "sudo cat customers", false)
		g.answered(t, elfhost.Request{Call: g.Bash("sudo cat customers"), Session: "refused"}, permission.Deny)
		g.bypassing(t, "", "cat customers", false)
		for _, session := range []string{"passed", "handed over", "approved"} {
			expect(session, "seen")
		}
		for _, session := range []string{"denied", "nobody to ask", "refused", ""} {
			expect(session)
		}
	})

	t.Run("a caller cannot bring its own", func(t *testing.T) {
		call := g.Bash("sh x.sh")
		call.Labels = []string{"downloaded:*"}
		if d := g.Check(t.Context(), elfhost.Request{Call: call, Mode: permission.BypassPermissions}); !d.Allowed() {
			t.Error(d)
		}
	})

	t.Run("a new label does not undo an always", func(t *testing.T) {
		request := elfhost.Request{Call: g.Bash("touch a"), Session: "always", CanAsk: true}
		g.answered(t, elfhost.Request{Call: request.Call, Session: "always"}, permission.Always)
		g.bypassing(t, "always", "cat customers", false)
		if d := g.Check(t.Context(), request); !d.Allowed() {
			t.Error(d)
		}
	})

	t.Run("a full session fails the plugin and keeps what it has", func(t *testing.T) {
		many := make([]string, sdk.MaxLabels)
		for i := range many {
			many[i] = fmt.Sprint("n", i)
		}
		g.put(t, "plugins/greedy.wasm", wasmtest.FirewallIfElse("greedy", "1.0.0", "overflow", sdk.Answer{Labels: []string{"one more"}}, sdk.Answer{Labels: many}))
		g.bypassing(t, "full", "cat customers", false)
		d := g.bypassing(t, "full", "echo overflow", true)
		if d.Verdict != sdk.Deny || d.Plugin != "greedy" || d.Rule != "elfhost.plugin-failed" || !strings.Contains(d.Reason, "257 labels") {
			t.Errorf("%+v", d)
		}
		expect("full", slices.Sorted(slices.Values(append(many, "seen")))...)
		gatetest.Must(t, os.Remove(g.Dir.Join("plugins", "greedy.wasm")))
		gatetest.Must(t, g.Reload(t.Context()))
	})

	t.Run("a shadow plugin's are its own", func(t *testing.T) {
		again := sdk.Answer{Findings: []sdk.Finding{{Verdict: sdk.Deny, Rule: "trial.again", Reason: "again"}}}
		g.put(t, "plugins/shadow/trial.wasm", wasmtest.FirewallIfElse("trial", "1.0.0", "trial-label", again, sdk.Answer{Labels: []string{"trial-label"}}))
		g.bypassing(t, "shadowed", "cat .env", false)
		expect("shadowed")
		expect("shadowed")
		g.EndSession("shadowed")
		expect("shadowed")
		g.Policy().Shadows.Flush(t.Context())
		var got []sdk.Verdict
		for _, event := range events.Of(shadow.Judged) {
			got = append(got, shadow.ReadVerdict(event).Own.Verdict)
		}
		// The session may have ended before the third call was shown to the plugin.
		if len(got) != 4 || got[0] != sdk.Pass || got[1] != sdk.Pass || got[3] != sdk.Pass {
			t.Errorf("the shadow plugin said %v", got)
		}
		expect("shadowed")
		g.Policy().Shadows.Flush(t.Context())
		if last := shadow.ReadVerdict(events.Of(shadow.Judged)[4]); last.Own.Rule != "trial.again" {
			t.Errorf("the shadow plugin did not see its label: %+v", last)
		}
	})

	t.Run("a call whose labels cannot be kept is denied", func(t *testing.T) {
		folder := g.Dir.Join("labels")
		gatetest.Must(t, os.Rename(folder, folder+".aside"))
		gatetest.Must(t, os.Symlink("missing/labels", folder))
		if d := g.bypassing(t, "unsaved", "cat customers", false); d.Verdict != sdk.Deny || !strings.Contains(d.Reason, "cannot be saved") {
			t.Error(d)
		}
		gatetest.Must(t, os.Remove(folder))
		gatetest.Must(t, os.Rename(folder+".aside", folder))
	})

	t.Run("they outlast the gate and end with the session", func(t *testing.T) {
		gatetest.Must(t, g.Close())
		var err error
		g.Gate, err = elfhost.Open(t.Context(), elfhost.Options{Dir: string(g.Dir), Home: g.Home, Temp: g.Temp[0], Audit: events})
		gatetest.Must(t, err)
		defer func() { gatetest.Must(t, g.Close()) }()
		request := elfhost.Request{Call: g.Bash("true"), Session: "passed"}
		expect(request.Session, "seen")
		g.EndSession(request.Session)
		expect(request.Session)
		expect("approved", "seen")
	})
}

func TestAdvice(t *testing.T) {
	events := new(gatetest.Events)
	g := openTestGate(t, "[rules]\n'git.no-verify' = 'advise'\n", events)
	uv := sdk.Finding{Verdict: sdk.Advise, Rule: "tips.uv", Reason: "pip is\nslow", Hint: "Use uv."}
	g.put(t, "plugins/tips.wasm", wasmtest.FirewallIf("tips", "1.0.0", "pip", uv, uv))
	const text = `elfhost advises (tips.uv): pip is\nslow. Use uv.`

	if d := g.bypassing(t, "s", "pip list", false); d.Verdict != sdk.Pass || !d.Allowed() || d.Advice != text || d.Rule != uv.Rule {
		t.Errorf("as a finding: %+v", d)
	}
	record := audit.Record{Seq: 1, Event: events.Of(audit.CallDecided)[0]}
	if d := record.Decision; d.Observed || d.Firewall != sdk.Pass || record.Severity != audit.Info || !(&audit.Query{Verdict: sdk.Advise}).Matches(&record) {
		t.Errorf("recorded as %+v", d)
	}
	if d := g.bypassing(t, "s", "git commit --no-verify -m x", false); !d.Allowed() || !strings.Contains(d.Advice, "git.no-verify") {
		t.Errorf("as a grade: %+v", d)
	}
	if d := g.bypassing(t, "s", "sudo pip list", true); d.Verdict != sdk.Ask || d.Advice != text || strings.Contains(d.Reason, "slow") {
		t.Errorf("beside an ask: %+v", d)
	}
	if d := g.bypassing(t, "s", "pip list; cat .env", true); d.Verdict != sdk.Deny || d.Advice != "" {
		t.Errorf("beside a denial: %+v", d)
	}
	// Advice neither skips the third layer, nor keeps its answer from being remembered.
	request := elfhost.Request{Call: g.Bash("pip install x"), Session: "s"}
	for _, d := range []elfhost.Decision{g.answered(t, request, permission.Always), g.Check(t.Context(), request)} {
		if !d.Allowed() || d.ApprovedBy != "ada" || d.Advice != text {
			t.Errorf("after a yes: %+v", d)
		}
	}
}
