//go:build e2e

package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	allow        = " button.pass:not([aria-describedby])"
	allowSession = " button[aria-describedby]"
	deny         = " button.deny"
)

func loggedIn(t *testing.T, config string) tab {
	b := newTab(t, daemontest.Start(t, config))
	b.logIn()
	return b
}

func (b tab) wantPending(count int) {
	b.t.Helper()
	pending, err := b.Client.Pending(b.ctx)
	if err != nil || len(pending) != count {
		b.t.Fatalf("%d requests are pending, want %d (%v)", len(pending), count, err)
	}
}

func TestTheThreeAnswers(t *testing.T) {
	b := loggedIn(t, "")
	b.see("#idle", "Nothing is waiting")

	r := b.ask(elfhost.Request{Call: b.Bash("make test")})
	b.see(r.card, "make test", "runs make test", "Times out in ")
	b.count(r.card+allowSession, 0)
	b.await("document.title", "(1)")
	b.click(r.card + allow)
	r.want(sdk.Pass, "allowed by console")

	r = b.ask(elfhost.Request{Call: b.Bash("git push --force"), Session: "s", Mode: permission.BypassPermissions})
	b.see(r.card, "git.force-push", "needs a yes each time")
	b.count(r.card+allowSession, 0)
	b.write(r.card+" input", "use a lease")
	b.click(r.card + deny)
	r.want(sdk.Deny, "denied by console: use a lease")

	r = b.ask(elfhost.Request{Call: b.Bash("make"), Session: "s"})
	b.see(r.card, "every Bash call")
	b.click(r.card + allowSession)
	r.want(sdk.Pass, "allowed by console")
	if next, err := b.Client.Check(b.ctx, elfhost.Request{Call: b.Bash("ls"), Session: "s", CanAsk: true}); !next.Allowed() {
		t.Errorf("the session's next call got %+v, %v", next, err)
	}
	b.see("#settled", "make test", "use a lease", "for the session")
}

func TestEnterInTheReasonBoxDenies(t *testing.T) {
	b := loggedIn(t, "")
	r := b.ask(elfhost.Request{Call: b.Bash("make")})
	b.aim(r.card + deny)
	b.write(r.card+" input", "use just"+kb.Enter)
	r.want(sdk.Deny, "denied by console: use just")
}

func TestAllowForSessionCoversWhatWaits(t *testing.T) {
	b := loggedIn(t, "")
	first, second := b.ask(elfhost.Request{Call: b.Bash("make a"), Session: "s"}), b.ask(elfhost.Request{Call: b.Bash("make b"), Session: "s"})
	b.ask(elfhost.Request{Call: b.Bash("git push --force"), Session: "s"})
	b.click(first.card + allowSession)
	second.want(sdk.Pass, "")
	b.see(second.card, "Allowed earlier in this session")
	b.wantPending(1)
}

func TestTheHistoryIsWholeAndHasTimes(t *testing.T) {
	b := loggedIn(t, "")
	r := b.ask(elfhost.Request{Call: b.Bash("make " + strings.Repeat("target ", 60) + "the-end")})
	b.write(r.card+" input", strings.Repeat("not now, ", 20)+"thanks")
	b.click(r.card + deny)
	b.see("#settled", "thanks")
	b.await(`[...settled.querySelectorAll("*")].some(e => e.scrollWidth > e.clientWidth + 1)`, "false")
	b.await(`Date.now() - Date.parse(settled.querySelector("time").dateTime) < 60000`, "true")
	b.see("#settled time", ":")
	b.look("history")
	b.click("#settled summary")
	b.see("#settled pre", "the-end")
}

func TestAUsedLinkLeavesTheTabLoggedIn(t *testing.T) {
	b := newTab(t, daemontest.Start(t, ""))
	link := b.logIn()
	b.eval("window.old = true, location.href = %q", link)
	b.await("window.old", "undefined")
	b.see("#connection", "Live")
	b.see("#receipt", "already used")
}

func TestACallIsShownWholeAndStaysText(t *testing.T) {
	b := loggedIn(t, "")
	b.do(chromedp.EmulateViewport(360, 700))
	markup := `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`
	text := "echo '" + markup + "' a\u202eb\x1b[2K\r\U000e0041" + strings.Repeat(" ", 300) + strings.Repeat("x", 5000) + strings.Repeat("\n", 60) + "echo the-end"
	r := b.ask(elfhost.Request{Call: b.Call("Bash", "command", text, "<b>", markup), Session: markup})
	b.see(r.card+" pre", markup, `a\u202eb\u001b[2K\r\U000e0041···`, strings.Repeat("x", 5000), "echo the-end")
	b.count(r.card+" :is(img, script, b)", 0)
	b.wantNothingCutOff()
	b.await(`document.querySelector(".card pre").getBoundingClientRect().bottom < document.querySelector(".choices").getBoundingClientRect().top`, "true")

	r = b.ask(elfhost.Request{Call: b.Call("Edit", "file_path", "a.html", "old_string", "same\nold", "new_string", "same\n"+markup)})
	b.see(r.card+" del", "old")
	b.see(r.card+" ins", markup)
	b.count(r.card+" img", 0)
	b.look("markup")
}

