package builtin_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func load(t testing.TB, wasm []byte, settings map[string]string) (*host.Plugin, error) {
	t.Helper()
	p, err := host.Load(t.Context(), wasm, host.Options{
		CacheDir: wasmtest.CacheDir(),
		Settings: func(string) map[string]string { return settings },
	})
	if err == nil {
		t.Cleanup(func() {
			if err := p.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	return p, err
}

// The rules are tested natively, beside their source. These tests cover the crossing into the sandbox.
func TestFirewallRulesInTheSandbox(t *testing.T) {
	p, err := load(t, builtin.FirewallRules, map[string]string{"deny": `["v"]`})
	if err != nil {
		t.Fatal(err)
	}
	// Every length modulo the word size, in and out.
	for n := range 9 {
		path := "/srv/v/" + strings.Repeat("é", n/2) + strings.Repeat("x", n%2+1)
		got, err := p.Check(t.Context(), []byte(`{"accesses":[{"op":"read","path":"`+path+`"}]}`))
		if err != nil || len(got) != 1 || got[0].Rule != "config.deny" || got[0].Path != path {
			t.Errorf("%s: findings %+v, error %v", path, got, err)
		}
	}
	if got, err := p.Check(t.Context(), []byte(`{}`)); err != nil || len(got) != 0 {
		t.Errorf("no effects: findings %+v, error %v", got, err)
	}
	if _, err := p.Check(t.Context(), []byte(`{"accesses":7}`)); err == nil || !strings.Contains(err.Error(), "unreadable effects") {
		t.Errorf("malformed effects: error %v", err)
	}
}

func TestReplyParserInTheSandbox(t *testing.T) {
	p, err := load(t, builtin.ReplyParser, map[string]string{"allow": `["oui"]`})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]sdk.Reply{"<@1> はい。": sdk.ReplyAllow, "Oui": sdk.ReplyAllow, "not ok": sdk.ReplyNone, "": sdk.ReplyNone} {
		if got, err := p.ParseReply(t.Context(), text); got != want || err != nil {
			t.Errorf("%q means %s (error %v), want %s", text, got, err, want)
		}
	}
	if _, err := load(t, builtin.ReplyParser, map[string]string{"allow": `["no"]`}); err == nil || !strings.Contains(err.Error(), "cannot mean both") {
		t.Errorf("a contradictory setting: error %v", err)
	}
}

func BenchmarkFirewallRules(b *testing.B) {
	p, err := load(b, builtin.FirewallRules, nil)
	if err != nil {
		b.Fatal(err)
	}
	for name, effects := range map[string]string{
		"empty": `{}`,
		"grep": `{"abi":1,"tool":"Bash","workspace":"/home/ann/shop","home":"/home/ann","temp":["/tmp"],
			"args":{"command":"grep -n total src/cart/price.go 2>/dev/null"},"accesses":[
			{"op":"read","path":"/home/ann/shop/src/cart/price.go","resolved":"/home/ann/shop/src/cart/price.go"},
			{"op":"write","path":"/dev/null","resolved":"/dev/null"}],
			"commands":[{"program":"grep","argv":["grep","-n","total","src/cart/price.go"]}],"hosts":[],"unknowns":[]}`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := p.Check(b.Context(), []byte(effects)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
