package audit

import (
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var epoch = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

// fakeMachine has a clock that stands still and a disk that can be declared full.
type fakeMachine struct {
	elapsed atomic.Int64
	full    atomic.Bool
}

func (f *fakeMachine) advance(d time.Duration) { f.elapsed.Add(int64(d)) }

func (f *fakeMachine) machine() machine {
	return machine{
		now: func() time.Time { return epoch.Add(time.Duration(f.elapsed.Load())) },
		freeSpace: func(dir string) (uint64, error) {
			if f.full.Load() {
				return 0, nil
			}
			return freeSpace(dir)
		},
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openLog(t testing.TB, dir string, logger hclog.Logger) (*Log, *fakeMachine) {
	t.Helper()
	fake := &fakeMachine{}
	l, err := open(dir, logger, fake.machine())
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l, fake
}

func openCopy(t testing.TB, dir string) *Reader {
	t.Helper()
	c, err := OpenCopy(dir)
	must(t, err)
	return c
}

// call is the event of an everyday call.
func call(n int) Event {
	file := "internal/server/handler" + strconv.Itoa(n) + ".go"
	path := "/home/dev/project/" + file
	return Event{
		Type: CallDecided, Session: "session-" + strconv.Itoa(n%3), Tool: "Bash",
		Decision: &Decision{
			Verdict: sdk.Pass, Firewall: sdk.Pass, Watch: "0a1b2c3d",
			Plugins: map[string]string{"firewall-rules": "sha256:" + strings.Repeat("5e", 32)},
		},
		Effects: &sdk.Effects{
			ABI: sdk.ABI, Tool: "Bash", Workspace: "/home/dev/project", Home: "/home/dev", Temp: []string{"/tmp"},
			Args:     sdk.RawJSON(`{"command":"grep -n Handler ` + file + ` | head"}`),
			Accesses: []sdk.Access{{Op: sdk.Read, Path: path, Resolved: path}},
			Commands: []sdk.Command{{Program: "grep", Argv: []string{"grep", "-n", "Handler", file}}, {Program: "head", Argv: []string{"head"}}},
			Hosts:    []string{}, Unknowns: []sdk.Unknown{},
		},
	}
}

// enqueue records an event without waiting for it.
func enqueue(l *Log, e Event) { l.writer.queue.put(e, l.writer.now()) }

// recordCalls flushes often enough that the queue never drops one.
func recordCalls(t testing.TB, l *Log, count int) {
	t.Helper()
	for n := range count {
		enqueue(l, call(n))
		if n%1000 == 999 || n == count-1 {
			must(t, l.Flush(t.Context()))
		}
	}
}

// closedLog returns the folder of a log that has a segment of each size.
func closedLog(t testing.TB, sizes ...int) string {
	t.Helper()
	dir := t.TempDir()
	for _, size := range sizes {
		l, _ := openLog(t, dir, nil)
		recordCalls(t, l, size)
		must(t, l.Close())
	}
	return dir
}

func segmentsOf(t testing.TB, dir string) []segment {
	t.Helper()
	segments, err := findSegments(dir)
	must(t, err)
	return segments
}

func glob(t testing.TB, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	return paths
}

func collect(records iter.Seq2[Record, error]) (list []Record, err error) {
	for record, err := range records {
		if err != nil {
			return list, err
		}
		list = append(list, record)
	}
	return list, nil
}

func list(t testing.TB, l *Log, q Query) []Record {
	t.Helper()
	records, err := collect(l.List(t.Context(), q))
	must(t, err)
	return records
}

func verify(t testing.TB, l *Log) Report {
	t.Helper()
	report, err := l.Verify(t.Context(), "")
	must(t, err)
	return report
}

func numbers(records []Record) (seqs []uint64) {
	for _, r := range records {
		seqs = append(seqs, r.Seq)
	}
	return seqs
}

func copyFolder(t testing.TB, from string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "copy")
	must(t, os.CopyFS(to, os.DirFS(from)))
	return to
}
