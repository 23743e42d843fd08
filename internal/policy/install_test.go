package policy_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aead.dev/minisign"
	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/plugin/install"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// operator has a live store, whose built-in plugins are replaced by ones that load at once.
type operator struct {
	gatetest.Scratch
	*policy.Store
	install.Installer
	t      testing.TB
	events gatetest.Events
	key    minisign.PrivateKey
}

func newOperator(t testing.TB, required bool) *operator {
	t.Helper()
	public, key, err := minisign.GenerateKey(rand.Reader)
	gatetest.Must(t, err)
	o := &operator{t: t, key: key, Scratch: gatetest.New(t, fmt.Sprintf(`
		plugins = {firewall-rules = {replace_builtin = true}, reply-parser = {replace_builtin = true}}
		trust = {required = %v, keys = [{key = %q, plugins = ["acme", "firewall-rules", "reply-parser"]}]}`, required, public))}
	o.Put(t, "plugins/rules.wasm", o.sign(wasmtest.Firewall(judge.FirewallRules, "1.0.0"), judge.FirewallRules, "1.0.0"))
	o.Put(t, "plugins/parser.wasm", o.sign(wasmtest.Parser(judge.ReplyParser, sdk.ReplyNone), judge.ReplyParser, "1.0.0"))
	o.open()
	return o
}

func (o *operator) open() {
	store, err := policy.Open(o.t.Context(), policy.Options{Place: o.Place, Audit: &o.events, Logger: hclog.NewNullLogger()}, func(*config.Config) {})
	gatetest.Must(o.t, err)
	o.t.Cleanup(func() { _ = store.Close() })
	o.Store, o.Installer = store, install.Installer{Store: store, Audit: &o.events, Actor: "tester"}
}

func (o *operator) sign(wasm []byte, name, version string) []byte {
	signed, err := signing.Sign(wasm, o.key, name, version)
	gatetest.Must(o.t, err)
	return signed
}

// acme is a signed release that denies calls which mention "deploy".
func (o *operator) acme(version string) []byte {
	return o.sign(wasmtest.FirewallIf("acme", version, "deploy", sdk.Finding{Verdict: sdk.Deny, Rule: "acme.deploy", Reason: "no"}), "acme", version)
}

func (o *operator) install(wasm []byte) (install.Result, error) {
	return o.Install(o.t.Context(), install.Request{Module: wasm})
}

func (o *operator) shadow(wasm []byte) (install.Result, error) {
	return o.Install(o.t.Context(), install.Request{Module: wasm, Shadow: true})
}

func (o *operator) ok(_ install.Result, err error) {
	o.t.Helper()
	gatetest.Must(o.t, err)
}

// has checks the versions of acme that are loaded, and that nothing is amiss.
func (o *operator) has(want ...string) {
	o.t.Helper()
	var got []string
	for _, plugin := range o.Status().Plugins {
		if plugin.Name == "acme" {
			got = append(got, plugin.Version+" "+plugin.State)
		}
	}
	if !slices.Equal(got, want) || len(o.Status().Problems) > 0 {
		o.t.Errorf("got %q with the problems %v, want %q", got, o.Status().Problems, want)
	}
}

func (o *operator) refuses(cause string) func(install.Result, error) {
	return func(_ install.Result, err error) {
		o.t.Helper()
		if err == nil || !strings.Contains(err.Error(), cause) {
			o.t.Errorf("got the error %v, want one with %q", err, cause)
		}
	}
}

