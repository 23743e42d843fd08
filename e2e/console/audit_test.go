//go:build e2e

package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// batch is what an agent does in a sitting: 300 calls that pass and run, and 13 that rules object to.
func batch(name string) (events []audit.Event) {
	add := func(count int, kind audit.Type, command string, d audit.Decision, objection sdk.Verdict, ran bool) {
		if objection != sdk.Pass {
			d.Findings = []audit.Finding{{Plugin: "acme", Finding: sdk.Finding{Verdict: objection, Rule: d.Rule, Reason: "the team has a rule against it"}}}
			d.Reason = d.Findings[0].Reason
		}
		for i := range count {
			id := fmt.Sprint(name, "-", len(events))
			events = append(events, audit.Event{
				Type: kind, Tool: "Bash", Session: name, Agent: "claude-code", User: "dev", Project: "/home/dev/shop", Call: id, Decision: &d,
				Effects: &sdk.Effects{Tool: "Bash", Workspace: "/home/dev/shop", Args: fmt.Appendf(nil, `{"command":"%s %d"}`, command, i)},
			})
			if ran {
				events = append(events, audit.Event{Type: audit.CallRan, Call: id})
			}
		}
	}
	add(300, audit.CallDecided, "npm test -- --shard", audit.Decision{Verdict: sdk.Pass}, sdk.Pass, true)
	add(7, audit.CommandBlocked, "acme purge --older", audit.Decision{Verdict: sdk.Deny, Rule: "acme.purge"}, sdk.Deny, false)
	add(1, audit.CommandBlocked, "acme purge-all", audit.Decision{Verdict: sdk.Deny, Rule: "acme.purge-all"}, sdk.Deny, false)
	add(2, audit.CallDecided, "acme export", audit.Decision{Verdict: sdk.Pass, Rule: "acme.export", Observed: true}, sdk.Deny, true)
	add(1, audit.PermissionTimeout, "acme deploy --canary", audit.Decision{Verdict: sdk.Deny, Rule: "acme.deploy"}, sdk.Ask, false)
	add(1, audit.CallDecided, "acme deploy --wave", audit.Decision{Verdict: sdk.Ask, Rule: "acme.deploy"}, sdk.Ask, true)
	add(1, audit.CallDecided, "acme deploy --region", audit.Decision{Verdict: sdk.Ask, Rule: "acme.deploy"}, sdk.Ask, false)
	return events
}

// backdated opens the audit view on a log with a batch just outside and just inside the last 24 hours,
// one in between, and one of long ago.
func backdated(t *testing.T) tab {
	scratch, now := gatetest.New(t, ""), time.Now()
	synctest.Test(t, func(t *testing.T) { // Its clock begins in 2000, and sleeps at once.
		for _, age := range []time.Duration{200 * 24 * time.Hour, 24*time.Hour + time.Second, 24*time.Hour - 10*time.Minute, 5 * time.Hour} {
			time.Sleep(time.Until(now.Add(-age)))
			log, err := audit.Open(scratch.Dir.Audit(), nil)
			gatetest.Must(t, err)
			for _, event := range batch(age.String()) {
				log.Record(event)
			}
			gatetest.Must(t, log.Close())
		}
	})
	b := newTab(t, daemontest.Serve(t, scratch, daemon.Options{}))
	b.logIn()
	b.click("#audit-link")
	return b
}

func (b tab) back() { b.eval("history.back()") }

func (b tab) reload() {
	b.t.Helper()
	b.do(chromedp.Reload())
	b.see("#connection", "Live")
}

func (b tab) reset() {
	b.t.Helper()
	b.click("[type=reset]")
	b.await("location.hash + '.'", "#audit.")
	b.count(".record", 50)
}

func TestAuditView(t *testing.T) {
	b := backdated(t)
	for _, step := range []func(tab){countsAgreeWithTheList, filtersForgive, placeIsKept, clickAfterTypingCounts, recordLeadsToFixAndUndo} {
		step(b)
		b.reset()
	}
}

