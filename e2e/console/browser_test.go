//go:build e2e

// Package console_test drives the console in Chromium, against a real daemon.
package console_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// patience only keeps a failing test from hanging.
const patience = 2 * time.Minute

// tab is a page of its own browser, and the daemon behind it.
type tab struct {
	daemontest.Daemon
	t   *testing.T
	ctx context.Context
}

// newTab starts a browser. A script error, or a breach of the content policy, fails the test.
func newTab(t *testing.T, d daemontest.Daemon) tab {
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU, chromedp.Flag("disable-lcd-text", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(patience),
	})
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopBrowser)
	return tab{d, t, ctx}.openTab()
}

// openTab opens another page in the same browser.
func (b tab) openTab() tab {
	t := b.t
	ctx, closeTab := chromedp.NewContext(b.ctx)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err == nil && !strings.HasPrefix(message.Text, "Failed to load resource") && !strings.HasPrefix(message.Text, "WebSocket connection") {
				t.Errorf("the browser reported: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-read })
	b.ctx = ctx
	b.do(chromedp.EmulateViewport(1100, 900),
		command(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	return b
}

// logIn opens a new link, and waits until the page counts as an approver.
func (b tab) logIn() (link string) {
	b.t.Helper()
	link, err := b.Client.ConsoleLink(b.ctx, b.Workspace)
	gatetest.Must(b.t, err)
	b.do(chromedp.Navigate(link))
	b.see("#connection", "Live")
	return link
}

func run[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	gatetest.Must(b.t, err)
	return value
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(steps...))
}

// command makes an action of a DevTools command.
func command[P, R any](name cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, name, params)
		return err
	})
}

// onEachPage runs a script before the page's own.
func (b tab) onEachPage(script string) {
	b.t.Helper()
	b.do(command(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script}))
}

func (b tab) eval(script string, args ...any) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string]("String("+fmt.Sprintf(script, args...)+")"))
}

// await waits for a script to give a text that holds want. It outlasts a reload.
func (b tab) await(script, want string) {
	b.t.Helper()
	var got string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")")); strings.Contains(got, want) {
			return
		}
	}
	b.t.Fatalf("%s:\n got %q\nwant %q\npage %q", script, got, want, b.eval("document.body.innerText"))
}

// see waits until the visible elements that a selector finds hold each text.
func (b tab) see(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("|")`, selector), text)
	}
}

func (b tab) count(selector string, want int) {
	b.t.Helper()
	b.await(fmt.Sprintf(`"<" + document.querySelectorAll(%q).length + ">"`, selector), fmt.Sprint("<", want, ">"))
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.count("[aria-busy]", 0) // What is still loading would replace the target, or move it.
	b.eval(`document.querySelector(%q)?.scrollIntoView({block: "nearest"})`, selector)
	b.do(chromedp.Click(chromedp.CSS(selector + `:not([aria-disabled="true"])`)))
}

// awaitButtons waits until no card whose start is on screen ignores clicks.
func (b tab) awaitButtons() {
	b.t.Helper()
	b.await(`[...document.querySelectorAll('.card:not([data-verdict]):has([aria-disabled="true"]) .start')]
		.map(e => e.getBoundingClientRect()).some(r => r.top >= 0 && r.bottom <= innerHeight)`, "false")
}

// point is a place in the window.
type point struct{ X, Y float64 }

// aim scrolls to a button, waits until it takes clicks, and rests the pointer on it.
func (b tab) aim(selector string) point {
	b.t.Helper()
	b.eval(`document.querySelector(%q).scrollIntoView({block: "nearest"})`, selector)
	b.count(selector+`:not([aria-disabled="true"])`, 1)
	at := run(b, chromedp.Evaluate[point](fmt.Sprintf(
		`(r => ({X: r.x + r.width / 2, Y: r.y + r.height / 2}))(document.querySelector(%q).getBoundingClientRect())`, selector)))
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y))
	return at
}

// clickAt clicks whatever is there, and waits for any answer that this sent.
func (b tab) clickAt(at point, options ...chromedp.MouseOption) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(at.X, at.Y, options...), chromedp.Sleep(200*time.Millisecond))
}

func (b tab) write(selector, keys string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func (b tab) choose(name, value string) {
	b.t.Helper()
	b.eval(`(e => { e.value = %q; e.dispatchEvent(new Event("change", {bubbles: true})) })(document.querySelector("[name=%s]:is(select)"))`, value, name)
}

// request is a call that waits for a person.
type request struct {
	t       *testing.T
	id      string
	card    string // its selector
	decided chan elfhost.Decision
	// withdraw gives up waiting, as an agent does.
	withdraw func()
}

// send makes a request, which may be settled before its card is ever looked for.
func (b tab) send(r elfhost.Request) request {
	decided := make(chan elfhost.Decision, 1)
	ctx, withdraw := context.WithCancel(b.t.Context())
	go func() {
		decision, _ := b.Client.Check(ctx, r)
		decided <- decision
	}()
	return request{t: b.t, decided: decided, withdraw: withdraw}
}

// ask makes a request, and waits for its card.
func (b tab) ask(r elfhost.Request) request {
	b.t.Helper()
	const newest = `document.querySelector(".card:last-child")?.getAttribute("aria-labelledby")`
	before := b.eval(newest)
	sent := b.send(r)
	b.await(fmt.Sprintf(`![%q, undefined].includes(%s)`, before, newest), "true")
	title := b.eval(newest)
	return request{b.t, strings.TrimPrefix(title, "title-"), fmt.Sprintf("[aria-labelledby=%s]", title), sent.decided, sent.withdraw}
}

func (r request) want(verdict sdk.Verdict, reason string) {
	r.t.Helper()
	select {
	case got := <-r.decided:
		if got.Verdict != verdict || !strings.Contains(got.Reason, reason) {
			r.t.Errorf("got %+v, want %s with %q", got, verdict, reason)
		}
	case <-time.After(patience):
		r.t.Fatal("the request was never settled")
	}
}

// check makes a call that needs nobody.
func (b tab) check(call sdk.Call, session string) {
	b.t.Helper()
	_, err := b.Client.Check(b.ctx, elfhost.Request{Call: call, Session: session, Mode: "bypassPermissions", CanAsk: true})
	gatetest.Must(b.t, err)
}
