package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var errDown = errors.New("the broker is down")

// memory is a broker for one goroutine. e2e/fleet tests against real ones.
type memory struct {
	messages []message
	size     int
	// mishap, unless nil, is asked about each put: whether to store it, and what to answer.
	mishap func() (stored bool, err error)
}

func (b *memory) room() int { return b.size }

func (b *memory) last(_ context.Context, _, subject string) (message, error) {
	for _, m := range slices.Backward(b.messages) {
		if m.subject == subject {
			return m, nil
		}
	}
	return message{}, errAbsent
}

func (b *memory) put(ctx context.Context, m message, after *uint64) (_ uint64, err error) {
	stored := true
	if b.mishap != nil {
		stored, err = b.mishap()
	}
	if last, _ := b.last(ctx, "", m.subject); after != nil && *after != last.seq {
		return 0, errConflict
	} else if len(m.data) > b.size {
		return 0, errors.New("maximum payload exceeded")
	}
	if m.seq, m.time, m.data = uint64(len(b.messages)+1), time.Now(), slices.Clone(m.data); stored {
		b.messages = append(b.messages, m)
	}
	return m.seq, err
}

func (b *memory) scan(_ context.Context, s selection) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		for _, m := range b.messages {
			if match, _ := path.Match(s.subjects, m.subject); match && !yield(m, nil) {
				return
			}
		}
	}
}

// rig is an operator and a broker.
type rig struct {
	*Operator
	t        *testing.T
	memory   *memory
	key      minisign.PrivateKey
	warnings []error
}

func newRig(t *testing.T) *rig {
	public, secret, err := minisign.GenerateKey(rand.Reader)
	gatetest.Must(t, err)
	r := &rig{t: t, memory: &memory{size: 2000}, key: secret}
	r.Operator = &Operator{
		Warn: func(err error) { r.warnings = append(r.warnings, err) }, broker: r.memory,
		options: policy.Options{Place: gatetest.New(t, "").Place}, config: config.Fleet{ID: "default", Keys: []minisign.PublicKey{public}},
	}
	return r
}

// publish releases a plugin that denies everything by the rule acme.VERSION.
func (r *rig) publish(version string, labels ...string) Published {
	r.t.Helper()
	p := Publication{}
	p.Modules = [][]byte{wasmtest.Firewall("acme", version, sdk.Finding{Verdict: sdk.Deny, Rule: "acme." + version, Reason: "no"})}
	p.Labels, _ = release.ParseLabels(labels)
	made, err := r.Publish(r.t.Context(), p, r.key)
	gatetest.Must(r.t, err)
	return made[0]
}

// offer makes the broker list one release of its own choosing.
func (r *rig) offer(sequence uint64, text []byte) {
	r.t.Helper()
	x, _ := readIndex(r.t.Context(), r.memory)
	x.Releases = []entry{{Sequence: sequence, Blob: release.BlobOf(text)}}
	gatetest.Must(r.t, errors.Join(putBlob(r.t.Context(), r.memory, text), x.write(r.t.Context(), r.memory)))
}

// testNode is a node that works only when told to.
type testNode struct {
	*receiver
	rig     *rig
	scratch gatetest.Scratch
	events  *gatetest.Events
}

func (r *rig) join(name, env string, lines ...string) *testNode {
	text := fmt.Sprintf("[fleet]\nurl = 'nats://127.0.0.1:1'\nname = %q\nlabels.env = %q\nkeys = [%q]", name, env, r.config.Keys[0])
	text += "\n" + strings.Join(lines, "\n")
	n := &testNode{rig: r, scratch: gatetest.New(r.t, text), events: new(gatetest.Events)}
	store, err := policy.Open(r.t.Context(), policy.Options{Place: n.scratch.Place, Audit: n.events}, func(*config.Config) {})
	gatetest.Must(r.t, err)
	r.t.Cleanup(func() { _ = store.Close() })
	c, _ := store.Config()
	n.receiver = &receiver{member: newMember(Node{Config: c.Fleet, Policy: store, Audit: n.events}), broker: r.memory}
	return n
}

// expect has the node look for releases, and checks which version of acme it then enforces.
func (n *testNode) expect(version string) {
	t := n.rig.t
	t.Helper()
	gatetest.Must(t, n.catchUp(t.Context()))
	j, _ := n.Policy.Judge(t.Context(), n.scratch.Bash("true"))
	if got := strings.TrimPrefix(j.Rule, "acme."); got != version {
		t.Errorf("%s enforces %q, want %q; refused: %v", n.Config.Name, got, version, n.refused)
	}
}

// health has the node report, and returns what the operator makes of that.
func (n *testNode) health() string {
	t := n.rig.t
	gatetest.Must(t, (&reporter{member: n.member, broker: n.broker}).report(t.Context(), false))
	nodes, err := n.rig.Nodes(t.Context())
	gatetest.Must(t, err)
	return nodes[slices.IndexFunc(nodes, func(s NodeStatus) bool { return s.Name == n.Config.Name })].Health
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}
