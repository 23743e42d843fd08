package daemon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemontest"
	"github.com/elfhost/elfhost/internal/engine"
	"github.com/elfhost/elfhost/internal/gatetest"
	"github.com/elfhost/elfhost/permission"
)

// BenchmarkAuditing reports the checks a second with the log, as a share of those with a sink that discards.
func BenchmarkAuditing(b *testing.B) {
	audited := checkLoad(b, daemontest.Start(b, ""))
	discarding := checkLoad(b, daemontest.Serve(b, gatetest.New(b, ""), engine.Options{Audit: audit.Discard}))
	var with, without time.Duration
	for b.Loop() {
		with += audited()
		without += discarding()
	}
	b.ReportMetric(float64(without)/float64(with), "audited/discarding")
}

// checkLoad returns a function that times a burst of checks, and the writing of their records.
func checkLoad(b *testing.B, d daemontest.Daemon) func() time.Duration {
	const callers, each = 4, 1000
	body, err := json.Marshal(elfhost.Request{Call: d.Bash("go test ./... | tail -n 20 > out.txt"), Session: "s", Mode: permission.BypassPermissions})
	gatetest.Must(b, err)
	client := http.Client{Transport: &http.Transport{
		MaxIdleConnsPerHost: callers,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", d.Dir.Socket())
		},
	}}
	b.Cleanup(client.CloseIdleConnections)
	check := func() error {
		response, err := client.Post("http://elfhost/v1/check", "application/json", bytes.NewReader(body))
		if err != nil {
			return err
		}
		answer, err := io.ReadAll(response.Body)
		if !bytes.Contains(answer, []byte(`"pass"`)) {
			err = errors.Join(err, errors.New(string(answer)))
		}
		return errors.Join(err, response.Body.Close())
	}
	return func() time.Duration {
		start := time.Now()
		var group errgroup.Group
		for range callers {
			group.Go(func() (err error) {
				for n := 0; n < each && err == nil; n++ {
					err = check()
				}
				return err
			})
		}
		gatetest.Must(b, group.Wait())
		for range d.Client.Audit().List(b.Context(), audit.Query{Tail: 1}) {
			break // A listing waits for the writer, or fails at once where there is no log.
		}
		return time.Since(start)
	}
}
