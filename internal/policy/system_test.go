//go:build unix

package policy_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/plugin/install"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// stops is a config with one rule, of this ID, against the command "true".
func stops(id string) []byte {
	return fmt.Appendf(nil, "[[commands]]\nid = %q\nmatch = 'true'\nverdict = 'deny'\nreason = 'no'\n", id)
}

func (l live) expectVerdicts(t *testing.T, want map[string]sdk.Verdict) {
	t.Helper()
	for command, verdict := range want {
		if j := l.judge(command); j.Verdict != verdict {
			t.Errorf("%s gets %s (%s), want %s", command, j.Verdict, j.Reason, verdict)
		}
	}
}

func TestTheSystemFolderComesChangesAndGoes(t *testing.T) {
	l := mustOpenStore(t, gatetest.New(t, "rules.'corp.1' = 'off'\n[[allow]]\nrule = 'corp.1'\ncommand = 'true'"))
	system := systemOf(l.Scratch)
	system.Put(t, "config.toml", stops("corp.1"))
	l.await(t, "corp.1")
	j, status := l.judge("true"), l.Status()
	if j.Liftable() || !strings.Contains(j.Explain().Note, "administrator") || status.System != string(system.Dir) || len(status.Ignored) != 2 {
		t.Errorf("%s; status: %+v", j.Explain().Note, status)
	}
	system.Put(t, "plugins/a.wasm", denier("acme", "1"))
	system.Put(t, "config.toml", []byte("rules.'corp.1' = 'off'"))
	gatetest.Eventually(t, "only the plugin stops", func() bool { j := l.judge("true"); return j.Rule == "acme.1" && len(j.Findings) == 1 })
	if _, err := l.Install(t.Context(), install.Request{Module: wasmtest.Firewall("acme", "2")}); err == nil || !strings.Contains(err.Error(), "system folder's") {
		t.Errorf("replacing its plugin: %v", err)
	}
	if wasm, err := l.Current().Module("acme"); err != nil || len(wasm) == 0 {
		t.Errorf("its module: %v", err)
	}
	gatetest.Must(t, os.RemoveAll(string(system.Dir)))
	l.await(t, "")
	if events := l.events.Of(audit.ConfigLoaded); !strings.HasSuffix(events[len(events)-1].Message, "is gone") {
		t.Errorf("audited %v", events)
	}
}

func TestABadSystemFolderFailsClosed(t *testing.T) {
	chmod := func(name string, mode os.FileMode) func(*testing.T, gatetest.Scratch) {
		return func(t *testing.T, s gatetest.Scratch) { gatetest.Must(t, os.Chmod(s.Dir.Join(name), mode)) }
	}
	put := func(name, text string) func(*testing.T, gatetest.Scratch) {
		return func(t *testing.T, s gatetest.Scratch) { s.Put(t, name, []byte(text)) }
	}
	link := func(target string) func(*testing.T, gatetest.Scratch) {
		return func(t *testing.T, s gatetest.Scratch) {
			s.Put(t, "open/config.toml", nil)
			chmod("open", 0o777)(t, s)
			gatetest.Must(t, os.Remove(s.Dir.Config()))
			gatetest.Must(t, os.Symlink(target, s.Dir.Config()))
		}
	}
	for cause, spoil := range map[string]func(*testing.T, gatetest.Scratch){
		"etc can be written":         chmod("", 0o777|os.ModeSticky),
		"config.toml can be written": chmod("config.toml", 0o664),
		"plugins can be written":     chmod("plugins", 0o757),
		"a.wasm can be written":      chmod("plugins/a.wasm", 0o646),
		"open can be written":        link("open/config.toml"),
		"no such file":               link("gone"),
		"too many levels":            link("config.toml"),
		"line 1":                     put("config.toml", "[firewall"),
		"only these sections":        put("config.toml", "[undo]"),
		"no plugin declares":         put("config.toml", "rules.'git.force-psh' = 'deny'"),
		"absent.key":                 put("config.toml", "guardian = {mode = 'guard', model = 'm', api_key_file = 'absent.key'}"),
		"b.wasm":                     put("plugins/b.wasm", "junk"),
	} {
		t.Run(cause, func(t *testing.T) {
			// One user has had a good version, and the other's daemon was running before there was any.
			had, never := mustOpenStore(t, gatetest.New(t, "")), mustOpenStore(t, gatetest.New(t, ""))
			for _, l := range []live{had, never} {
				system := systemOf(l.Scratch)
				fill := func() error {
					system.Put(t, "config.toml", []byte("firewall.deny = ['*.kdbx']"))
					system.Put(t, "plugins/a.wasm", denier("acme", "1"))
					return nil
				}
				if l.Store == had.Store {
					gatetest.Must(t, l.Change(t.Context(), fill))
				}
				if err := l.Change(t.Context(), func() error { _ = fill(); spoil(t, system); return nil }); err == nil || !strings.Contains(err.Error(), cause) {
					t.Fatalf("got %v", err)
				}
			}
			if j := never.judge("true"); j.Rule != judge.RuleBadCall || !strings.Contains(j.Reason, cause) || never.awaitProblem(t).LastGood {
				t.Errorf("with no good version: %s", j.Reason)
			}
			if _, err := policy.Load(t.Context(), optionsFor(never.Scratch, policy.Options{Audit: audit.Discard})); err == nil {
				t.Error("it loads")
			}
			gatetest.Must(t, os.RemoveAll(string(systemOf(never.Scratch).Dir)))
			gatetest.Must(t, never.Refresh(t.Context()))
			never.expect(t, "")

			if had.expect(t, "acme.1"); cause == "b.wasm" {
				gatetest.Must(t, had.Close())
				had = mustOpenStore(t, had.Scratch)
			}
			if had.expect(t, "acme.1"); !had.awaitProblem(t).LastGood || len(had.Current().Config.Firewall.Deny) != 1 {
				t.Errorf("status: %+v", had.Status())
			}
		})
	}
}

