package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// everyday returns the calls in the file that ELFHOST_BENCH_CALLS names, or else our own sample,
// and gives the project the files that the sample speaks of.
func everyday(b *testing.B, scratch gatetest.Scratch) (all []sdk.Call) {
	for _, name := range []string{"README.md", "src/server.go", "src/handlers/cart.go", "src/store/orders.go", "web/package.json"} {
		name = filepath.Join(scratch.Workspace, name)
		gatetest.Must(b, os.MkdirAll(filepath.Dir(name), 0o700))
		gatetest.Must(b, os.WriteFile(name, nil, 0o600))
	}
	file, err := os.Open(cmp.Or(os.Getenv("ELFHOST_BENCH_CALLS"), "testdata/everyday.jsonl"))
	gatetest.Must(b, err)
	defer func() { _ = file.Close() }()
	for line, err := range calls.Read(file, scratch.Workspace) {
		gatetest.Must(b, err)
		all = append(all, line.Call)
	}
	return all
}

func optionsFor(scratch gatetest.Scratch) elfhost.Options {
	return elfhost.Options{Dir: string(scratch.Dir), Home: scratch.Home, Temp: scratch.Temp[0]}
}

func newFirewall(b *testing.B, scratch gatetest.Scratch) *elfhost.Firewall {
	firewall, err := elfhost.NewFirewall(b.Context(), scratch.Workspace, optionsFor(scratch))
	gatetest.Must(b, err)
	b.Cleanup(func() { gatetest.Must(b, firewall.Close()) })
	return firewall
}

// timings holds how long each run of one thing took.
type timings []time.Duration

func (t *timings) time(run func()) {
	start := time.Now()
	run()
	*t = append(*t, time.Since(start))
}

// percentile is in nanoseconds.
func (t timings) percentile(p int) float64 {
	slices.Sort(t)
	return float64(t[len(t)*p/100])
}

// BenchmarkDecision reports the median firewall decision, effects and plugin, in empty Extism calls.
func BenchmarkDecision(b *testing.B) {
	scratch := gatetest.New(b, "")
	firewall, sample, empty := newFirewall(b, scratch), everyday(b, scratch), wasmtest.EmptyCall(b)
	var decisions, empties timings
	for b.Loop() {
		for _, call := range sample {
			decisions.time(func() { firewall.Check(b.Context(), call) })
		}
		for range sample {
			empties.time(empty)
		}
	}
	b.ReportMetric(decisions.percentile(50), "ns/op")
	b.ReportMetric(empties.percentile(50), "ns/empty-call")
	b.ReportMetric(decisions.percentile(50)/empties.percentile(50), "x-empty-call")
}

// BenchmarkTenTimesTheCommand compares a command of 15 KB, as long as any recorded, with one of 1.5 KB.
func BenchmarkTenTimesTheCommand(b *testing.B) {
	scratch := gatetest.New(b, "")
	firewall := newFirewall(b, scratch)
	script := func(lines int) sdk.Call {
		var text strings.Builder
		for i := range lines {
			fmt.Fprintf(&text, "grep -n 'func Test' src/file%04d.go > out/list%04d\n", i, i)
		}
		return scratch.Bash(text.String())
	}
	tenfold(b, passing(b, firewall, script(30)), passing(b, firewall, script(300)))
}

// BenchmarkTenTimesThePlugins compares ten Go plugins, the built-in one among them, with that one alone.
func BenchmarkTenTimesThePlugins(b *testing.B) {
	one, ten := gatetest.New(b, ""), gatetest.New(b, "")
	for i := range 9 {
		// The same rules under another name of the same length.
		name := fmt.Sprint("firewall-copy", i)
		ten.Put(b, "plugins/"+name+".wasm", bytes.ReplaceAll(builtin.FirewallRules, []byte("firewall-rules"), []byte(name)))
	}
	const command = "go test ./... | tail -n 20 > out.txt"
	tenfold(b, passing(b, newFirewall(b, one), one.Bash(command)), passing(b, newFirewall(b, ten), ten.Bash(command)))
}

func passing(b *testing.B, firewall *elfhost.Firewall, call sdk.Call) func() {
	return func() {
		if result := firewall.Check(b.Context(), call); !result.Allowed {
			b.Fatal(result)
		}
	}
}

func tenfold(b *testing.B, small, large func()) {
	var smalls, larges timings
	for b.Loop() {
		smalls.time(small)
		larges.time(large)
	}
	b.ReportMetric(larges.percentile(50)/smalls.percentile(50), "x-time")
}
