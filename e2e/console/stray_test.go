//go:build e2e

package console_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// pastHold is longer than buttons ignore clicks on a new card.
const pastHold = 1200 * time.Millisecond

func (b tab) setTimeout(timeout string) {
	b.t.Helper()
	b.Put(b.t, "config.toml", fmt.Appendf(nil, "[permission]\ntimeout = %q", timeout))
	_, err := b.Client.Reload(b.ctx)
	gatetest.Must(b.t, err)
}

func TestAClickMeantForACallThatWentAnswersNothing(t *testing.T) {
	b := loggedIn(t, "[permission]\ntimeout = '5s'")
	first := b.ask(elfhost.Request{Call: b.Bash("npm test")})
	at := b.aim(first.card + allow)
	b.setTimeout("5m")
	first.want(sdk.Deny, "nobody answered")
	second := b.ask(elfhost.Request{Call: b.Bash("npm publish")})
	time.Sleep(pastHold)
	b.clickAt(at)
	b.wantPending(1)
	b.see(first.card, "nobody answered in time")
	b.look("timed-out")

	// The same holds if the agent gives up, and takes a while over its next call.
	b.click("#tidy")
	at = b.aim(second.card + allow)
	second.withdraw()
	time.Sleep(2500 * time.Millisecond)
	b.ask(elfhost.Request{Call: b.Bash("npm link")})
	time.Sleep(pastHold)
	b.clickAt(at)
	b.wantPending(1)
}

func TestADoubleClickAnswersOneCall(t *testing.T) {
	b := loggedIn(t, "")
	first := b.ask(elfhost.Request{Call: b.Bash("make a")})
	at := b.aim(first.card + deny)
	// A second click at once, whatever the browser counts it as.
	b.eval(`new MutationObserver(() => document.querySelector(".card:not([data-verdict]) button.deny")?.click()).observe(cards, {childList: true})`)
	b.clickAt(at)
	first.want(sdk.Deny, "denied by console")
	second := b.send(elfhost.Request{Call: b.Bash("make b")})
	b.see("#cards", "make b")
	time.Sleep(pastHold)
	b.wantPending(1)
	b.see("#receipt", "Denied: Bash make a")

	// A slow double click, as the system's settings can allow.
	b.clickAt(at, chromedp.ClickCount(2))
	b.wantPending(1)
	b.clickAt(at)
	second.want(sdk.Deny, "denied by console")
}

func TestACallIsAnsweredOnlyOnceItsStartWasSeen(t *testing.T) {
	b := loggedIn(t, "")
	long := func(start string) elfhost.Request {
		return elfhost.Request{Call: b.Bash(start + strings.Repeat("\ntrue", 150))}
	}
	first := b.ask(long("make"))
	b.awaitButtons()
	at := b.aim(first.card + allow)
	b.clickAt(at)
	first.want(sdk.Pass, "allowed by console")
	second := b.ask(long("git push --force"))
	time.Sleep(pastHold)
	b.clickAt(at)
	b.wantPending(1)
	b.await(`(r => r.top > 0 && r.bottom < innerHeight)(document.querySelector(".card .callout").getBoundingClientRect())`, "true")

	// A jump to the end of the page passes over the start of the last call.
	third := b.ask(long("git reset --hard"))
	b.eval("scrollTo(0, document.body.scrollHeight)")
	time.Sleep(pastHold)
	b.eval(`document.querySelectorAll(%q).forEach(e => e.click())`, third.card+" .choices > button")
	b.see(third.card, "not seen its start")
	b.snap("unseen")
	b.wantPending(2)
	b.click(third.card + " .notice button")
	b.count(third.card+` [aria-disabled="true"]`, 0)
	b.aim(third.card + deny)

	// What waits out of sight, below a call that went, is pointed out.
	second.withdraw()
	third.withdraw()
	b.see(third.card, "stopped waiting")
	b.eval(`document.querySelector(%q).scrollIntoView(false)`, third.card)
	fourth := b.ask(elfhost.Request{Call: b.Bash("make d")})
	b.see("#next", "waiting")
	b.snap("next")
	b.click("#next")
	b.click(fourth.card + deny)
	fourth.want(sdk.Deny, "denied by console")
}