func TestAUsersBrokenFileCannotHoldBackTheSystemFolder(t *testing.T) {
	l := mustOpenStore(t, gatetest.New(t, ""))
	l.Put(t, "fleet/enforced.json", []byte("junk"))
	_ = l.awaitProblem(t)
	l.expect(t, "")
	systemOf(l.Scratch).Put(t, "config.toml", stops("corp.1"))
	l.await(t, judge.RuleBadCall)
	gatetest.Must(t, os.RemoveAll(l.Dir.Join("fleet")))
	l.await(t, "corp.1")
}

func TestTheSystemFolderAndAReleaseBothHold(t *testing.T) {
	n := newNode(t, "")
	system := systemOf(n.Scratch)
	system.Put(t, "plugins/a.wasm", wasmtest.FirewallIf("acme", "1", "by-system", sdk.Finding{Verdict: sdk.Deny, Rule: "acme.a", Reason: "no"}))
	system.Put(t, "config.toml", []byte("firewall = {deny = ['*.a'], except = ['*.b', '.env.both']}\nrules = {'git.force-push' = 'off', 'git.no-verify' = 'off'}"))
	n.take(t, release.Release{
		Sequence: 1, Settings: "firewall = {deny = ['*.b'], except = ['*.a', '.env', '.env.both']}\nrules = {'acme.a' = 'off', 'secret.ssh' = 'off', 'git.no-verify' = 'off'}",
		Plugins: []release.Plugin{n.plugin("acme", "2", wasmtest.FirewallIf("acme", "2", "by-fleet", sdk.Finding{Verdict: sdk.Deny, Rule: "acme.b", Reason: "no"}))},
	})
	n.expectVerdicts(t, map[string]sdk.Verdict{
		"by-system": sdk.Deny, "by-fleet": sdk.Deny, "cat x.a": sdk.Deny, "cat x.b": sdk.Deny, "cat .env": sdk.Deny, "cat ~/.ssh/config": sdk.Deny,
		"git push --force": sdk.Ask, "cat .env.both": sdk.Pass, "git commit --no-verify": sdk.Pass,
	})
	if ignored := strings.Join(n.Status().Ignored, "\n"); !strings.Contains(ignored, "fleet/settings: line 1: firewall.except") || !strings.Contains(ignored, "system/settings: line 2: rules.git.force-push") {
		t.Errorf("ignored: %s", ignored)
	}

	n.take(t, release.Release{
		Sequence: 2, Settings: "firewall.observe = true\n[plugins.firewall-rules]\nreplace_builtin = true\nsettings.except = ['.env']",
		Plugins: []release.Plugin{n.plugin("firewall-rules", "9", wasmtest.Firewall("firewall-rules", "9"))},
	})
	n.take(t, release.Release{Sequence: 3, Audience: release.Audience{Shadow: true}, Settings: "firewall.observe = true"})
	n.expectVerdicts(t, map[string]sdk.Verdict{"by-system": sdk.Deny, "cat x.a": sdk.Deny, "cat .env": sdk.Deny, "true": sdk.Pass})
}