func TestRollbackGoesBackStepByStep(t *testing.T) {
	o, ctx := newOperator(t, true), t.Context()
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		o.ok(o.install(o.acme(version)))
	}
	o.refuses("older than 2.0.0")(o.install(o.acme("1.1.0")))
	o.ok(o.Rollback(ctx, "acme"))
	o.has("1.1.0 enforced")

	gatetest.Must(t, o.Close())
	o.open()
	o.has("1.1.0 enforced")
	o.refuses("older than 2.0.0")(o.install(o.acme("1.5.0")))
	o.ok(o.Rollback(ctx, "acme"))
	o.refuses("no earlier version")(o.Rollback(ctx, "acme"))
	o.has("1.0.0 enforced")

	o.ok(o.Remove(ctx, "acme", false))
	o.has()
	o.refuses("no such plugin")(o.Remove(ctx, "acme", false))
	o.ok(o.Rollback(ctx, "acme"))
	o.has("1.0.0 enforced")

	var got, want []string
	for _, event := range o.events.Of(install.Installed, install.RolledBack, install.Uninstalled) {
		got = append(got, fmt.Sprint(event.Type, " ", event.Actor, " ", event.Details["digest"]))
	}
	for _, step := range strings.Fields("installed:1.0.0 installed:1.1.0 installed:2.0.0 rolled_back:1.1.0 rolled_back:1.0.0 uninstalled:1.0.0 rolled_back:1.0.0") {
		kind, version, _ := strings.Cut(step, ":")
		want = append(want, "plugin_"+kind+" tester "+host.Digest(o.acme(version)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("audited %q, want %q", got, want)
	}
}

func TestRollbackChecksTheKeptModule(t *testing.T) {
	o := newOperator(t, false)
	o.ok(o.install(o.acme("1.0.0")))
	o.ok(o.install(o.acme("2.0.0")))
	// Not Put, whose temporary file a reload would prune.
	kept := o.Dir.Join("kept", strings.TrimPrefix(host.Digest(o.acme("1.0.0")), "sha256:")+".wasm")
	gatetest.Must(t, os.WriteFile(kept, wasmtest.Firewall("acme", "1.0.0"), 0o600))
	o.refuses("altered")(o.Rollback(t.Context(), "acme"))
	o.has("2.0.0 enforced")
}

func TestPromote(t *testing.T) {
	o, ctx := newOperator(t, true), t.Context()
	o.ok(o.install(o.acme("1.0.0")))
	o.ok(o.shadow(o.acme("3.0.0")))
	o.ok(o.Remove(ctx, "acme", true))
	o.refuses("runs in shadow")(o.Promote(ctx, "acme"))
	o.ok(o.shadow(o.acme("2.0.0")))
	o.has("1.0.0 enforced", "2.0.0 shadow")
	o.ok(o.Promote(ctx, "acme"))
	o.has("2.0.0 enforced")
	o.ok(o.Rollback(ctx, "acme"))
	o.has("1.0.0 enforced")
}

func TestInstallTakesOverTheFileOfTheSameName(t *testing.T) {
	o := newOperator(t, false)
	o.Put(t, "plugins/copied.wasm", o.acme("1.0.0"))
	o.ok(o.install(o.acme("2.0.0")))
	o.has("2.0.0 enforced")
	if got, err := os.ReadFile(o.Dir.Join("plugins/copied.wasm")); !bytes.Equal(got, o.acme("2.0.0")) {
		t.Errorf("the file was not replaced: %v", err)
	}
}

func TestRefusedInstallChangesNothing(t *testing.T) {
	for _, required := range []bool{false, true} {
		o := newOperator(t, required)
		o.ok(o.install(o.acme("1.0.0")))
		describing := func(description, export string) []byte {
			return o.sign(wasmtest.Module(description, export, `{"findings":[]}`), "acme", "2.0.0")
		}
		missing, err := eval.Embed(o.acme("2.0.0"), []eval.Case{{Tool: "Bash", Input: map[string]any{"command": "ls"}, Want: "deny"}})
		gatetest.Must(t, err)
		modules := map[string][]byte{
			"not a WebAssembly": []byte("<html>"),
			"truncated":         o.acme("2.0.0")[:60],
			"ABI":               describing(`{"abi":2,"kind":"firewall","name":"acme","version":"2.0.0"}`, "check"),
			"missing export":    describing(`{"abi":1,"kind":"firewall","name":"acme","version":"2.0.0"}`, "other"),
			"not a path":        describing(`{"abi":1,"kind":"firewall","name":"../acme","version":"2.0.0"}`, "check"),
			"import":            o.sign(bytes.Replace(o.acme("2.0.0"), []byte("output_set"), []byte("output_net"), 1), "acme", "2.0.0"),
			"altered":           bytes.Replace(o.acme("2.0.0"), []byte("acme.deploy"), []byte("acme.DEPLOY"), 1),
			"not trusted for":   o.sign(wasmtest.Firewall("other", "1.0.0"), "other", "1.0.0"),
			"signed as":         o.sign(wasmtest.Firewall("other", "2.0.0"), "acme", "2.0.0"),
			"cases failed":      o.sign(missing, "acme", "2.0.0"),
			"duplicate name":    o.sign(wasmtest.Parser("acme", sdk.ReplyAllow), "acme", "1.0.0"),
		}
		if required {
			modules["not signed"] = wasmtest.Firewall("acme", "2.0.0")
		} else {
			modules["plugins/rules.wasm holds"] = wasmtest.Firewall("Rules", "1.0.0")
		}
		for cause, wasm := range modules {
			o.refuses(cause)(o.install(wasm))
			o.has("1.0.0 enforced")
			if events := o.events.Of(audit.PluginRejected); events[len(events)-1].Details["digest"] != host.Digest(wasm) {
				t.Errorf("%s: the refusal is not on record", cause)
			}
		}
		o.refuses("only a firewall plugin")(o.shadow(o.sign(wasmtest.Parser("acme", sdk.ReplyAllow), "acme", "1.0.0")))
		o.ok(o.Install(t.Context(), install.Request{Module: o.acme("2.0.0"), DryRun: true}))
		if files, _ := filepath.Glob(o.Dir.Join("plugins", "*")); len(files) != 3 || o.Status().Generation != 2 {
			t.Errorf("generation %d has the files %q", o.Status().Generation, files)
		}
	}
}

func TestInstallEndsTheShadowThatItOvertakes(t *testing.T) {
	o := newOperator(t, true)
	o.ok(o.shadow(o.acme("2.0.0")))
	o.ok(o.install(o.acme("1.0.0")))
	o.has("2.0.0 shadow", "1.0.0 enforced")
	o.ok(o.install(o.acme("3.0.0")))
	o.has("3.0.0 enforced")
	next := o.acme("4.0.0")
	o.ok(o.shadow(next))
	o.ok(o.install(next))
	o.has("4.0.0 enforced")
}

func TestModuleThatFailsOnEverythingOnlyRunsInShadow(t *testing.T) {
	o := newOperator(t, false)
	o.ok(o.install(o.acme("1.0.0")))
	o.refuses("would stop all work")(o.install(wasmtest.Trapping("acme")))
	o.has("1.0.0 enforced")
	o.ok(o.shadow(wasmtest.Trapping("acme")))
}

func TestRemoveDeletesAFileThatWasRefused(t *testing.T) {
	o := newOperator(t, true)
	o.Put(t, "plugins/acme.wasm", wasmtest.Firewall("acme", "1.0.0"))
	o.refuses("no such plugin")(o.Remove(t.Context(), "acme", true))
	o.ok(o.Remove(t.Context(), "acme", false))
	o.has()
}
