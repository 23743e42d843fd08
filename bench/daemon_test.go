package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

const callers = 4

// load sends everyday calls to a daemon, over connections that it keeps open.
type load struct {
	client http.Client
	bodies [][]byte
}

func newLoad(b *testing.B, scratch gatetest.Scratch) *load {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", scratch.Dir.Socket())
	}
	l := &load{client: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers, DialContext: dial}}}
	b.Cleanup(l.client.CloseIdleConnections)
	for i, call := range everyday(b, scratch) {
		body, err := json.Marshal(elfhost.Request{Call: call, Session: fmt.Sprint("session-", i), Mode: permission.BypassPermissions})
		gatetest.Must(b, err)
		l.bodies = append(l.bodies, body)
	}
	return l
}

func (l *load) check(n int) error {
	response, err := l.client.Post("http://elfhost/v1/check", "application/json", bytes.NewReader(l.bodies[n%len(l.bodies)]))
	if err != nil {
		return err
	}
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK || bytes.Contains(answer, []byte(`"rule":"elfhost.`)) {
		err = errors.New(string(answer))
	}
	return errors.Join(err, response.Body.Close())
}

// burst makes this many checks, from several callers at once.
func (l *load) burst(b *testing.B, checks int) {
	var group errgroup.Group
	for range callers {
		group.Go(func() (err error) {
			for n := 0; n < checks/callers && err == nil; n++ {
				err = l.check(n)
			}
			return err
		})
	}
	gatetest.Must(b, group.Wait())
}

// BenchmarkAuditing reports the checks a second with the log, as a share of those with a sink that discards.
func BenchmarkAuditing(b *testing.B) {
	const checks = 4000
	timedBurst := func(d daemontest.Daemon) func() time.Duration {
		l := newLoad(b, d.Scratch)
		return func() time.Duration {
			start := time.Now()
			l.burst(b, checks)
			for range d.Client.Audit().List(b.Context(), audit.Query{Tail: 1}) {
				break // A listing waits for the writer, or fails at once where there is no log.
			}
			return time.Since(start)
		}
	}
	audited := timedBurst(daemontest.Start(b, ""))
	discarding := timedBurst(daemontest.Serve(b, gatetest.New(b, ""), daemon.Options{Audit: audit.Discard}))
	var with, without time.Duration
	for b.Loop() {
		with += audited()
		without += discarding()
	}
	b.ReportMetric(float64(b.N*checks)/with.Seconds(), "checks/s")
	b.ReportMetric(float64(without)/float64(with), "x-discarding")
}

// serve runs the built program's daemon.
func serve(b *testing.B, scratch gatetest.Scratch) (daemon client.Client, pid int) {
	command := clitest.Command(b, scratch, "serve")
	gatetest.Must(b, command.Start())
	b.Cleanup(func() { clitest.StopDaemon(b, scratch); _ = command.Wait() })
	daemon = client.Client{Place: scratch.Place, Admin: true}
	gatetest.Eventually(b, "the daemon serves", func() bool { _, err := daemon.Status(b.Context()); return err == nil })
	return daemon, command.Process.Pid
}

// BenchmarkSwap compares one caller's p99 while a compiled Go plugin is being swapped in with its p99 otherwise.
func BenchmarkSwap(b *testing.B) {
	scratch := gatetest.New(b, "")
	daemon, _ := serve(b, scratch)
	l := newLoad(b, scratch)
	swap := func(n int) error {
		name := fmt.Sprint("firewall-copy", n%2)
		scratch.Put(b, "plugins/copy.wasm", bytes.ReplaceAll(builtin.FirewallRules, []byte("firewall-rules"), []byte(name)))
		status, err := daemon.Reload(b.Context())
		if len(status.Problems) > 0 {
			return status.Problems[0]
		}
		return err
	}
	gatetest.Must(b, errors.Join(swap(0), swap(1))) // Both are now in the compilation cache.
	var steady, swapping timings
	for n := 0; b.Loop(); n++ {
		for i := range 1000 {
			steady.time(func() { gatetest.Must(b, l.check(i)) })
		}
		swapped := make(chan error, 1)
		go func() { swapped <- swap(n) }()
		for i := 0; len(swapped) == 0; i++ {
			swapping.time(func() { gatetest.Must(b, l.check(i)) })
		}
		gatetest.Must(b, <-swapped)
	}
	b.ReportMetric(steady.percentile(99), "ns/steady-p99")
	b.ReportMetric(swapping.percentile(99)/steady.percentile(99), "x-steady-p99")
}

// BenchmarkMemory reports the resident memory of a daemon that had to compile its plugins: idle,
// and over a million calls, or a tenth of that with -short.
func BenchmarkMemory(b *testing.B) {
	checks := 1_000_000
	if testing.Short() {
		checks /= 10
	}
	for b.Loop() {
		scratch := gatetest.New(b, "")
		gatetest.Must(b, os.Remove(scratch.Dir.Cache()))
		daemon, pid := serve(b, scratch)
		l := newLoad(b, scratch)
		gatetest.Must(b, l.check(0))
		time.Sleep(time.Second)
		b.ReportMetric(resident(b, pid), "MB-idle")
		var peaks [2]float64 // of the first half and the second
		for step := range 100 {
			l.burst(b, checks/100)
			peaks[step/50] = max(peaks[step/50], resident(b, pid))
		}
		if status, err := daemon.Status(b.Context()); err != nil || status.Audit.Dropped > 0 {
			b.Fatalf("%d events were dropped (%v)", status.Audit.Dropped, err)
		}
		time.Sleep(8 * time.Second)
		b.ReportMetric(resident(b, pid), "MB-idle-after")
		b.ReportMetric(max(peaks[0], peaks[1]), "MB-peak")
		b.ReportMetric(peaks[1]/peaks[0], "x-first-half")
	}
}

// resident returns a process's resident set, mapped files included, in megabytes.
func resident(b *testing.B, pid int) float64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		b.Skip("memory is read from /proc")
	}
	var size, pages int
	_, err = fmt.Sscan(string(text), &size, &pages)
	gatetest.Must(b, err)
	return float64(pages*os.Getpagesize()) / 1e6
}
