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
	"time"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/plugin/install"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/shadow"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// node is a store in a fleet, with the fleet's key.
type node struct {
	live
	key     minisign.PrivateKey
	section string
	modules map[string][]byte
}

func newNode(t *testing.T, local string) *node {
	t.Helper()
	public, secret, err := minisign.GenerateKey(rand.Reader)
	gatetest.Must(t, err)
	section := fmt.Sprintf("\n[fleet]\nurl = \"nats://127.0.0.1:1\"\nlabels = { env = \"prod\" }\nkeys = [%q]\n", public)
	return &node{mustOpenStore(t, gatetest.New(t, local+section)), secret, section, map[string][]byte{}}
}

func (n *node) plugin(name, version string, wasm []byte) release.Plugin {
	n.modules[release.BlobOf(wasm).Digest] = wasm
	return release.Plugin{Name: name, Version: version, Blob: release.BlobOf(wasm)}
}

// deniers is the plugin acme, which denies all.
func (n *node) deniers(version string) []release.Plugin {
	return []release.Plugin{n.plugin("acme", version, denier("acme", version))}
}

func (n *node) sign(t *testing.T, r release.Release) []byte {
	t.Helper()
	if r.Fleet == "" {
		r.Fleet = "default"
	}
	if r.Time.IsZero() {
		r.Time = time.Now()
	}
	signed, err := release.Sign(r, n.key)
	gatetest.Must(t, err)
	return signed.Text
}

func (n *node) offer(t *testing.T, text []byte) error {
	return fleet.Node{Policy: n.Store, Audit: n.events}.Receive(t.Context(), text, func(blob release.Blob) ([]byte, error) { return n.modules[blob.Digest], nil })
}

func (n *node) take(t *testing.T, r release.Release) {
	t.Helper()
	gatetest.Must(t, n.offer(t, n.sign(t, r)))
}

func (n *node) restart(t *testing.T) {
	t.Helper()
	gatetest.Must(t, n.Close())
	n.live = mustOpenStore(t, n.Scratch)
}

