package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func mustPass(b *testing.B, d daemontest.Daemon, call sdk.Call) {
	var decision elfhost.Decision
	err := d.Client.Do(b.Context(), http.MethodPost, "/v1/check", elfhost.Request{Call: call, Mode: permission.BypassPermissions}, &decision)
	if err != nil || !decision.Allowed() {
		b.Fatal(decision, err)
	}
}

// BenchmarkUndoKeeping compares the whole check of a call that deletes 1,000 small files with cp -a of them.
func BenchmarkUndoKeeping(b *testing.B) {
	const files = 1000
	d := daemontest.Start(b, "")
	drafts := filepath.Join(d.Workspace, "drafts")
	for i := range files {
		name := filepath.Join(drafts, fmt.Sprint(i%20), fmt.Sprint(i, ".md"))
		gatetest.Must(b, os.MkdirAll(filepath.Dir(name), 0o700))
		gatetest.Must(b, os.WriteFile(name, bytes.Repeat([]byte{byte(i)}, 1000), 0o600))
	}
	var keeping, copying timings
	for n := 0; b.Loop(); n++ {
		keeping.time(func() { mustPass(b, d, d.Bash("rm -rf drafts")) })
		copying.time(func() { gatetest.Must(b, exec.Command("cp", "-a", drafts, fmt.Sprint(drafts, n)).Run()) })
		if kept, err := d.Client.Copies(b.Context(), true); err != nil || len(kept) != 1 || kept[0].Files != files {
			b.Fatal(kept, err)
		}
		_, err := d.Client.Forget(b.Context(), "all") // Or the same copies would serve again.
		gatetest.Must(b, err)
	}
	b.ReportMetric(keeping.percentile(50)/1e6, "ms/keep")
	b.ReportMetric(keeping.percentile(50)/copying.percentile(50), "x-cp")
}

// BenchmarkUndoOtherCalls compares calls that destroy nothing, and edits of an uncommitted file, with undo on and off.
func BenchmarkUndoOtherCalls(b *testing.B) {
	var others, edits [2]timings
	daemons := [2]daemontest.Daemon{daemontest.Start(b, ""), daemontest.Start(b, "undo.enabled = false")}
	for _, d := range daemons {
		gatetest.Must(b, os.WriteFile(filepath.Join(d.Workspace, "main.go"), make([]byte, 20_000), 0o600))
	}
	for b.Loop() {
		for i, d := range daemons {
			others[i].time(func() {
				for _, command := range []string{"ls -la", "cat main.go", "go test ./... 2>/dev/null", "echo hello > new.txt"} {
					mustPass(b, d, d.Bash(command))
				}
			})
			edits[i].time(func() { mustPass(b, d, d.Call("Edit", "file_path", "main.go")) })
		}
	}
	b.ReportMetric(others[0].percentile(50)/others[1].percentile(50), "x-off")
	b.ReportMetric((edits[0].percentile(50)-edits[1].percentile(50))/1e6, "ms/edit-copy")
}
