package audit

import (
	"fmt"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestCallFilters(t *testing.T) {
	l, err := Open(t.TempDir(), nil)
	must(t, err)
	defer func() { must(t, l.Close()) }()
	call := func(kind Type, workspace, command string, d Decision, rules ...string) {
		for _, rule := range rules {
			d.Findings = append(d.Findings, Finding{Finding: sdk.Finding{Rule: rule}})
		}
		// Like an older record, this names its project only among its effects.
		l.Record(Event{Type: kind, Tool: "Bash", Decision: &d, Effects: &sdk.Effects{Workspace: workspace, Args: fmt.Appendf(nil, `{"command":%q}`, command)}})
	}
	call(FirewallBlock, "/w/shop", `cat .env > "Ünï"`, Decision{Verdict: sdk.Deny}, "secret.dotenv", "git.push")
	call(PermissionTimeout, "/w/shop-admin", "git push --force", Decision{Verdict: sdk.Deny}, "git.push-force")
	call(CallDecided, `/w/"q"`, "git reset", Decision{Verdict: sdk.Pass, Observed: true}, "git.reset")
	call(PermissionDenied, "", "make", Decision{Verdict: sdk.Deny, Permission: "unavailable"})
	call(PermissionDenied, "", "make", Decision{Verdict: sdk.Deny, Permission: "cancelled"})
	l.Record(Event{Type: CallRan, Agent: "codex"})

	for _, c := range []struct {
		q    Query
		want string
	}{
		{Query{Rule: "git.push"}, "1"}, {Query{Rule: "git"}, "123"}, {Query{Rule: "git.*"}, "123"}, {Query{Rule: "dotenv"}, ""},
		{Query{Rule: "DotEnv", Loose: true}, "1"}, {Query{Rule: "git.push", Loose: true}, "12"}, {Query{Rule: `"git.push"`, Loose: true}, "1"},
		{Query{Project: "shop"}, "1"}, {Query{Project: "/w/shop/"}, "1"}, {Query{Project: `"q"`}, "3"}, {Query{Project: "SHOP", Loose: true}, "12"},
		{Query{Text: "GIT PUSH"}, "2"}, {Query{Text: `> "ünï"`}, "1"}, {Query{Text: "force git"}, ""}, {Query{Text: "force git", Loose: true}, "2"},
		{Query{Text: "command"}, ""}, {Query{Tool: "bash"}, ""}, {Query{Tool: "bash", Types: []Type{"perm"}, Loose: true}, "245"},
		{Query{Handled: Asked}, "25"}, {Query{Handled: Denied}, "14"}, {Query{Handled: Observed}, "3"}, {Query{Handled: Passed}, ""},
		{Query{Agent: "codex"}, "6"}, {Query{Except: []Type{CallRan, PermissionDenied}}, "123"},
	} {
		for _, c.q.Brief = range []bool{false, true} {
			got := ""
			for r, err := range l.List(t.Context(), c.q) {
				must(t, err)
				got += fmt.Sprint(r.Seq)
			}
			if got != c.want {
				t.Errorf("%+v: got records %q, want %q", c.q, got, c.want)
			}
		}
	}
}
