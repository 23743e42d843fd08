//go:build e2e

package fleet_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"aead.dev/minisign"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// bucket is the releases on the broker, as whoever controls that can change them.
type bucket struct {
	testing.TB
	jetstream.KeyValue
}

func (r *rig) bucket() bucket {
	js, err := jetstream.New(r.login(r.url, "operator", make(chan error, 1)))
	gatetest.Must(r.t, err)
	kv, err := js.KeyValue(r.t.Context(), "elfhost_policy")
	gatetest.Must(r.t, err)
	return bucket{r.t, kv}
}

func blobKey(blob release.Blob) string {
	return "blob." + strings.TrimPrefix(blob.Digest, "sha256:") + ".0"
}

func (b bucket) read(key string) []byte {
	entry, err := b.Get(b.Context(), key)
	gatetest.Must(b, err)
	return entry.Value()
}

func (b bucket) write(key string, data []byte) {
	_, err := b.Put(b.Context(), key, data)
	gatetest.Must(b, err)
}

// current returns the signed text of the one release on offer.
func (b bucket) current() []byte {
	var index struct{ Releases []release.Blob }
	gatetest.Must(b, json.Unmarshal(b.read("index"), &index))
	return b.read(blobKey(index.Releases[0]))
}

// offer lists a text as the newest release, whatever its own number.
func (b bucket) offer(text []byte) {
	blob := release.BlobOf(text)
	b.write(blobKey(blob), text)
	b.write("index", fmt.Appendf(nil, `{"version":1,"releases":[{"sequence":99,"digest":%q,"size":%d}]}`, blob.Digest, blob.Size))
}

func signed(t *testing.T, key minisign.PrivateKey, r release.Release) []byte {
	r.Fleet, r.Sequence = "default", 99
	s, err := release.Sign(r, key)
	gatetest.Must(t, err)
	return s.Text
}

func TestControlOfTheBrokerIsNotControlOfTheRules(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "", "a").init()
	a, b := r.join("a", ""), r.bucket()
	r.publish(rule("1"))
	old := b.current()
	r.publish(rule("2"))
	a.awaitRule("deploy", "acme.2")
	_, stranger, err := minisign.GenerateKey(rand.Reader)
	gatetest.Must(t, err)

	for cause, text := range map[string][]byte{
		"no newer than release 2":     old,
		"altered after it was signed": bytes.Replace(old, []byte(`"sequence":1`), []byte(`"sequence":99`), 1),
		"not among the keys":          signed(t, stranger, release.Release{}),
		"not signed":                  []byte(`{"fleet":"default","sequence":99}` + "\n"),
	} {
		b.offer(text)
		a.awaitFailure(cause)
		if got, err := a.check("deploy"); got.Rule != "acme.2" {
			t.Errorf("offered one that is %s, the node decides %+v, %v", cause, got, err)
		}
	}
	r.awaitHealth("a", "refusing")
	r.awaitForwarded(a)
	wantText(t, r.run("audit", "list", "--fleet", "--type", "release_rejected", "--json"), "no newer", "altered", "not among", "not signed")

	b.offer(old)
	a.kill()
	a.start()
	a.awaitFailure("no newer than release 2")
	_, err = r.try("fleet", "rollback", "--key", r.file("fleet.key"))
	wantText(t, fmt.Sprint(err), "lacks release 2")
	r.publish(rule("3"))
	a.awaitRule("deploy", "acme.3")
	r.awaitHealth("a", "no-hook")
}

func TestAReleasesCasesAreRunByBothSides(t *testing.T) {
	t.Parallel()
	wanting := func(version, verdict string) []byte {
		wasm, err := eval.Embed(rule(version), []eval.Case{{Tool: "Bash", Input: map[string]any{"command": "deploy"}, Want: verdict}})
		gatetest.Must(t, err)
		return wasm
	}
	r := newRig(t, 1, "", "a").init()
	a, b, failing := r.join("a", ""), r.bucket(), wanting("2", "pass")
	r.publish(wanting("1", "deny"))
	a.awaitRule("deploy", "acme.1")
	wantText(t, fmt.Sprint(r.tryPublish(failing)), "nothing is published", "acme 2", "case")

	key, err := signing.ReadSecretKey(r.file("fleet.key"), func() (string, error) { return "", nil })
	gatetest.Must(t, err)
	b.write(blobKey(release.BlobOf(failing)), failing)
	b.offer(signed(t, key, release.Release{Plugins: []release.Plugin{{Name: "acme", Version: "2", Blob: release.BlobOf(failing)}}}))
	a.awaitFailure("case")
	a.awaitRule("deploy", "acme.1")
}

func TestFollowingOutlastsAServersRestart(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "", "a").init()
	a := r.join("a", "")
	output, err := os.Create(r.file("followed"))
	gatetest.Must(t, err)
	defer func() { _ = output.Close() }()
	start(t, r.file("follow.log"), func() *exec.Cmd {
		command := clitest.Command(t, r.operator, "audit", "list", "--fleet", "--follow", "--verdict", "pass")
		command.Stdout = output
		return command
	})
	var text []byte
	follow := func(word string) {
		_, err := a.check("echo " + word)
		gatetest.Must(t, err)
		gatetest.Eventually(t, word+" is printed", func() bool {
			text, _ = os.ReadFile(output.Name())
			return bytes.Contains(text, []byte(word))
		})
	}
	follow("first")
	follow("second")
	r.servers[0].kill()
	r.servers[0].start()
	follow("third")
	if bytes.Count(text, []byte("echo ")) != 3 {
		t.Errorf("not each call once:\n%s", text)
	}
}

func TestDroppingWhatNodesEnforceTakesAYes(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "", "a").init()
	gatetest.Must(t, os.WriteFile(r.file("rules.toml"), []byte("firewall.deny = ['payroll']"), 0o600))
	r.publish(rule("1"), "--settings", r.file("rules.toml"))
	r.publish(rule("2"), "--settings", r.file("rules.toml"))
	args := []string{"fleet", "publish", "--key", r.file("fleet.key"), r.file("plugin.wasm")}
	output, err := r.try(args...)
	wantText(t, fmt.Sprint(string(output), err), "Compared with release 2", `- firewall.deny = "payroll"`, "nothing is published", "--yes")
	wantText(t, r.run(append(args, "--yes")...), `- firewall.deny = "payroll"`, "Published release 3")
}
