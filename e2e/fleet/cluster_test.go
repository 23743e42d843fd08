//go:build e2e

package fleet_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// rule is a plugin that denies the command "deploy" by the rule acme.VERSION.
func rule(version string) []byte {
	return wasmtest.FirewallIf("acme", version, "deploy", sdk.Finding{Verdict: sdk.Deny, Rule: "acme." + version, Reason: "no"})
}

// load keeps calls going on nodes, and checks every verdict.
type load struct {
	calls atomic.Int64
	// away is the node that may fail to answer.
	away atomic.Pointer[node]
	stop func()
}

func startLoad(t *testing.T, nodes []*node) *load {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	l := &load{stop: func() { cancel(); running.Wait() }}
	t.Cleanup(l.stop)
	for _, n := range nodes {
		running.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
				for command, want := range map[string]sdk.Verdict{"go test ./...": sdk.Pass, "cat .env": sdk.Deny, "deploy": sdk.Deny} {
					if got, err := n.check(command); got.Verdict != want && ctx.Err() == nil && (err == nil || l.away.Load() != n) {
						t.Errorf("%s: %s gets %+v, %v", n.name, command, got, err)
						return
					}
					l.calls.Add(1)
				}
			}
		})
	}
	return l
}

func (l *load) await(t *testing.T, calls int64) {
	goal := l.calls.Load() + calls
	gatetest.Eventually(t, "the load goes on", func() bool { return l.calls.Load() >= goal || t.Failed() })
}

func TestTenNodesOutliveThreeServers(t *testing.T) {
	var names []string
	for i := range 10 {
		names = append(names, fmt.Sprint("node", i))
	}
	r := newRig(t, 3, "", names...).init()
	r.publish(rule("1"))
	var nodes []*node
	for _, name := range names {
		nodes = append(nodes, r.join(name, ""))
	}
	awaitAll := func(rule string) {
		for _, n := range nodes {
			n.awaitRule("deploy", rule)
		}
	}
	awaitAll("acme.1")
	l := startLoad(t, nodes)
	l.await(t, 300)

	r.publish(rule("2"))
	published := time.Now()
	awaitAll("acme.2")
	t.Logf("enforced on all nodes %v after the first had compiled it, and %v after it was published",
		time.Since(firstCompiled(nodes)), time.Since(published))

	r.servers[0].kill()
	l.await(t, 300)
	r.publish(rule("3"))
	awaitAll("acme.3")
	r.servers[1].kill()
	r.servers[2].kill()
	l.await(t, 300)

	victim := nodes[0]
	l.away.Store(victim)
	victim.kill()
	victim.start()
	victim.awaitRule("deploy", "acme.3") // With no broker.
	for _, server := range r.servers {
		server.start()
	}
	r.awaitHealth(victim.name, "no-hook")
	l.await(t, 100)
	victim.kill() // In the middle of forwarding.
	r.publish(rule("4"))
	victim.start()
	awaitAll("acme.4")
	l.stop()

	r.awaitForwarded(nodes...)
	r.compareLogs(nodes)
}

// firstCompiled is when the first of the nodes had its present rules ready.
func firstCompiled(nodes []*node) time.Time {
	var times []time.Time
	for _, n := range nodes {
		status, err := n.client.Status(n.t.Context())
		gatetest.Must(n.t, err)
		times = append(times, status.Since)
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// compareLogs waits until the fleet lists just what the nodes hold. A replica that is catching up
// shows less for a while, but no wait mends a record that is lost or doubled.
func (r *rig) compareLogs(nodes []*node) {
	retry(r.t, "the fleet lists each record once", func() error {
		records, err := lines[audit.Record](r, "audit", "list", "--fleet")
		if err != nil {
			return err
		}
		forwarded := map[string][]string{}
		for _, record := range records {
			forwarded[record.Node] = append(forwarded[record.Node], record.Hash)
		}
		for _, n := range nodes {
			if own := n.hashes(); len(own) == 0 || !slices.Equal(own, forwarded[n.name]) {
				return fmt.Errorf("%s has %d records, and the fleet lists %d", n.name, len(own), len(forwarded[n.name]))
			}
		}
		r.t.Logf("%d records, each listed once", len(records))
		return nil
	})
}

func (n *node) hashes() (hashes []string) {
	for record, err := range n.client.Audit().List(n.t.Context(), audit.Query{}) {
		gatetest.Must(n.t, err)
		hashes = append(hashes, record.Hash)
	}
	return hashes
}
