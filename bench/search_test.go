package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// BenchmarkLargeSearch compares judging a search of 500,000 files with what find takes to list them.
// The one secret is in the folder that is named last, and the ignore file has 4,000 lines.
func BenchmarkLargeSearch(b *testing.B) {
	scratch, folders := gatetest.New(b, ""), 25_000
	if testing.Short() {
		folders /= 10
	}
	put := func(name, content string) {
		name = filepath.Join(scratch.Workspace, name)
		gatetest.Must(b, os.MkdirAll(filepath.Dir(name), 0o700))
		gatetest.Must(b, os.WriteFile(name, []byte(content), 0o600))
	}
	var ignored strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&ignored, "generated-%d/\n*.tmp%d\n", i, i)
	}
	put(".git/HEAD", "")
	put(".gitignore", ignored.String())
	put("api/.env", "KEY=1\n")
	for i := range folders * 20 {
		put(fmt.Sprintf("web/package%d/src%d/Component%d.tsx", i/1000, i/20, i), "")
	}
	firewall := newFirewall(b, scratch)
	var finds, greps, ripgreps timings
	denied := func(command string) func() {
		return func() {
			if result := firewall.CheckCommand(b.Context(), command); result.DeniedBy != "secret.dotenv" {
				b.Fatal(result)
			}
		}
	}
	for b.Loop() {
		finds.time(func() { gatetest.Must(b, exec.Command("find", scratch.Workspace).Run()) })
		greps.time(denied("grep -r KEY web api"))
		ripgreps.time(denied("rg --hidden KEY web api"))
	}
	b.ReportMetric(max(greps.percentile(50), ripgreps.percentile(50))/finds.percentile(50), "x-find")
}
