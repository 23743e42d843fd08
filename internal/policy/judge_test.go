package policy_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestEveryFindingIsGradedAndTheStrictestWins(t *testing.T) {
	t.Parallel()
	plugin := wasmtest.Firewall("acme", "1.0.0",
		sdk.Finding{Verdict: sdk.Ask, Rule: "acme.first", Reason: "first"},
		sdk.Finding{Verdict: sdk.Deny, Rule: "acme.second", Reason: "second"})
	for config, want := range map[string]string{
		"":                             "deny acme.second",
		"[rules]\nacme.second = 'off'": "ask acme.first",
		"[rules]\nacme.second = 'ask'": "ask acme.first",
		"[rules]\nacme = {first = 'deny', second = 'off'}": "deny acme.first",
		"[rules]\nacme = {first = 'off', second = 'off'}":  "pass ",
		"[firewall]\nobserve = true":                       "pass ",
	} {
		scratch := gatetest.New(t, config)
		scratch.Put(t, "plugins/acme.wasm", plugin)
		j := mustOpenStore(t, scratch).judge("true")
		if got := string(j.Verdict) + " " + j.Rule; got != want || j.Observed != strings.Contains(config, "observe") {
			t.Errorf("%q: got %q (observed %t), want %q", config, got, j.Observed, want)
		}
	}
}

func TestAFailingPluginDeniesWhateverTheConfigSays(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "[firewall]\nobserve = true\n[rules]\n'elfhost.plugin-failed' = 'off'")
	scratch.Put(t, "plugins/acme.wasm", wasmtest.Trapping("acme"))
	j := mustOpenStore(t, scratch).judge("true")
	if j.Verdict != sdk.Deny || j.Rule != judge.RulePluginFailed || j.Plugin != "acme" || j.Explain().Config != "" {
		t.Errorf("got %+v", j.Finding)
	}
}

func TestReplacingABuiltInTakesALineOfConfig(t *testing.T) {
	t.Parallel()
	l := mustOpenStore(t, gatetest.New(t, ""))
	l.Put(t, "plugins/lax.wasm", wasmtest.Firewall(judge.FirewallRules, "9.0.0"))
	if err := l.Reload(t.Context()); err == nil || l.judge("cat .env").Verdict != sdk.Deny {
		t.Errorf("replaced without leave: %v", err)
	}
	l.Put(t, "config.toml", []byte("[plugins.firewall-rules]\nreplace_builtin = true"))
	if err := l.Reload(t.Context()); err != nil || l.judge("cat .env").Verdict != sdk.Pass {
		t.Errorf("not replaced: %v", err)
	}
}

func TestTheExplainedConfigAllowsTheCall(t *testing.T) {
	t.Parallel()
	l := mustOpenStore(t, gatetest.New(t, ""))
	const command = "cat 'app/[id]/.env' credentials.json"
	j := l.judge(command)
	l.Put(t, "config.toml", []byte(j.Explain().Config))
	if err := l.Reload(t.Context()); err != nil || l.judge(command).Verdict != sdk.Pass {
		t.Errorf("not allowed by %q: %v", j.Explain().Config, err)
	}
	if l.judge("cat .env").Verdict != sdk.Deny {
		t.Error("the exception covers other paths")
	}
}

func TestParsersThatDisagreeOrFailApproveNothing(t *testing.T) {
	t.Parallel()
	broken := wasmtest.Module(`{"abi":1,"kind":"reply-parser","name":"extra","version":"1.0.0"}`, "parse_reply", `{"reply":"sure"}`)
	for _, c := range []struct {
		extra []byte
		want  map[string]sdk.Reply
	}{
		{wasmtest.Parser("extra", sdk.ReplyNone), map[string]sdk.Reply{"y": sdk.ReplyAllow, "oui": sdk.ReplyNone}},
		{wasmtest.Parser("extra", sdk.ReplyAllow), map[string]sdk.Reply{"oui": sdk.ReplyAllow, "n": sdk.ReplyDeny, "always": sdk.ReplyNone}},
		{broken, map[string]sdk.Reply{"y": sdk.ReplyNone, "n": sdk.ReplyDeny}},
	} {
		scratch := gatetest.New(t, "")
		scratch.Put(t, "plugins/extra.wasm", c.extra)
		g := mustLoad(t, scratch)
		for text, want := range c.want {
			if got := g.ParseReply(t.Context(), text); got != want {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
	}
}
