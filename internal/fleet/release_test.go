package fleet

import (
	"bytes"
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy/overlay"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it loads the built-in rules many times")
	}
}

func TestNodesTakeTheNewestReleaseForThemAndRollBack(t *testing.T) {
	skipIfShort(t)
	r := newRig(t)
	prod, test := r.join("a", "prod"), r.join("b", "test")
	expect := func(onProd, onTest string) {
		t.Helper()
		prod.expect(onProd)
		test.expect(onTest)
	}
	rollBack := func() {
		t.Helper()
		_, err := r.Rollback(t.Context(), false, r.key)
		gatetest.Must(t, err)
	}
	expect("", "")
	r.publish("1")
	if got := prod.health(); got != "behind" {
		t.Errorf("before it looks, the node is %s", got)
	}
	expect("1", "1")
	r.publish("2", "env=prod")
	expect("2", "1")
	for node, want := range map[string]uint64{"a": 2, "": 1} {
		rules, err := r.Rules(t.Context(), node)
		gatetest.Must(t, err)
		if gatetest.Must(t, rules.Close()); rules.Releases[0].Sequence != want {
			t.Errorf("the rules for %q are those of %v", node, rules.Releases)
		}
	}
	if made := r.publish("3"); len(made.Displaces) != 1 || made.Displaces[0].Sequence != 2 {
		t.Errorf("displaces %v", made.Displaces)
	}
	expect("3", "3")
	rollBack()
	expect("2", "1")
	r.publish("4", "env=test")
	expect("2", "4")
	rollBack()
	expect("2", "1")
	rollBack()
	expect("1", "1")
	_, err := r.Rollback(t.Context(), false, r.key)
	wantError(t, err, "no release before 1")
	_, err = r.Rollback(t.Context(), true, r.key)
	wantError(t, err, "no release to roll back")
	if got := prod.health(); got != "ok" || len(r.warnings) > 0 {
		t.Errorf("the node is %s; warnings: %v", got, r.warnings)
	}
}

func TestTheBrokerCannotChooseTheRules(t *testing.T) {
	skipIfShort(t)
	r := newRig(t)
	n := r.join("a", "prod")
	old, err := release.Sign(r.publish("1").Release, r.key)
	gatetest.Must(t, err)
	r.publish("2")
	n.expect("2")
	_, strangersKey, _ := minisign.GenerateKey(rand.Reader)
	forged, err := release.Sign(release.Release{Fleet: "default", Sequence: 9}, strangersKey)
	gatetest.Must(t, err)

	for i, text := range [][]byte{forged.Text, old.Text, []byte("junk")} {
		r.offer(9, text)
		n.expect("2")
		n.expect("2")
		if audited := n.events.Of(ReleaseRejected); len(audited) != i+1 || n.health() != "refusing" {
			t.Errorf("offer %d: audited %v, and the node is %s", i, audited, n.health())
		}
		_, err := r.Rollback(t.Context(), false, r.key)
		wantError(t, err, "the broker lacks release 2")
	}
	r.memory.messages = nil
	n.expect("2")
	if made := r.publish("3"); made.Sequence != 3 {
		t.Errorf("after the broker was wiped, the next release is %d", made.Sequence)
	}
	n.expect("3")
	if got := n.health(); got != "ok" {
		t.Errorf("the node is %s", got)
	}
}

func TestAlteredHistoryIsNotSignedAgain(t *testing.T) {
	skipIfShort(t)
	for _, target := range []string{`"sequence":1,"time"`, "acme.1"} { // The release, and its module.
		r := newRig(t)
		r.publish("1")
		r.publish("2")
		for i, m := range r.memory.messages {
			r.memory.messages[i].data = bytes.Replace(m.data, []byte(target), []byte(strings.ToUpper(target)), 1)
		}
		_, err := r.Rollback(t.Context(), false, r.key)
		wantError(t, err, "altered on the broker")
	}
}

func TestAReleaseArrivesOnceItsModuleDoes(t *testing.T) {
	r := newRig(t)
	n := r.join("a", "prod")
	r.publish("1")
	whole := r.memory.messages
	r.memory.messages = slices.Clone(whole[1:])
	n.expect("")
	wantError(t, n.refused[0], "acme 1: it is missing from the broker")
	r.memory.messages = whole
	n.expect("1")
}

func TestPublishChecksFirst(t *testing.T) {
	skipIfShort(t)
	r := newRig(t)
	module := wasmtest.Firewall("acme", "1")
	for want, draft := range map[string]overlay.Overlay{
		"module 2":               {Modules: [][]byte{module, []byte("junk")}},
		"duplicate name":         {Modules: [][]byte{module, module}},
		"line 1: unknown key":    {Settings: "firewal.deny = []"},
		"no plugin declares":     {Settings: "rules.'secret.dotenvv' = 'off'"},
		"only a firewall plugin": {Modules: [][]byte{wasmtest.Parser("words", "none")}, Shadow: true},
	} {
		_, err := r.Publish(t.Context(), Publication{Overlay: draft}, r.key)
		wantError(t, err, want)
	}
	_, strangersKey, _ := minisign.GenerateKey(rand.Reader)
	_, err := r.Publish(t.Context(), Publication{}, strangersKey)
	wantError(t, err, "nodes would refuse")
	if len(r.memory.messages) > 0 {
		t.Errorf("%d messages were published", len(r.memory.messages))
	}
	_, err = r.Publish(t.Context(), Publication{Sequence: 40}, r.key)
	gatetest.Must(t, err)
	_, err = r.Publish(t.Context(), Publication{Sequence: 40}, r.key)
	wantError(t, err, "release 40 exists")
}

func TestBlobBounds(t *testing.T) {
	b, data := &memory{size: 3}, []byte("ten bytes.")
	gatetest.Must(t, putBlob(t.Context(), b, data))
	if got, err := getBlob(t.Context(), b, release.BlobOf(data), 10); err != nil || !bytes.Equal(got, data) {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := getBlob(t.Context(), b, release.BlobOf(data), 9)
	wantError(t, err, "larger than")
	_, err = getBlob(t.Context(), b, release.Blob{Digest: "a b\r\n", Size: 1}, 9)
	wantError(t, err, "no digest")
}

func TestANodeThatIsNotHeardFromIsSilent(t *testing.T) {
	for ago, want := range map[time.Duration]string{heartbeat: "ok", silence + time.Second: "silent"} {
		if got := (&NodeStatus{Contact: time.Now().Add(-ago)}).health(&index{}); got != want {
			t.Errorf("after %v: %s", ago, got)
		}
	}
}
