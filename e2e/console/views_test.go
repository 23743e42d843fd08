//go:build e2e

package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/policy/shadow"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/llmtest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// look checks that the page fits, wide and narrow. If CONSOLE_SCREENSHOTS names a folder, it also
// saves pictures there, in both themes.
func (b tab) look(name string) {
	b.t.Helper()
	for _, width := range []int64{360, 1000} {
		b.do(chromedp.EmulateViewport(width, 600))
		b.wantNothingCutOff()
		if folder := os.Getenv("CONSOLE_SCREENSHOTS"); folder != "" {
			b.photograph(filepath.Join(folder, fmt.Sprint(name, "-", width)), width)
		}
	}
}

// snap saves a picture of the window as it is, if CONSOLE_SCREENSHOTS names a folder.
func (b tab) snap(name string) {
	b.t.Helper()
	if folder := os.Getenv("CONSOLE_SCREENSHOTS"); folder != "" {
		gatetest.Must(b.t, os.WriteFile(filepath.Join(folder, name+".png"), run(b, chromedp.CaptureScreenshot()), 0o600))
	}
}

func (b tab) photograph(prefix string, width int64) {
	b.t.Helper()
	height := run(b, chromedp.Evaluate[int64]("document.documentElement.scrollHeight"))
	b.do(chromedp.EmulateViewport(width, min(height, 2000), chromedp.EmulateScale(1.5)), chromedp.Sleep(time.Second))
	b.awaitButtons()
	b.count("[aria-busy]", 0)
	for _, theme := range []string{"dark", "light"} {
		b.do(command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
		}))
		gatetest.Must(b.t, os.WriteFile(prefix+"-"+theme+".png", run(b, chromedp.CaptureScreenshot()), 0o600))
	}
}

// shop is a daemon with a guardian, a shadow plugin and a broken one, for a project that is on no disk.
func shop(t *testing.T) (tab, *llmtest.Server) {
	model := llmtest.New(llmtest.Risk("low", "Routine work inside the project."))
	scratch := gatetest.New(t, fmt.Sprintf("[guardian]\nmode = 'guard'\nmodel = 'm'\nbase_url = %q", model.Listen(t)))
	scratch.Home, scratch.Workspace = "/home/dev", "/home/dev/shop"
	frozen := sdk.Finding{Verdict: sdk.Deny, Rule: "no-prod.frozen", Reason: "infra/prod is frozen"}
	scratch.Put(t, "plugins/shadow/no-prod.wasm", wasmtest.FirewallIf("no-prod", "1.2.0", "infra/prod", frozen))
	b := newTab(t, daemontest.Serve(t, scratch, daemon.Options{}))
	b.Put(t, "plugins/licences.wasm", []byte("<html>Not Found</html>"))
	_, err := b.Client.Reload(b.ctx)
	gatetest.Must(t, err)
	b.logIn()
	return b, model
}

// awaitShadowed waits for the shadow plugin, which judges after a call is answered. A view reads the log only once.
func (b tab) awaitShadowed(calls int) {
	b.t.Helper()
	gatetest.Eventually(b.t, "the shadow plugin has judged each call", func() bool {
		judged := 0
		for _, err := range b.Client.Audit().List(b.ctx, audit.Query{Types: []audit.Type{shadow.Judged}}) {
			gatetest.Must(b.t, err)
			judged++
		}
		return judged == calls
	})
}

func TestRequestsView(t *testing.T) {
	b, model := shop(t)
	b.look("idle")
	model.Set(llmtest.Risk("medium", "Throws away local commits and edits that were never pushed."))
	reset := b.ask(elfhost.Request{Call: b.Bash("git fetch origin && git reset --hard origin/main && npm ci"), Session: "7f3a9c21"})
	b.see(reset.card, "medium risk: Throws away")
	model.Set(llmtest.Risk("low", "A small change to the project's own source."))
	b.ask(elfhost.Request{Session: "c48e07b5", Call: b.Call("Edit", "file_path", "src/cart/total.ts",
		"old_string", "  const net = sum(cart.items);\n  return net * 1.2;",
		"new_string", "  const net = sum(cart.items);\n  return round(net * (1 + taxRate(cart.country)));")})
	b.look("requests")
	b.click(reset.card + deny)
	b.see(reset.card, "Denied by console")
	b.look("settled")
	b.click("#logout")
	b.see("#door", "Logged out")
	b.look("door")
}

func TestPluginsAndTrialViews(t *testing.T) {
	b, _ := shop(t)
	b.check(b.Bash("ls"), "s")
	b.check(b.Bash("terraform -chdir=infra/prod apply"), "s")
	b.awaitShadowed(2)
	b.click(`[href="#plugins"]`)
	b.see("#plugins", "firewall-rules", "enforced", "sha256:", "licences.wasm was not loaded", "shadow", "no-prod.frozen · 1 call", "terraform", "infra/prod is frozen")
	b.look("plugins")

	b.click("#audit-link")
	b.see("#records", "terraform")
	if text := b.eval(`records.innerText`); strings.Contains(text, "shadow_verdict") {
		t.Errorf("shadow records crowd the list:\n%s", text)
	}
	b.write("[name=type]", "Shadow")
	b.count(".record", 2)

	b.click(`[href="#try"]`)
	b.write("[name=subject]", "cat .env")
	// As from a keyboard: write would add a line break even though the page cancels the key.
	b.do(command(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "Enter", Text: "\r"}))
	b.see("#trial", "denies this", "secret.dotenv", "reads /home/dev/shop/.env", "[[allow]]", "command = 'cat .env'")
	b.look("try")
	b.do(chromedp.SetValue(chromedp.CSS("[name=subject]"), "cat .env.example"))
	b.click("#trial-form button")
	b.see("#trial", "passes this")
	b.write("[name=subject]", "x")
	b.count("#trial *", 0)
}
