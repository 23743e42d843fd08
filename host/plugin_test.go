package host

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func describing(description string) []byte { return wasmtest.Module(description, "check", passing) }

func replaced(wasm []byte, old, new string) []byte {
	return bytes.Replace(wasm, []byte(old), []byte(new), 1)
}

func TestLoadNamesTheFault(t *testing.T) {
	good, wasi := wasmtest.Firewall("acme", "1.0.0"), unruly(t, map[string]string{"check": "pass"})
	for _, c := range []struct {
		wasm []byte
		want string
	}{
		{[]byte("#!/bin/sh\n"), "not a WebAssembly"},
		{good[:len(good)-10], "truncated"},
		{[]byte(wasmfile.Header), `missing export "describe"`},
		{replaced(good, "check", "chuck"), `missing export "check"`},
		{describing(`{"abi":1,"kind":"reply-parser","name":"a","version":"1.0.0"}`), `missing export "parse_reply"`},
		{unruly(t, map[string]string{"check": "takes_parameter"}), `"check" must take no parameters`},
		{replaced(good, "alloc", "spawn"), `unknown import "extism:host/env.spawn"`},
		{replaced(good, "host/env", "host/en\n"), `unknown import "extism:host/en\n.alloc"`},
		{replaced(wasi, "random_get", "random_set"), `unknown import "wasi_snapshot_preview1.random_set"`},
		{replaced(good, "store_u8", "log_info"), `"extism:host/env.log_info" has the wrong signature`},
		{replaced(good, "\x6a\x2d", "\x7c\x2d"), "does not compile"},
		{describing(``), "the output is empty"},
		{describing(`{"kind":"firewall"}`), "no ABI version"},
		{describing(`{"abi":2,"name":["another shape"]}`), "for ABI version 2"},
		{describing(`{"abi":1,"kind":"router","name":"a","version":"1.0.0"}`), `unknown kind "router"`},
		{describing(`{"abi":1,"kind":"firewall","name":"a","name":"b","version":"1.0.0"}`), `"name"`},
		{describing(`{"abi":1,"kind":"firewall","name":"a","version":"1.0.0","rules":[{}]}`), "rule ID is missing"},
	} {
		_, err := Load(t.Context(), c.wasm, Options{})
		wantError(t, err, c.want)
	}
	_, err := Load(t.Context(), good, Options{Limits: Limits{Instances: -1}})
	wantError(t, err, "negative")
	_, err = Load(t.Context(), wasi, Options{Limits: Limits{MemoryBytes: 1 << 20}})
	wantError(t, err, "over limit")
}

func TestNamesAndVersions(t *testing.T) {
	for _, name := range []string{"a", "Acme_rules-2.eu", strings.Repeat("n", maxNameBytes)} {
		load(t, wasmtest.Firewall(name, "1.0.0"), Options{})
	}
	for _, name := range []string{"", "../a", "a/b", `a\b`, "C:a", ".a", "-a", "a..b", "a b", "a\n", "a\x00", "а", strings.Repeat("n", maxNameBytes+1)} {
		_, err := Load(t.Context(), wasmtest.Firewall(name, "1.0.0"), Options{})
		wantError(t, err, "invalid name")
	}
	for _, version := range []string{"0.1.0", "2", "v1.2", "1.0.0-rc.1+build.5"} {
		load(t, wasmtest.Firewall("a", version), Options{})
	}
	for _, version := range []string{"", "latest", "1..0", "1.0.0.0", "1.0.0-", "1.0.0-../a", "1.0.0\n", strings.Repeat("1", maxVersionBytes+1)} {
		_, err := Load(t.Context(), wasmtest.Firewall("a", version), Options{})
		wantError(t, err, "invalid version")
	}
}

func TestModuleSizeLimit(t *testing.T) {
	small := wasmtest.Firewall("a", "1.0.0")
	const framing = 6 // the section's ID and size, and its name's length
	largest := wasmfile.AppendCustom(small, "", make([]byte, MaxModuleBytes-len(small)-framing))
	load(t, largest, Options{})
	_, err := Load(t.Context(), append(largest, 0), Options{})
	wantError(t, err, "too large")
}

func TestPluginSaysWhatItIs(t *testing.T) {
	wasm := describing(`{"abi":1,"kind":"firewall","name":"acme","version":"1.2.3","watch":[".env"],"future":{}}`)
	plugin := load(t, wasm, Options{})
	want := sdk.Description{ABI: 1, Kind: sdk.KindFirewall, Name: "acme", Version: "1.2.3", Watch: []string{".env"}}
	if got := plugin.Description(); !reflect.DeepEqual(got, want) {
		t.Errorf("Description() = %+v", got)
	}
	if imports := plugin.Imports(); len(imports) != 5 || imports[0] != "extism:host/env.alloc" {
		t.Errorf("Imports() = %q", imports)
	}
	if plugin.Digest() != Digest(wasm) || Digest(nil) != "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855" {
		t.Errorf("Digest() = %s; of nothing, %s", plugin.Digest(), Digest(nil))
	}
}

func TestPluginIsDescribedAgainWithItsSettings(t *testing.T) {
	wasm := unruly(t, map[string]string{"check": "pass", "describe": "describe_from_setting"})
	renaming := func(to string) Options {
		return Options{Settings: func(name string) map[string]string {
			return map[string]string{"key": fmt.Sprintf(`{"abi":1,"kind":"firewall","name":%q,"version":"1.0.0","watch":[%q]}`, to, name)}
		}}
	}
	if got := load(t, wasm, renaming("unruly")).Description().Watch; !slices.Equal(got, []string{"unruly"}) {
		t.Errorf("Watch = %q", got)
	}
	_, err := Load(t.Context(), wasm, renaming("firewall-rules"))
	wantError(t, err, "changes its name")
}

