//go:build e2e

package fleet_test

import (
	"fmt"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// BenchmarkSizes measures the bytes that the manual's estimate is made from. Each call is
// forwarded before the next, so each has a message to itself, as on a laptop.
func BenchmarkSizes(b *testing.B) {
	r := newRig(b, 1, "", "laptop-0001").init()
	r.publish(rule("1"))
	n := r.join("laptop-0001", "labels = { env = 'prod', team = 'payments' }")
	r.awaitHealth(n.name, "no-hook")
	js, err := jetstream.New(r.login(r.url, "operator", make(chan error, 1)))
	gatetest.Must(b, err)
	state := func(name string) jetstream.StreamState {
		stream, err := js.Stream(b.Context(), name)
		gatetest.Must(b, err)
		return stream.CachedInfo().State
	}
	r.awaitForwarded(n)
	before, file := state("elfhost_audit"), "internal/billing/invoice.go"
	calls := []sdk.Call{
		n.Call("Read", "file_path", file), n.Call("Read", "file_path", "README.md"), n.Call("Glob", "pattern", "**/*.go"),
		n.Call("Grep", "pattern", "func Total", "path", "internal"), n.Call("Write", "file_path", file, "content", "package billing"),
		n.Call("Edit", "file_path", file, "old_string", "total += line.Net", "new_string", "total += line.Gross"),
		n.Bash("git status --short && git diff --stat"), n.Bash("go test ./internal/billing/... 2>&1 | tail -40"),
		n.Bash("cd web && npm run build > /tmp/build.log; grep -n error /tmp/build.log | head"), n.Bash("cat .env"),
	}
	for i, call := range calls {
		_, err := n.client.Check(b.Context(), elfhost.Request{Call: call, Session: fmt.Sprintf("%036d", i), Mode: permission.BypassPermissions})
		gatetest.Must(b, err)
		r.awaitForwarded(n)
	}
	var recorded int
	for record, err := range n.client.Audit().List(b.Context(), audit.Query{Tail: len(calls)}) {
		gatetest.Must(b, err)
		recorded += len(record.Raw)
	}
	b.ReportMetric(float64(recorded)/float64(len(calls)), "B/record")
	b.ReportMetric(float64(state("elfhost_audit").Bytes-before.Bytes)/float64(len(calls)), "B/message")
	b.ReportMetric(float64(state("elfhost_status").Bytes), "B/status")
	b.ReportMetric(0, "ns/op")
}
