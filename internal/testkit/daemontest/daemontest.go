// Package daemontest runs a daemon inside a test's process.
package daemontest

import (
	"context"
	"sync"
	"testing"

	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// Daemon is a running daemon, and an operator's client of it.
type Daemon struct {
	gatetest.Scratch
	Client client.Client
	// Stop ends the daemon and waits for it. The test's end does too.
	Stop func()
}

// Start serves a new scratch folder with this config.toml.
func Start(tb testing.TB, config string) Daemon {
	tb.Helper()
	return Serve(tb, gatetest.New(tb, config), daemon.Options{})
}

// Serve serves an existing scratch folder.
func Serve(tb testing.TB, scratch gatetest.Scratch, options daemon.Options) Daemon {
	tb.Helper()
	options.Place = scratch.Place
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- daemon.Run(ctx, options, nil) }()
	d := Daemon{Scratch: scratch, Client: client.Client{Place: scratch.Place, Admin: true}}
	d.Stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			tb.Errorf("the daemon ended with: %v", err)
		}
	})
	tb.Cleanup(d.Stop)
	gatetest.Eventually(tb, "the daemon serves", func() bool {
		if len(ended) > 0 {
			tb.FailNow()
		}
		return d.Client.Ping(ctx) == nil
	})
	return d
}
