package fleet

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestDifferencesAreFromWhatEachNodeHolds(t *testing.T) {
	plugin := func(name, version string) release.Plugin {
		return release.Plugin{Name: name, Version: version, Blob: release.BlobOf([]byte(version))}
	}
	const settings = "[firewall]\ndeny = ['a', 'b']\n[rules]\n'git.force-push' = 'deny'"
	prod := release.Audience{Labels: release.Labels{"env": "prod"}}
	l := &ledger{signed: []*release.Signed{
		{Release: release.Release{Sequence: 1, Settings: settings}},
		{Release: release.Release{Sequence: 2, Audience: prod, Plugins: []release.Plugin{plugin("acme", "1"), plugin("old", "1")}}},
		{Release: release.Release{Sequence: 3, Audience: release.Audience{Shadow: true}, Settings: "firewall.deny = ['c']"}},
	}}
	test := release.Audience{Labels: release.Labels{"env": "test"}}
	for want, next := range map[string]release.Release{
		`[]`: {Audience: test, Settings: "# Reordered.\r\nrules.git.force-push = \"deny\"\r\nfirewall = {deny = ['b', 'a']}"},
		`[{{1 env=test} [firewall.deny = "b" rules.git.force-push = "deny"] [rules.git.force-push = "ask"] []}]`: {
			Audience: test, Settings: "firewall.deny = ['a']\nrules.git.force-push = 'ask'",
		},
		`[{{1 env=test} [] [audit.otlp.url = "https://a" guardian.lift = [] guardian.mode = "guard" permission.mode = "plan" trust.keys = {"key":"k","plugins":["a"]}] []}]`: {
			Audience: test, Settings: settings + "\n[permission]\nmode = 'plan'\n[[trust.keys]]\nkey = 'k'\nplugins = ['a']\n[guardian]\nmode = 'guard'\nlift = []\n[audit.otlp]\nurl = 'https://a'",
		},
		`[{{2 env=prod} [plugin old 1] [plugin new 1] [plugin acme 1 becomes 2]}]`: {
			Audience: prod, Plugins: []release.Plugin{plugin("acme", "2"), plugin("new", "1")},
		},
		`[{{2 env=prod} [plugin acme 1 plugin old 1] [] []} {{1 } [firewall.deny = "a" firewall.deny = "b" rules.git.force-push = "deny"] [] []}]`: {},
	} {
		if got, err := l.differences(next); err != nil || fmt.Sprint(got) != want {
			t.Errorf("got %v, %v\nwant %s", got, err, want)
		}
	}
}

func TestAReleaseThatIsNotApprovedIsNotPublished(t *testing.T) {
	skipIfShort(t)
	r := newRig(t)
	r.publish("1")
	stored := len(r.memory.messages)
	_, err := r.Publish(t.Context(), Publication{Review: func(all []Difference) error { return errors.New(all[0].Dropped[0]) }}, r.key)
	if wantError(t, err, "plugin acme 1"); len(r.memory.messages) != stored {
		t.Error("something was published")
	}
}

func TestANewNodeTakesNoReleaseBelowItsFloor(t *testing.T) {
	skipIfShort(t)
	r := newRig(t)
	old, err := release.Sign(r.publish("1").Release, r.key)
	gatetest.Must(t, err)
	r.publish("2")
	current := r.memory.messages
	n := r.join("a", "prod", "min_release = 2")

	r.memory.messages = nil
	if n.expect(""); n.health() != "problem" {
		t.Errorf("offered nothing, the node is %s", n.health())
	}
	r.offer(1, old.Text)
	n.expect("")
	wantError(t, n.refused[0], "min_release")
	if n.health(); !strings.Contains(fmt.Sprint(r.warnings), "the broker lacks release 2") {
		t.Errorf("the operator is told %v", r.warnings)
	}
	r.memory.messages = current
	if n.expect("2"); n.health() != "ok" {
		t.Errorf("the node is %s", n.health())
	}
}
