//go:build e2e && unix

package console_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// A browser makes only six HTTP connections to one address, across all its tabs.
func TestManyTabsCanAnswer(t *testing.T) {
	b := loggedIn(t, "")
	for tabs := 2; tabs <= 7; tabs++ {
		b = b.openTab()
		b.logIn()
		if tabs >= 6 {
			r := b.ask(elfhost.Request{Call: b.Bash("make")})
			b.click(r.card + allow)
			r.want(sdk.Pass, "allowed by console")
		}
	}
}

func TestAStuckAllowNeverBeatsADeny(t *testing.T) {
	b := loggedIn(t, "")
	r := b.ask(elfhost.Request{Call: b.Bash("make")})
	// The first answer is held up on its way, where the page cannot take it back.
	b.eval(`(real => window.fetch = (url, {signal, ...options}) => new Promise((_, fail) => {
		window.fetch = real;
		signal?.addEventListener("abort", () => fail(signal.reason));
		window.release = () => real(url, options).then(response => window.released = response.status);
	}))(fetch)`)
	b.click(r.card + allow)
	time.Sleep(3500 * time.Millisecond)
	b.eval("release()")
	b.await("window.released > 0", "true")
	b.wantPending(1)
	b.click(r.card + deny)
	r.want(sdk.Deny, "denied by console")
}

func TestAFrozenDaemonShowsAndTakesNoLateAllow(t *testing.T) {
	scratch := gatetest.New(t, "")
	daemon := clitest.Command(t, scratch, "serve")
	gatetest.Must(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Process.Kill(); _ = daemon.Wait() })
	d := daemontest.Daemon{Scratch: scratch, Client: client.Client{Place: scratch.Place, Admin: true}}
	gatetest.Eventually(t, "the daemon serves", func() bool { _, err := d.Client.Status(t.Context()); return err == nil })
	b := newTab(t, d)
	b.logIn()
	r := b.ask(elfhost.Request{Call: b.Bash("make")})
	at := b.aim(r.card + allow)

	gatetest.Must(t, daemon.Process.Signal(syscall.SIGSTOP))
	b.clickAt(at)
	b.see(r.card, "Sending Allow")
	if _, err := d.Client.Resolve(t.Context(), r.id, permission.Answer{Behavior: permission.Allow}); !strings.Contains(fmt.Sprint(err), "did not confirm") {
		t.Errorf("a terminal's answer got %v", err)
	}
	b.see(r.card, "Not confirmed")
	b.see("#connection", "Offline")
	b.snap("frozen")
	gatetest.Must(t, daemon.Process.Signal(syscall.SIGCONT))
	b.see("#connection", "Live")
	b.click(r.card + deny)
	r.want(sdk.Deny, "denied by console")
}

func TestNoCardTakesAnothersPlaceAfterAReconnection(t *testing.T) {
	b := newTab(t, daemontest.Start(t, ""))
	b.onEachPage(`WebSocket = class extends WebSocket { constructor(...a) { super(...a); window.socket = this } }`)
	b.logIn()
	first, second := b.ask(elfhost.Request{Call: b.Bash("make a")}), b.ask(elfhost.Request{Call: b.Bash("make b")})
	at := b.aim(first.card + allow)
	b.eval("socket.close()")
	b.see("#connection", "Offline")
	first.withdraw()
	b.see("#connection", "Live")
	b.count(second.card+` [aria-disabled="true"]`, 0)
	b.clickAt(at)
	b.wantPending(1)
	b.count(".card", 2)
	b.click(second.card + allow)
	second.want(sdk.Pass, "allowed by console")
}
