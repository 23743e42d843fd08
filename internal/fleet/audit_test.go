package fleet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/export"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func (r *rig) forwarder(node, dir string) *forwarder {
	log, err := audit.Open(dir, nil)
	gatetest.Must(r.t, err)
	r.t.Cleanup(func() { _ = log.Close() })
	return &forwarder{broker: r.memory, node: node, cursor: export.Cursor{Log: log}}
}

// forward records events with these messages, and forwards them.
func (r *rig) forward(f *forwarder, messages ...string) error {
	for _, text := range messages {
		f.cursor.Log.Record(audit.Event{Type: "test", Message: text})
	}
	return f.catchUp(r.t.Context(), func(uint64) {})
}

func (r *rig) wantListed(q audit.Query, want ...string) {
	r.t.Helper()
	var got []string
	for record, err := range (Audit{Operator: r.Operator}).List(r.t.Context(), q) {
		gatetest.Must(r.t, err)
		if printed, err := audit.Parse(record.Raw); err != nil || printed.Node != record.Node {
			r.t.Errorf("printed as %s: %v", record.Raw, err)
		}
		got = append(got, record.Node+":"+record.Message)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("listed %.20q, want %.20q", got, want)
	}
}

func (r *rig) wantChains(want ...bool) []Chain {
	r.t.Helper()
	chains, err := Audit{Operator: r.Operator}.Verify(r.t.Context(), "")
	if err != nil || !slices.EqualFunc(chains, want, func(c Chain, ok bool) bool { return c.OK == ok }) {
		r.t.Fatalf("got %+v, %v; want %v", chains, err, want)
	}
	return chains
}

func TestForwardingLosesAndDoublesNothing(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 2))
	f := r.forwarder("a", t.TempDir())
	r.memory.mishap = func() (stored bool, err error) {
		if random.IntN(8) == 0 {
			return random.IntN(2) == 0, errDown // The message was lost, or its acknowledgement.
		}
		return true, nil
	}
	var want []string
	for i := range 300 {
		text := fmt.Sprint(i, strings.Repeat(" x", random.IntN(2)*random.IntN(2*r.memory.size)))
		want = append(want, "a:"+text)
		_ = r.forward(f, text)
		switch random.IntN(12) {
		case 0: // The broker loses what it acknowledged.
			r.memory.messages = r.memory.messages[:max(0, len(r.memory.messages)-random.IntN(5))]
		case 1: // The node restarts.
			f = &forwarder{broker: f.broker, node: f.node, cursor: export.Cursor{Log: f.cursor.Log}}
		}
	}
	r.memory.mishap, f.checked = nil, time.Time{}
	gatetest.Must(t, r.forward(f))
	r.wantListed(audit.Query{}, want...)
	if chain := r.wantChains(true)[0]; chain.Head != f.cursor.Log.Stats().Head {
		t.Errorf("the broker's copy ends at %d", chain.Last)
	}
}

func TestAWipedLogIsAnotherChain(t *testing.T) {
	r := newRig(t)
	gatetest.Must(t, r.forward(r.forwarder("a", t.TempDir()), "1", "2"))
	gatetest.Must(t, r.forward(r.forwarder("b", t.TempDir()), "3"))
	gatetest.Must(t, r.forward(r.forwarder("a", t.TempDir()), "4"))
	r.wantListed(audit.Query{}, "a:1", "a:2", "b:3", "a:4")
	r.wantListed(audit.Query{Tail: 2, Newest: true}, "a:4", "b:3")
	r.wantListed(audit.Query{Types: []audit.Type{audit.Gap}})
	head := r.wantChains(true, true, true)[2].Head
	_, err := Audit{r.Operator, "b"}.Verify(t.Context(), head)
	gatetest.Must(t, err)
	_, err = Audit{r.Operator, "a"}.Verify(t.Context(), head)
	wantError(t, err, "head hash")
}

func TestALogRestoredFromABackupIsForwardedAndShowsAsBroken(t *testing.T) {
	for _, later := range [][]string{{"4"}, {"4", "5", "6"}} {
		r, dir, backup := newRig(t), t.TempDir(), filepath.Join(t.TempDir(), "audit")
		f := r.forwarder("a", dir)
		gatetest.Must(t, r.forward(f, "1"))
		gatetest.Must(t, f.cursor.Log.Close())
		gatetest.Must(t, os.CopyFS(backup, os.DirFS(dir)))
		gatetest.Must(t, r.forward(r.forwarder("a", dir), "2", "3"))
		gatetest.Must(t, r.forward(r.forwarder("a", backup), later...))
		r.wantListed(audit.Query{}, []string{"a:1", "a:2", "a:3", "a:4", "a:5", "a:6"}[:3+len(later)]...)
		r.wantChains(false)
	}
}

func TestTamperingOnTheBroker(t *testing.T) {
	for name, c := range map[string]struct {
		tamper func([]message) []message
		listed []string
		intact bool
	}{
		"repeated": {func(m []message) []message { return append(m, m...) }, []string{"a:one", "a:two", "a:three"}, true},
		"expired":  {func(m []message) []message { return m[1:] }, []string{"a:two", "a:three"}, true},
		"removed":  {func(m []message) []message { return slices.Delete(m, 1, 2) }, []string{"a:one", "a:three"}, false},
		"edited": {func(m []message) []message {
			m[1].data = bytes.Replace(m[1].data, []byte(`"two"`), []byte(`"2","node":"b"`), 1)
			return m
		}, []string{"a:one", "a:2", "a:three"}, false},
		"junk": {func(m []message) []message {
			m[0].header, m[1].data = nil, []byte("junk\n")
			return m
		}, []string{"a:three"}, false},
		"endless": {func(m []message) []message {
			m[1].data = make([]byte, audit.MaxRecordBytes+1)
			return m[:2]
		}, []string{"a:one"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			f := r.forwarder("a", t.TempDir())
			for _, text := range []string{"one", "two", "three"} {
				gatetest.Must(t, r.forward(f, text))
			}
			r.memory.messages = c.tamper(r.memory.messages)
			r.wantListed(audit.Query{}, c.listed...)
			r.wantChains(c.intact)
		})
	}
}