func countsAgreeWithTheList(b tab) {
	b.await(`document.querySelector("#chart [role=img]")?.ariaLabel`, "16 deny, 6 ask, 4 observed, 600 pass")
	b.see(".rules tbody tr:first-child", "acme.purge\t14")
	b.see(".record:has(.observed)", "would deny: the team has a rule")
	b.look("audit")
	b.choose("handled", "ask")
	b.count(".record", 6)
	b.see("#records", "timed out", "approved and ran", "not seen to run")
	for period, asks := range map[string]int{"1h": 0, "168h": 9, "all": 12} {
		b.choose("since", period)
		b.count(".record", asks)
		b.see("#chart", fmt.Sprint("\n", asks, " ask"))
	}
	b.reset()
	b.click(".rules tbody button")
	b.count(".record", 14)
}

func filtersForgive(b tab) {
	b.write("[name=rule]", "PURGE")
	b.count(".record", 16)
	b.write("[name=tool]", " bash")
	b.write("[name=project]", "Shop")
	b.write("[name=text]", "6 Older")
	b.count(".record", 2)
	b.write("[name=session]", "nobody"+kb.Enter)
	b.see("#records", "No records match")
	b.look("no-records")
}

func placeIsKept(b tab) {
	samePlace := func() {
		b.t.Helper()
		b.see("#records", "Page 2")
		b.see(".record[open] pre", "--shard 249")
		b.await(`document.querySelector("[name=text]").value`, "shard")
	}
	b.write("[name=text]", "shard"+kb.Enter)
	b.click(".pager button")
	b.see("#records", "Page 2")
	b.click(".record summary")
	samePlace()
	b.reload()
	samePlace()
	b.click(`[href="#plugins"]`)
	b.see("#plugins", "firewall-rules")
	b.back()
	samePlace()
	b.back()
	b.see(".record:first-child", "--shard 299")
}

// Leaving the field applies it, so the list is read again while the button is down.
func clickAfterTypingCounts(b tab) {
	b.write("[name=tool]", "b"+kb.Enter)
	b.count("[aria-busy]", 0)
	row := b.eval(`document.querySelector(".record:has(.observed)").dataset.seq`)
	at := b.aim(fmt.Sprintf(`[data-seq="%s"] summary`, row))
	press := func(kind input.DispatchMouseEventType) chromedp.Action[chromedp.Void] {
		return chromedp.MouseEvent(kind, at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1))
	}
	b.do(chromedp.KeyEvent("a"), press(input.DispatchMouseEventTypeMousePressed), chromedp.Sleep(400*time.Millisecond), press(input.DispatchMouseEventTypeMouseReleased))
	b.count("[aria-busy]", 0)
	b.see(".record[open]", "acme export", "RECORD "+row)
}

func recordLeadsToFixAndUndo(b tab) {
	gatetest.Must(b.t, os.WriteFile(filepath.Join(b.Workspace, "draft.txt"), []byte("an hour's work"), 0o600))
	b.check(b.Bash("rm draft.txt"), "today")
	b.check(b.Call("Read", "file_path", "<i>/.env"), "today")
	b.write("[name=session]", "today")
	b.count(".record", 2)
	denied, deleted := b.eval(`records.querySelector(".record").dataset.seq`), b.eval(`records.querySelector(".record:last-child").dataset.seq`)
	b.write(".record summary", kb.Enter)
	b.click(".record:last-child summary")
	b.see("#records", "/<i>/.env", "elfhost allow "+denied+" --once", "elfhost allow "+denied+" --project", "elfhost undo "+deleted)
	b.click("#chart summary")
	b.count("figure tbody tr", 1)
	b.look("record")

	// Newer records push an open one off the first page, and a reload finds it.
	for i := range 50 {
		b.check(b.Bash(fmt.Sprint("echo ", i)), "today")
	}
	b.reload()
	if b.see("#records", "Page 2", "elfhost allow "+denied); strings.Contains(b.eval("records.innerText"), "echo") {
		b.t.Error("the page does not begin at the open record")
	}
}
