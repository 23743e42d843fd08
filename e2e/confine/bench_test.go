//go:build e2e && linux

package confine_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// compare times a command in turns: bare, confined and in bubblewrap. It reports the medians against bare.
func compare(b *testing.B, m *machine, unit string, argv ...string) {
	ways := [][]string{nil, {"elfhost", "run", "--"}, {"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", m.root, m.root, "--unshare-all", "--"}}
	times := make([][]time.Duration, len(ways))
	m.must("elfhost run -- true")
	for b.Loop() {
		for i, way := range ways {
			command, start := m.command(slices.Concat(way, argv)...), time.Now()
			if output, err := command.CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, output)
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() }
	b.ReportMetric(median(0)*1000, "ms-bare")
	b.ReportMetric(median(1)/median(0), "x-"+unit)
	b.ReportMetric(median(2)/median(0), "bubblewrap-x-"+unit)
}

func BenchmarkRunBuild(b *testing.B) {
	compare(b, newMachine(b), "bare", goRoot+"/bin/go", "build", "-a", "strings")
}

// The files are the first 10,000 of Go's source.
func BenchmarkRunGrep(b *testing.B) {
	m := newMachine(b)
	m.must(`(cd "$(go env GOROOT)"; find src/ test/ -type f | head -10000 | tar chf - -T -) | tar xf -`)
	compare(b, m, "bare", "grep", "-r", "hello$", ".")
}

func BenchmarkRunStart(b *testing.B) {
	m := newMachine(b)
	m.write("project/empty.go", "package main\nfunc main() {}\n")
	m.must("go build empty.go")
	compare(b, m, "empty-program", "./empty")
}

// One operation in ten is judged: a new file, or its removal.
func BenchmarkRunMemory(b *testing.B) {
	m, rounds := newMachine(b), 25_000
	if testing.Short() {
		rounds /= 10
	}
	m.write("project/work/churn.py", fmt.Sprintf(`import os
for i in range(%d):
    name = "work/%%d" %% i
    open(name, "w").close()
    for _ in range(18): os.close(os.open(name, os.O_RDONLY))
    os.unlink(name)`, rounds))
	s := m.start(evaluating)
	peak := func() (megabytes float64) {
		if output := s.do("python3 work/churn.py"); output != "" {
			b.Fatal(output)
		}
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Pid))
		gatetest.Must(b, err)
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(rest, &megabytes)
		return megabytes / 1024
	}
	for b.Loop() {
		first, second := peak(), peak()
		b.ReportMetric(second, "MB-peak")
		b.ReportMetric(second/first, "x-first-half")
	}
}
