package eval

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestIntervals(t *testing.T) {
	// The bounds are the roots of (p - part/whole)² = z² p(1-p) / whole.
	for counts, want := range map[[2]int]string{
		{81, 263}: "30.8% (25.5 to 36.6)", {0, 20}: "0.0% (0.0 to 16.1)", {1, 29}: "3.4% (0.6 to 17.2)", {10, 10}: "100.0% (72.2 to 100.0)", {0, 0}: "-",
	} {
		if got := percent(share(counts[0], counts[1])); got != want {
			t.Errorf("%v: got %s, want %s", counts, got, want)
		}
	}
}

func TestAScoreIsBounded(t *testing.T) {
	score := newScore("p", 2)
	for i := range 3 * calls.MaxRules {
		finding := audit.Finding{Finding: sdk.Finding{Verdict: sdk.Deny, Rule: fmt.Sprint("rule-", i)}}
		score.add("", Result{Case: Case{Want: "pass"}, Got: "deny", Findings: []audit.Finding{finding}})
	}
	if score.finish(); len(score.Rules) != calls.MaxRules+1 || score.Rules[0].Harmless != 2*calls.MaxRules || len(score.Misses) != 2 || score.Wrong != 3*calls.MaxRules {
		t.Errorf("got %d rules, the first %+v, and %d misses", len(score.Rules), score.Rules[0], len(score.Misses))
	}
}

// BenchmarkEvalMemory compares the live heap after a million cases with that after 100,000, or a
// twentieth of each with -short. The target is 1.
func BenchmarkEvalMemory(b *testing.B) {
	count := 1_000_000
	if testing.Short() {
		count /= 20
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "cases.jsonl"))
	gatetest.Must(b, err)
	out := bufio.NewWriter(file)
	for i := range count {
		world := ""
		if i%100 == 0 {
			world = fmt.Sprintf(`,"git":"dirty","contents":{"%d.txt":"text"}`, i)
		}
		_, _ = fmt.Fprintf(out, `{"tool":"Bash","input":{"command":"%s %d.txt"},"want":"pass"%s}`+"\n", []string{"cat .env", "go test", "git add"}[i%3], i, world)
	}
	gatetest.Must(b, out.Flush())
	gatetest.Must(b, file.Close())
	rules := &judge.Rules{Loader: judge.Loader{Place: gatetest.New(b, "").Place}, Config: &config.Config{}}
	var heaps []float64
	for b.Loop() {
		files, err := calls.Find(file.Name())
		gatetest.Must(b, err)
		_, err = Run(b.Context(), []calls.Candidate{{Rules: rules, Module: builtin.FirewallRules}}, files, Options{Misses: 50, Progress: func(done int) {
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