func TestBadReleasesAreRefusedWhole(t *testing.T) {
	n := newNode(t, "")
	held := n.sign(t, release.Release{Sequence: 5, Plugins: n.deniers("1")})
	gatetest.Must(t, n.offer(t, held))
	n.restart(t)

	stranger := *n
	_, stranger.key, _ = minisign.GenerateKey(rand.Reader)
	next := func(plugins ...release.Plugin) []byte {
		return n.sign(t, release.Release{Sequence: 6, Plugins: append(n.deniers("2"), plugins...)})
	}
	swapped := n.plugin("b", "1", denier("b", "1"))
	n.modules[swapped.Digest] = wasmtest.Firewall("b", "1")
	for want, text := range map[string][]byte{
		"not among the keys":     stranger.sign(t, release.Release{Sequence: 6}),
		"altered":                bytes.Replace(held, []byte(`"sequence":5`), []byte(`"sequence":9`), 1),
		"no newer than release":  n.sign(t, release.Release{Sequence: 4}),
		"no newer than":          n.sign(t, release.Release{Sequence: 5}),
		"nodes with env=test":    n.sign(t, release.Release{Sequence: 6, Audience: release.Audience{Labels: release.Labels{"env": "test"}}}),
		`for the fleet "other"`:  n.sign(t, release.Release{Sequence: 6, Fleet: "other"}),
		"its settings: line 1":   n.sign(t, release.Release{Sequence: 6, Settings: "[nonsense]"}),
		"junk 1":                 next(n.plugin("junk", "1", []byte("junk"))),
		"not the one that was":   next(swapped),
		"calls itself c 1":       next(n.plugin("d", "1", denier("c", "1"))),
		"duplicate name":         next(n.deniers("3")...),
		"set replace_builtin = ": next(n.plugin("firewall-rules", "1", wasmtest.Firewall("firewall-rules", "1"))),
	} {
		if err := n.offer(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		gatetest.Must(t, n.Reload(t.Context()))
		n.expect(t, "acme.1")
	}
	gatetest.Must(t, n.offer(t, next()))
	n.expect(t, "acme.2")
	if loaded := n.events.Of(fleet.ReleaseLoaded); len(loaded) != 1 || loaded[0].Details["sequence"] != "6" {
		t.Errorf("audited %v", loaded)
	}
}

func TestAReleaseOutlastsTheFleetSection(t *testing.T) {
	n := newNode(t, "")
	n.take(t, release.Release{Sequence: 1, Audience: release.Audience{Labels: release.Labels{"env": "prod"}}, Plugins: n.deniers("1")})
	n.Put(t, "config.toml", nil)
	if got := mustLoad(t, n.Scratch).Judge(t.Context(), n.Bash("true")).Rule; got != "acme.1" {
		t.Errorf("decided by %q", got)
	}
	gatetest.Must(t, os.RemoveAll(n.Dir.Join("fleet")))
	n.await(t, "")
}

func TestADamagedReleaseStopsTheGateFromOpening(t *testing.T) {
	for _, pattern := range []string{"*.wasm", "*.json"} {
		n := newNode(t, "")
		n.take(t, release.Release{Sequence: 1, Plugins: n.deniers("1")})
		gatetest.Must(t, n.Close())
		files, _ := filepath.Glob(n.Dir.Join("fleet", pattern))
		data, err := os.ReadFile(files[0])
		gatetest.Must(t, err)
		gatetest.Must(t, os.WriteFile(files[0], bytes.ReplaceAll(data, []byte("acme"), []byte("acne")), 0o600))
		if _, err := openStore(t, n.Scratch); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
}

func TestFormat1OfAHeldRelease(t *testing.T) {
	scratch := gatetest.New(t, "")
	gatetest.Must(t, os.CopyFS(scratch.Dir.Join("fleet"), os.DirFS("testdata/fleet-v1")))
	g := mustLoad(t, scratch)
	if got := g.Judge(t.Context(), scratch.Call("Write", "file_path", "infra/prod/a")).Rule; got != "config.deny-write" || g.Releases[0].Sequence != 1 {
		t.Errorf("decided by %q under %v", got, g.Releases)
	}
}

func TestLocalSettingsCannotLoosen(t *testing.T) {
	if testing.Short() {
		t.Skip("it loads the built-in rules many times")
	}
	for _, c := range []struct{ local, ignored, command string }{
		{`rules."acme.no" = "off"`, "rules.acme.no", "forbidden"},
		{`rules."acme.no" = "ask"`, "rules.acme.no", "forbidden"},
		{`rules."secret.dotenv" = "off"`, "rules.secret.dotenv", "cat .env"},
		{`rules."git.force-push" = "ask"`, "rules.git.force-push", "git push --force"},
		{`firewall.observe = true`, "firewall.observe", "forbidden"},
		{`firewall.except = ["infra/"]`, "firewall.except", "touch infra/a"},
		{`firewall.roots = ["~/other"]`, "firewall.roots", "rm -r ~/other/a"},
		{`firewall.deny_write = ["other/"]`, "", "touch infra/a"},
		{`plugins.firewall-rules.settings.except = [".env"]`, "plugins.firewall-rules.settings.except", "cat .env"},
		{`plugins.firewall-rules.replace_builtin = true`, "plugins.firewall-rules.replace_builtin", "cat .env"},
		{`plugins.acme.settings.allow = "all"`, "plugins.acme.settings.allow", "forbidden"},
		{`tools.Bash.safe = true`, "tools.Bash.safe", "forbidden"},
		{`programs = [{ name = "mytool", operands = "stat", flags = { "-f" = "" } }]`, "", "mytool -f ./.env"},
		{`tools.Bash.reads = ["nothing"]`, "", "cat .env"},
		{`trust.required = true`, "", "forbidden"},
	} {
		t.Run(c.local, func(t *testing.T) {
			n := newNode(t, c.local)
			acme := wasmtest.FirewallIf("acme", "1", "forbidden", sdk.Finding{Verdict: sdk.Deny, Rule: "acme.no", Reason: "no"})
			n.take(t, release.Release{
				Sequence: 1, Plugins: []release.Plugin{n.plugin("acme", "1", acme)},
				Settings: "firewall.deny_write = ['infra/']\nrules.'git.force-push' = 'deny'",
			})
			if j := n.judge(c.command); j.Verdict != sdk.Deny {
				t.Errorf("%s gets %s", c.command, j.Verdict)
			}
			if config, _ := n.Config(); config.Tools["Bash"].Safe || len(config.Plugins["acme"].Settings) > 0 {
				t.Errorf("in force: %v, %v", config.Tools, config.Plugins)
			}
			ignored := strings.Join(n.Status().Ignored, "\n")
			if (c.ignored == "") != (ignored == "") || (ignored != "" && !strings.Contains(ignored, "line 1: "+c.ignored)) {
				t.Errorf("ignored: %q, want %q", ignored, c.ignored)
			}
		})
	}
}

func TestLocalSettingsTighten(t *testing.T) {
	n := newNode(t, "firewall.deny = ['*.kdbx']\n[rules]\n'git.force-push' = 'deny'\n'secret.dotenv' = 'ask'\n'own.1' = 'off'")
	n.Put(t, "plugins/own.wasm", denier("own", "1"))
	n.Put(t, "plugins/more.wasm", wasmtest.FirewallIf("more", "1", "forbidden", sdk.Finding{Verdict: sdk.Deny, Rule: "more.no", Reason: "no"}))
	for i, c := range []struct {
		settings string
		want     map[string]sdk.Verdict
	}{
		{"rules.'secret.dotenv' = 'off'", map[string]sdk.Verdict{"cat a.kdbx": sdk.Deny, "git push -f": sdk.Deny, "cat .env": sdk.Ask, "true": sdk.Pass}},
		{"firewall.observe = true", map[string]sdk.Verdict{"cat ~/.netrc": sdk.Pass, "git push -f": sdk.Deny, "forbidden": sdk.Deny}},
	} {
		n.take(t, release.Release{Sequence: uint64(i + 1), Settings: c.settings})
		for command, want := range c.want {
			if got := n.judge(command).Verdict; got != want {
				t.Errorf("under %s, %s gets %s, want %s", c.settings, command, got, want)
			}
		}
	}
}

func TestAReleaseCannotLiftLocalPatterns(t *testing.T) {
	if testing.Short() {
		t.Skip("it loads the built-in rules many times")
	}
	n := newNode(t, "[firewall]\ndeny = ['*.kdbx']\ndeny_write = ['notes/']")
	lax := []release.Plugin{n.plugin("firewall-rules", "9", wasmtest.Firewall("firewall-rules", "9"))}
	for i, r := range []release.Release{
		{Settings: "firewall.deny = ['*.pem']\nfirewall.except = ['*.kdbx', 'notes/', '*.pem', '.env']"},
		{Settings: "firewall.deny = ['*.pem']\nfirewall.observe = true"},
		{Settings: "firewall.deny = ['*.pem']\n[rules]\n'config.deny' = 'off'\n'config.deny-write' = 'ask'\n'secret.dotenv' = 'off'"},
		{Settings: "plugins.firewall-rules.replace_builtin = true", Plugins: lax},
	} {
		r.Sequence = uint64(i + 1)
		n.take(t, r)
		for command, want := range map[string]sdk.Verdict{"cat a.kdbx": sdk.Deny, "touch notes/a": sdk.Deny, "cat a.pem": sdk.Pass, "cat .env": sdk.Pass} {
			if got := n.judge(command).Verdict; got != want {
				t.Errorf("under %q, %s gets %s, want %s", r.Settings, command, got, want)
			}
		}
	}
	n.take(t, release.Release{Sequence: 9})
	if j := n.judge("cat a.kdbx"); len(j.Answers) != 1 || j.Plugin != judge.FirewallRules {
		t.Errorf("under a release that loosens nothing: %v", j.Answers)
	}
}

func TestLocalPluginsCannotDisplaceTheFleets(t *testing.T) {
	n := newNode(t, "plugins.firewall-rules.replace_builtin = true")
	for _, wasm := range [][]byte{wasmtest.Firewall("acme", "8"), wasmtest.Firewall("acme", "9"), wasmtest.Firewall("firewall-rules", "9")} {
		_, err := n.Install(t.Context(), install.Request{Module: wasm})
		gatetest.Must(t, err)
	}
	n.take(t, release.Release{Sequence: 1, Plugins: n.deniers("1")})
	_, err := n.Install(t.Context(), install.Request{Module: wasmtest.Firewall("acme", "10"), Shadow: true})
	gatetest.Must(t, err)

	_, install := n.Install(t.Context(), install.Request{Module: wasmtest.Firewall("acme", "11")})
	_, promote := n.Promote(t.Context(), "acme")
	_, rollback := n.Rollback(t.Context(), "acme")
	_, err = n.Remove(t.Context(), "acme", true)
	gatetest.Must(t, err)
	_, remove := n.Remove(t.Context(), "acme", false)
	for i, err := range []error{install, promote, rollback, remove} {
		if err == nil || !strings.Contains(err.Error(), "is the fleet's") {
			t.Errorf("step %d: %v", i, err)
		}
	}
	n.restart(t)
	n.expect(t, "acme.1")
	if status := n.Status(); len(status.Ignored) != 3 || len(status.Problems) > 0 || n.judge("cat .env").Plugin != "firewall-rules" {
		t.Errorf("ignored %q, with problems %v", status.Ignored, status.Problems)
	}
}

func TestAToolAnalyserFollowsTheRelease(t *testing.T) {
	n := newNode(t, "")
	analyser := policy.ToolAnalyser{Place: n.Place}
	for _, want := range []int{0, 1} {
		if effects, err := analyser.Analyse(n.Call("export", "sheet", "q3")); err != nil || len(effects.Accesses) != want {
			t.Errorf("got %+v, %v", effects, err)
		}
		n.take(t, release.Release{Sequence: uint64(want + 1), Settings: "tools.export.writes = ['sheet']"})
	}
}

func TestAShadowReleaseDisplacesNothing(t *testing.T) {
	n := newNode(t, "")
	n.take(t, release.Release{Sequence: 3, Audience: release.Audience{Shadow: true}, Plugins: n.deniers("3"), Settings: "firewall.deny = ['*.kdbx']"})
	n.take(t, release.Release{Sequence: 2, Plugins: n.deniers("2")})
	call := n.Call("Read", "file_path", "a.kdbx")
	j, g := n.Judge(t.Context(), call)
	n.Shadows.Add(g.Rules, call, j, "", true)
	if j.Rule != "acme.2" || len(j.Findings) != 1 {
		t.Errorf("enforced %v", j.Findings)
	}
	gatetest.Eventually(t, "both shadows judge", func() bool { return len(n.events.Of(shadow.Judged)) == 2 })
	var rules []string
	for _, event := range n.events.Of(shadow.Judged) {
		rules = append(rules, event.Details["rule"])
	}
	if slices.Sort(rules); !slices.Equal(rules, []string{"acme.3", "config.deny"}) {
		t.Errorf("in shadow: %v", rules)
	}
	if _, err := n.Promote(t.Context(), "acme"); err == nil || !strings.Contains(err.Error(), "is the fleet's") {
		t.Errorf("promoting: %v", err)
	}
}

func TestAFirstReleaseMustBeRecentOrVouchedFor(t *testing.T) {
	aged := func(sequence uint64, days time.Duration) release.Release {
		return release.Release{Sequence: sequence, Time: time.Now().Add(-days * 24 * time.Hour)}
	}
	n := newNode(t, "")
	if err := n.offer(t, n.sign(t, aged(4, 8))); err == nil || !strings.Contains(err.Error(), "min_release = 4") {
		t.Errorf("got %v", err)
	}
	n.take(t, aged(4, 6))
	n.take(t, aged(5, 90)) // From here on, the numbers decide.

	n = newNode(t, "")
	n.Put(t, "config.toml", []byte(n.section+"min_release = 4"))
	gatetest.Must(t, n.Reload(t.Context()))
	if err := n.offer(t, n.sign(t, aged(3, 0))); err == nil || !strings.Contains(err.Error(), "older than release 4") {
		t.Errorf("got %v", err)
	}
	n.take(t, aged(4, 90))
}

func TestAPluginsModuleIsFoundWhereverItCameFrom(t *testing.T) {
	n := newNode(t, "")
	n.Put(t, "plugins/copied.wasm", denier("own", "1"))
	n.take(t, release.Release{Sequence: 1, Plugins: n.deniers("1")})
	for name, want := range map[string][]byte{
		"acme": denier("acme", "1"), "own": denier("own", "1"), judge.FirewallRules: judge.Builtin(judge.FirewallRules), "absent": nil,
	} {
		if got, err := n.Current().Module(name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %d bytes, %v", name, len(got), err)
		}
	}
}
