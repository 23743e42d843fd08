package replay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestReplayCarriesLabels(t *testing.T) {
	// It labels a session's first call, and asks about the later ones.
	again := sdk.Answer{Findings: []sdk.Finding{{Verdict: sdk.Ask, Rule: "acme.again", Reason: "again"}}}
	labelling := wasmtest.FirewallIfElse("acme", "1.0.0", "acme-label", again, sdk.Answer{Labels: []string{"acme-label"}})
	forgetful := wasmtest.FirewallIfElse("acme", "2.0.0", "acme-label", again, sdk.Answer{})
	var text strings.Builder
	for _, call := range [][2]string{{"a", "ls"}, {"a", "ls"}, {"b", "cat secret"}, {"b", "ls"}, {"", "ls"}, {"", "ls"}, {"a", "ls"}} {
		fmt.Fprintf(&text, `{"session":%q,"tool":"Bash","input":{"command":%q}}`+"\n", call[0], call[1])
	}
	replay := func(candidate []byte, enforced ...[]byte) *Report {
		_, rules := rulesOf(t, "", append(enforced, stopping(judge.FirewallRules, "secret", sdk.Deny))...)
		return run(t, rules, candidate, lines(t, text.String()))
	}
	if r := replay(labelling); r.NewlyStopped != 2 || r.Changed() != 2 {
		t.Errorf("a new plugin: %+v", r)
	}
	if r := replay(labelling, labelling); r.Objections != 2 || r.Changed() != 0 {
		t.Errorf("the same plugin: %+v", r)
	}
	if r := replay(forgetful, labelling); r.NewlyPassed != 2 {
		t.Errorf("a version that leaves no labels: %+v", r)
	}
}
