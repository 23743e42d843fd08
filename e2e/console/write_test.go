//go:build e2e

package console_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func (b tab) save(name, content string) {
	b.t.Helper()
	gatetest.Must(b.t, os.WriteFile(filepath.Join(b.Workspace, name), []byte(content), 0o600))
}

func (b tab) askToWrite(name, content string) request {
	b.t.Helper()
	return b.ask(elfhost.Request{Call: b.Call("Write", "file_path", name, "content", content)})
}

func TestAWriteIsShownAgainstTheFileAsItIsNow(t *testing.T) {
	b := loggedIn(t, "")
	r := b.askToWrite("notes.txt", "the agent's\n")
	b.see(r.card, "new file")
	b.aim(r.card + allow)
	b.save("notes.txt", "my own work\n")
	b.see(r.card+" del", "my own work")
	b.see(r.card, "The file has changed")
	time.Sleep(pastHold)
	b.eval(`document.querySelector(%q).click()`, r.card+allow)
	b.snap("changed")
	b.click(r.card + " .notice button")
	at := b.aim(r.card + allow)
	b.wantPending(1)

	// This change comes just before the click, and leaves the file's size and time as they were.
	path := filepath.Join(b.Workspace, "notes.txt")
	before, err := os.Stat(path)
	gatetest.Must(t, err)
	b.save("notes.txt", "my new work\n")
	gatetest.Must(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
	b.clickAt(at)
	b.see(r.card+" del", "my new work")
	b.wantPending(1)
	b.click(r.card + " .notice button")
	b.click(r.card + allow)
	r.want(sdk.Pass, "allowed by console")
}

func TestAWriteSaysWhatItReplaces(t *testing.T) {
	b := loggedIn(t, "")
	b.save("long.csv", strings.Repeat("a,b\n", 6000))
	b.save("latin1.txt", "caf\xe9\n")
	b.see(b.askToWrite("long.csv", "x").card, "Replaces", "24,000 bytes", "too long")
	b.see(b.askToWrite("latin1.txt", "x").card, "Replaces", "5 bytes", "not UTF-8")
	b.look("replaces")
}
