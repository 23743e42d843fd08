package replay

import (
	"runtime"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// builtinRules returns the built-in rules, the same module as a candidate, and everyday calls.
func builtinRules(b *testing.B) (*judge.Rules, *Trial, []sdk.Call) {
	scratch, rules := rulesOf(b, "", builtin.FirewallRules)
	trial, err := NewTrial(rules, rules.Plugins[0])
	gatetest.Must(b, err)
	return rules, trial, []sdk.Call{
		scratch.Bash("go test ./... 2>&1 | tail -20"), scratch.Bash("cd web && npm run build > build.log"), scratch.Bash("cat .env"),
		scratch.Call("Read", "file_path", "main.go"), scratch.Call("Write", "file_path", "docs/a.md", "content", "text"),
	}
}

// BenchmarkReplay sets replay from the log against the same two plugins answering live calls on
// every processor. The target for replay/live is at least 0.5.
func BenchmarkReplay(b *testing.B) {
	const count = 10_000
	rules, trial, calls := builtinRules(b)
	log, workers := record(b, rules, count, calls...), runtime.GOMAXPROCS(0)
	var live, replayed time.Duration
	for b.Loop() {
		start := time.Now()
		var callers errgroup.Group
		for range workers {
			callers.Go(func() error {
				for i := range count / workers {
					trial.Compare(b.Context(), rules.Judge(b.Context(), calls[i%len(calls)]), nil, nil)
				}
				return nil
			})
		}
		gatetest.Must(b, callers.Wait())
		live, start = live+time.Since(start), time.Now()
		report, err := Run(b.Context(), rules, with(rules, builtin.FirewallRules), Log(log.List(b.Context(), audit.Query{})), Options{})
		if replayed += time.Since(start); err != nil || report.Calls != count || report.Changed() != 0 {
			b.Fatal(report, err)
		}
	}
	b.ReportMetric(float64(b.N*count)/replayed.Seconds(), "records/s")
	b.ReportMetric(live.Seconds()/replayed.Seconds(), "replay/live")
}

// BenchmarkReplayMemory compares the live heap after a million records with that after 100,000,
// or a tenth of each with -short. The target is 1.
func BenchmarkReplayMemory(b *testing.B) {
	count := 1_000_000
	if testing.Short() {
		count /= 10
	}
	rules, _, calls := builtinRules(b)
	log := record(b, rules, len(calls), calls...)
	endless := func(yield func(audit.Record, error) bool) {
		var lines [][]byte
		for record, err := range log.List(b.Context(), audit.Query{After: 1}) {
			gatetest.Must(b, err)
			lines = append(lines, record.Raw)
		}
		for i := 0; i < count && yield(audit.Parse(lines[i%len(lines)])); i++ {
		}
	}
	var heaps []float64
	for b.Loop() {
		_, err := Run(b.Context(), rules, with(rules, builtin.FirewallRules), Log(endless), Options{Examples: 3, Progress: func(done int) {
			if done == count/10 || done == count {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				heaps = append(heaps, float64(stats.HeapAlloc))
			}
		}})
		gatetest.Must(b, err)
	}
	b.ReportMetric(heaps[1]/(1<<20), "heap-MiB")
	b.ReportMetric(heaps[1]/heaps[0], "heap-all/tenth")
}
