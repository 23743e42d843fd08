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
	"github.com/elfhost/elfhost/internal/gatetest"
	"github.com/elfhost/elfhost/internal/wasmtest"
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

	// These modules compile in a millisecond, so the time is all the rollout's.
	r.publish(rule("2"))
	published := time.Now()
	awaitAll("acme.2")
	if took := time.Since(published); took > 2*time.Second {
		t.Errorf("the release took %v to be enforced everywhere", took)
	}
	t.Logf("enforced on all nodes %v after it was published", time.Since(published))

	r.servers[0].kill()
	l.await(t, 300)
	await(t, "two servers take a rollback", func() bool { _, err := r.try("fleet", "rollback", "--key", r.file("fleet.key")); return err == nil })
	awaitAll("acme.1")
	r.servers[1].kill()
	r.servers[2].kill()
	l.await(t, 300)

	victim := nodes[0]
	l.away.Store(victim)
	victim.kill()
	victim.start()
	victim.awaitRule("deploy", "acme.1") // With no broker.
	for _, server := range r.servers {
		server.start()
	}
	r.awaitHealth(victim.name, "ok")
	l.await(t, 100)
	victim.kill() // In the middle of forwarding.
	r.publish(rule("3"))
	victim.start()
	awaitAll("acme.3")
	l.stop()

	r.awaitForwarded(nodes...)
	r.compareLogs(nodes)
}

func (r *rig) compareLogs(nodes []*node) {
	records, err := lines[audit.Record](r, "audit", "list", "--fleet")
	gatetest.Must(r.t, err)
	forwarded := map[string][]string{}
	for _, record := range records {
		forwarded[record.Node] = append(forwarded[record.Node], record.Hash)
	}
	for _, n := range nodes {
		var own []string
		for record, err := range n.client.Audit().List(r.t.Context(), audit.Query{}) {
			gatetest.Must(r.t, err)
			own = append(own, record.Hash)
		}
		if len(own) == 0 || !slices.Equal(own, forwarded[n.name]) {
			r.t.Errorf("%s has %d records, and the fleet lists %d", n.name, len(own), len(forwarded[n.name]))
		}
	}
	r.t.Logf("%d records, each listed once", len(records))
}