func TestOnlyAValidAnswerCounts(t *testing.T) {
	echo := checking(t, "echo", Options{})
	finding := func(verdict, rule string) string {
		return fmt.Sprintf(`{"findings":[{"verdict":%q,"rule":%q,"reason":"why","future":1}],"future":1}`, verdict, rule)
	}
	for answer, want := range map[string]string{
		``:                              "output is empty",
		`pass`:                          "invalid answer",
		`null`:                          "invalid answer",
		`[]`:                            "invalid answer",
		`{}`:                            `"findings" is missing`,
		`{"findings":null}`:             `"findings" is missing or null`,
		`{"Findings":[]}`:               `must be spelled "findings"`,
		`{"findings":{}}`:               "findings",
		`{"findings":[null]}`:           "rule ID is missing",
		`{"findings":[],"findings":[]}`: "findings",
		passing + passing:               "invalid answer",
		finding("pass", "r"):            `the verdict "pass"`,
		finding("DENY", "r"):            `the verdict "DENY"`,
		finding("", "r"):                `the verdict ""`,
		finding("deny", " "):            "rule ID is missing or empty",
		finding("deny", "a\nb"):         "invalid rule ID",
		finding("ask", strings.Repeat("r", maxRuleBytes+1)): "invalid rule ID",
	} {
		wantError(t, try(t, echo, answer), want)
	}
	longest := strings.Repeat("r", maxRuleBytes)
	for answer, want := range map[string][]sdk.Finding{
		passing:                  nil,
		" {\"findings\": [ ]}\n": nil,
		finding("ask", longest):  {{Verdict: sdk.Ask, Rule: longest, Reason: "why"}},
	} {
		if got, err := echo.Check(t.Context(), []byte(answer)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", answer, got, err)
		}
	}
}

func TestParseReply(t *testing.T) {
	for answer, want := range map[sdk.Reply]sdk.Reply{"allow": "allow", "always": "always", "deny": "deny", "none": "none", "yes": "none", "": "none"} {
		got, err := load(t, wasmtest.Parser("p", answer), Options{}).ParseReply(t.Context(), "not UTF-8: \xff")
		if got != want || (err == nil) != (answer == want) {
			t.Errorf("the answer %q gave %q, %v", answer, got, err)
		}
	}
	wantError(t, try(t, load(t, wasmtest.Parser("p", sdk.ReplyAllow), Options{}), "{}"), "not a firewall plugin")
}

func TestInstanceIsReusedUntilItFails(t *testing.T) {
	plugin := checking(t, "fail_second_call", Options{})
	for range 3 {
		noError(t, try(t, plugin, ""))
		wantError(t, try(t, plugin, ""), "unreachable")
	}
}

func TestInstanceIsRetired(t *testing.T) {
	for name, c := range map[string]struct {
		wear  func(*instance)
		input string
	}{
		"after many calls":    {func(in *instance) { in.calls = in.pool.limits.Calls }, passing},
		"after much work":     {func(in *instance) { in.fuelSpent = retireAfterFuel }, passing},
		"after a large input": {func(*instance) {}, passing + strings.Repeat(" ", retireAfterBytes)},
		"after a bad answer":  {func(*instance) {}, "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			plugin := checking(t, "echo_while_fresh", Options{})
			in := <-plugin.pool.idle
			c.wear(in)
			plugin.pool.idle <- in
			_ = try(t, plugin, c.input)
			noError(t, try(t, plugin, passing))
		})
	}
}

func TestConcurrentCallsKeepTheirOwnVerdicts(t *testing.T) {
	wasm := wasmtest.FirewallIf("a", "1.0.0", "secret", sdk.Finding{Verdict: sdk.Deny, Rule: "r"})
	plugin := load(t, wasm, Options{Limits: Limits{Instances: 2}})
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for i := range 200 {
				want := (caller + i) % 2
				findings, err := plugin.Check(t.Context(), []byte([]string{"a secre", "a sesecret"}[want]))
				if err != nil || len(findings) != want {
					t.Errorf("got %v, %v; want %d findings", findings, err, want)
					return
				}
			}
		})
	}
	callers.Wait()
}

func TestLastOwnerCloses(t *testing.T) {
	plugin := load(t, wasmtest.Firewall("a", "1.0.0"), Options{})
	noError(t, plugin.Retain().Close())
	noError(t, try(t, plugin, "{}"))
	noError(t, plugin.Close())
	wantError(t, try(t, plugin.Retain(), "{}"), "closed")
}

// Whatever the bytes, loading and checking end, and do not take the process with them.
func FuzzLoad(f *testing.F) {
	f.Add(wasmtest.FirewallIf("a", "1.0.0", "x", sdk.Finding{Verdict: sdk.Ask, Rule: "r"}))
	f.Add(unruly(f, map[string]string{"check": "remember"}))
	f.Fuzz(func(t *testing.T, wasm []byte) {
		plugin, err := Load(t.Context(), wasm, Options{Limits: Limits{Fuel: 100_000, MemoryBytes: 4 << 20}})
		if err != nil {
			return
		}
		findings, _ := plugin.Check(t.Context(), []byte(`{"tool":"x"}`))
		for _, finding := range findings {
			if finding.Rule == "" || (finding.Verdict != sdk.Ask && finding.Verdict != sdk.Deny) {
				t.Errorf("accepted %+v", finding)
			}
		}
		noError(t, plugin.Close())
	})
}