// wantNothingCutOff checks that neither the page nor any text of a call overflows by more than rounding.
func (b tab) wantNothingCutOff() {
	b.t.Helper()
	const script = `[...document.querySelectorAll("html, pre, .card, .effects")].filter(e =>
		e.scrollWidth > e.clientWidth + 1 || (e.tagName != "HTML" && e.scrollHeight > e.clientHeight + 1)).map(e => e.tagName)`
	if cut := b.eval(script); cut != "" {
		b.t.Errorf("these overflow: %s", cut)
	}
}

func TestOnlyAChosenButtonApproves(t *testing.T) {
	b := loggedIn(t, "")
	// This clicks the very moment that a card appears.
	b.eval(`new MutationObserver(() => document.querySelector(".card button.pass")?.click()).observe(cards, {childList: true})`)
	r := b.ask(elfhost.Request{Call: b.Bash("make"), Session: "s"})
	b.awaitButtons()
	b.await("document.activeElement.tagName", "BODY")
	b.do(chromedp.KeyEvent("ya1 " + kb.Enter))
	b.write(r.card+" input", "y")
	b.wantPending(1)

	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab))
	b.await(`document.activeElement.innerText + " " + getComputedStyle(document.activeElement).outlineStyle`, "Allow solid")
	b.do(chromedp.KeyEvent(kb.Enter))
	r.want(sdk.Pass, "allowed by console")
}

func TestNoCardMovesUnderThePointer(t *testing.T) {
	b := loggedIn(t, "")
	first, second := b.ask(elfhost.Request{Call: b.Bash("make a")}), b.ask(elfhost.Request{Call: b.Bash("make b")})
	where := fmt.Sprintf("JSON.stringify(document.querySelector(%q).getBoundingClientRect())", second.card+allow)
	before := b.eval("%s", where)
	_, err := b.Client.Resolve(b.ctx, first.id, permission.Answer{Behavior: permission.Deny, Message: strings.Repeat("no ", 300)})
	gatetest.Must(t, err)
	b.see(first.card, "Denied by terminal")
	b.ask(elfhost.Request{Call: b.Bash("make c")})
	b.awaitButtons()
	if after := b.eval("%s", where); after != before {
		t.Errorf("Allow moved from %s to %s", before, after)
	}

	// Clearing does move the rest, so a click that follows at once is ignored.
	b.eval(`tidy.click(), document.querySelector(%q).click()`, second.card+allow)
	b.count(".card", 2)
	// So is one that was meant for a window that has just closed.
	b.awaitButtons()
	b.eval(`dispatchEvent(new Event("focus")), document.querySelector(%q).click()`, second.card+allow)
	b.click(second.card + deny)
	second.want(sdk.Deny, "denied by console")
}

func TestNotificationAndTimeout(t *testing.T) {
	b := newTab(t, daemontest.Start(t, "[permission]\ntimeout = '3s'"))
	b.do(command(browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: browser.PermissionSettingGranted,
	}))
	b.onEachPage(`Notification = class extends Notification { constructor(...a) { super(...a); window.notified = this.body } }`)
	b.logIn()
	r := b.send(elfhost.Request{Call: b.Bash("make")})
	b.await("window.notified", "Bash call is waiting")
	r.want(sdk.Deny, "nobody answered")
	b.see("#settled", "nobody answered in time")
}

func TestALinkLogsOnePersonInOnce(t *testing.T) {
	b := newTab(t, daemontest.Start(t, ""))
	b.onEachPage(`document.hasFocus = () => false; Object.defineProperty(navigator, "webdriver", {value: false});
		addEventListener("focus", e => e.stopImmediatePropagation(), true)`)
	link, err := b.Client.ConsoleLink(b.ctx, "")
	gatetest.Must(t, err)
	for range 2 { // A preview runs the page, but nobody is there.
		b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
		b.see("#door", "Log in")
	}
	b.click("#door-enter")
	b.see("#connection", "Live")
	if address := b.eval("location.href"); strings.Contains(address, "login") {
		t.Errorf("the address still holds the secret: %s", address)
	}
	b.do(chromedp.Reload())
	b.see("#connection", "Live")

	b.click("#logout")
	b.see("#door", "Logged out")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	b.click("#door-enter")
	b.see("#door", "already used", "elfhost console")
}

func TestAnotherPortGetsNothing(t *testing.T) {
	b := loggedIn(t, "")
	r := b.ask(elfhost.Request{Call: b.Bash("make")})
	origin := b.eval("location.origin")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "got [%s%s%s]", r.Header.Get("Cookie"), r.Header.Get("Authorization"), r.Referer())
	}))
	defer other.Close()
	b.eval("location.href = %q", other.URL)
	b.see("body", "got []")
	b.await("`<${sessionStorage.length + localStorage.length}>`", "<0>")
	b.eval(`fetch("%s/api/pending/%s", {method: "POST", mode: "no-cors", credentials: "include", body: '{"behavior":"allow"}'})
		.catch(() => {}).then(() => window.sent = true)`, origin, r.id)
	b.await("window.sent", "true")
	b.wantPending(1)
}

func TestALostDaemonShows(t *testing.T) {
	b := loggedIn(t, "")
	port := b.eval("location.port")
	b.Stop()
	b.see("#offline", "Connection lost")
	b.await(`document.body.innerText.includes("Nothing is waiting")`, "false")
	b.look("offline")

	b.Put(t, "config.toml", []byte("[console]\nport = "+port))
	b.Daemon = daemontest.Serve(t, b.Scratch, daemon.Options{})
	b.see("#door", "login has expired", "elfhost console")
	b.logIn()
}