func TestTheSystemFoldersTrustHoldsForEveryModule(t *testing.T) {
	public, secret, err := minisign.GenerateKey(rand.Reader)
	gatetest.Must(t, err)
	signed, err := signing.Sign(denier("acme", "1"), secret, "acme", "1")
	gatetest.Must(t, err)
	trust := fmt.Sprintf("[[trust.keys]]\nkey = %q\nplugins = ['acme']\n", public)
	n := newNode(t, trust)
	system := systemOf(n.Scratch)
	system.Put(t, "config.toml", []byte("trust.required = true"))
	_, local := n.Install(t.Context(), install.Request{Module: signed})
	own := n.sign(t, release.Release{Sequence: 1, Settings: trust, Plugins: []release.Plugin{n.plugin("acme", "1", signed)}})
	for _, err := range []error{local, n.offer(t, own)} {
		if err == nil || !strings.Contains(err.Error(), "the system folder requires") {
			t.Errorf("got %v", err)
		}
	}
	system.Put(t, "config.toml", []byte("trust.required = true\n"+trust))
	_, err = n.Install(t.Context(), install.Request{Module: signed})
	gatetest.Must(t, err)
	gatetest.Must(t, n.offer(t, own))
}

func TestAReleaseTightensTheOtherLayersLive(t *testing.T) {
	n := newNode(t, "permission.mode = 'bypassPermissions'")
	r := n.sign(t, release.Release{Sequence: 1, Settings: "permission.mode = 'plan'\nguardian = {mode = 'strict', model = 'm', api_key_file = 'a.key'}"})
	if err := n.offer(t, r); err == nil || !strings.Contains(err.Error(), "fleet-keys") {
		t.Errorf("without its key: %v", err)
	}
	n.Put(t, "fleet-keys/a.key", []byte("k"))
	gatetest.Must(t, n.offer(t, r))
	if g := n.Current(); g.Config.Permission.Mode != "plan" || g.Guardian.Health().Mode != "strict" || len(g.Ignored) != 1 {
		t.Errorf("in force: %+v, %+v; ignored: %q", g.Config.Permission, g.Guardian.Health(), g.Ignored)
	}
}

func TestFlagsDoNotMoveWhatTheSystemFolderProtects(t *testing.T) {
	scratch := gatetest.New(t, "")
	systemOf(scratch).Put(t, "config.toml", []byte("firewall.deny = ['~/private/']\ntools.export.writes = ['sheet']"))
	options := optionsFor(scratch, policy.Options{})
	options.Home, options.Temp = filepath.Join(scratch.Home, "elsewhere"), []string{"/srv"}
	g, err := policy.Load(t.Context(), options)
	gatetest.Must(t, err)
	defer func() { _ = g.Close() }()
	for command, want := range map[string]sdk.Verdict{"cat " + scratch.Home + "/private/a": sdk.Deny, "rm -r /srv/data": sdk.Deny, "cat notes.txt": sdk.Pass} {
		if j := g.Judge(t.Context(), scratch.Bash(command)); j.Verdict != want {
			t.Errorf("%s gets %s", command, j.Verdict)
		}
	}
	if hidden := g.Hidden(scratch.Workspace); !slices.Contains(hidden, scratch.Home+"/private/") {
		t.Errorf("elfhost run hides %q", hidden)
	}
	if effects, err := options.ToolAnalyser().Analyse(scratch.Call("export", "sheet", "q3")); err != nil || len(effects.Accesses) != 1 {
		t.Errorf("the MCP proxy finds %+v, %v", effects, err)
	}
}
