package audit

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"
)

// childDir names the folder that a test works in when it runs as its own child process.
const childDir = "AUDIT_TEST_CHILD_DIR"

func childOf(t *testing.T, dir string) *exec.Cmd {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	child.Env = append(os.Environ(), childDir+"="+dir)
	return child
}

func expectGap(t *testing.T, l *Log, seq uint64, dropped int) {
	t.Helper()
	gaps := list(t, l, Query{Types: []Type{Gap}})
	if len(gaps) != 1 || gaps[0].Seq != seq || gaps[0].Details["dropped"] != strconv.Itoa(dropped) || l.Stats().Dropped != uint64(dropped) {
		t.Errorf("want record %d to be a gap of %d; got %+v, %+v", seq, dropped, gaps, l.Stats())
	}
	if report := verify(t, l); report.Gaps != 1 {
		t.Errorf("%+v", report)
	}
}

func TestAStalledDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stalled atomic.Bool
		resume := make(chan struct{})
		l, err := open(t.TempDir(), nil, machine{time.Now, func(dir string) (uint64, error) {
			if stalled.Load() {
				<-resume
			}
			return freeSpace(dir)
		}})
		must(t, err)
		defer func() { must(t, l.Close()) }()
		stalled.Store(true)
		start := time.Now()
		l.Record(Event{Type: GuardianReview})
		l.Record(call(0))
		if delay := time.Since(start); delay == 0 || delay > 50*time.Millisecond || l.Stats().Error != "" {
			t.Errorf("a call was delayed by %v: %+v", delay, l.Stats())
		}

		const fit = 64
		large := Event{Type: "large", Message: strings.Repeat(" ", maxQueueBytes/fit-envelopeBytes)}
		for range fit + 5 {
			l.Record(large)
		}
		if stats := l.Stats(); stats.Queued != 2+fit || stats.Dropped != 5 || !strings.Contains(stats.Error, "not answering") {
			t.Errorf("%+v", stats)
		}
		close(resume)
		if gaps := list(t, l, Query{Types: []Type{Gap}}); len(gaps) != 1 || gaps[0].Details["dropped"] != "5" {
			t.Errorf("gaps: %v", numbers(gaps))
		}
		if stats := l.Stats(); verify(t, l).Records != 2+fit+1 || stats.Dropped != 5 || stats.Error != "" {
			t.Errorf("afterwards: %+v", stats)
		}
	})
}

func TestAFullDiskLeavesAGap(t *testing.T) {
	var logged bytes.Buffer
	l, machine := openLog(t, t.TempDir(), hclog.New(&hclog.LoggerOptions{Output: &logged}))
	recordCalls(t, l, 2)
	machine.full.Store(true)
	for n := range 3 {
		l.Record(call(n))
		if err := l.Flush(t.Context()); err == nil || !strings.Contains(err.Error(), "no space") {
			t.Errorf("Flush: %v", err)
		}
	}
	if stats := l.Stats(); stats.Failures < 3 || stats.Error == "" || verify(t, l).Records != 2 {
		t.Errorf("while full: %+v", stats)
	}
	machine.full.Store(false)
	recordCalls(t, l, 1)
	expectGap(t, l, 3, 3)
	must(t, l.Close())
	if text := logged.String(); l.Stats().Error != "" || strings.Count(text, "[ERROR]") != 1 || !strings.Contains(text, "written again") {
		t.Errorf("%+v; logged:\n%s", l.Stats(), text)
	}
}

func TestLossesAreCountedAcrossRuns(t *testing.T) {
	dir, machine := closedLog(t, 2), &fakeMachine{}
	machine.full.Store(true)
	for _, killed := range []bool{false, true, false} {
		l, err := open(dir, nil, machine.machine())
		must(t, err)
		for n := range 7 {
			l.Record(call(n))
		}
		if _ = l.Flush(t.Context()); killed {
			dir = copyFolder(t, dir)
		}
		if l.Close() == nil {
			t.Error("Close hid the loss")
		}
	}
	l, _ := openLog(t, dir, nil)
	expectGap(t, l, 3, 21)
	must(t, l.Close())
	if l, _ = openLog(t, dir, nil); verify(t, l).Gaps != 1 || l.Stats().Dropped != 0 {
		t.Errorf("the loss was reported again: %+v", l.Stats())
	}
}

func TestAFailedSealLosesNothing(t *testing.T) {
	dir := t.TempDir()
	l, machine := openLog(t, dir, nil)
	recordCalls(t, l, 2)
	obstacle := filepath.Join(dir, fmt.Sprintf(segmentName, 1, 2, epoch.Add(time.Second).Format(segmentTimeLayout)))
	must(t, os.Mkdir(obstacle, 0o700))
	machine.advance(2 * maxSegmentAge)
	if l.Flush(t.Context()) == nil {
		t.Errorf("the failure does not show: %+v", l.Stats())
	}
	if l.Record(call(2)); verify(t, l).Records != 3 {
		t.Errorf("meanwhile: %+v", l.Stats())
	}
	must(t, os.Remove(obstacle))
	recordCalls(t, l, 1)
	if report := verify(t, l); report.Records != 4 || report.Gaps != 0 {
		t.Errorf("%+v", report)
	}
}

// Each child records from several goroutines, and prints each event's name once Record has returned.
func TestAKillLosesNoRecordedEvent(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		recordUntilKilled(t, dir)
		return
	}
	rounds := 20
	if testing.Short() {
		rounds = 5
	}
	dir := closedLog(t, 1)
	for round := range rounds {
		// Kills fall during start-up, recovery, writing and sealing.
		recorded := killAfter(t, dir, 1+round%4*200, time.Duration(round)*time.Millisecond)
		log := openCopy(t, dir)
		for record, err := range log.List(t.Context(), Query{Brief: true}) {
			must(t, err)
			delete(recorded, record.Session)
		}
		if _, err := log.Verify(t.Context(), ""); err != nil || len(recorded) > 0 {
			t.Fatalf("round %d lost %d events: %v", round, len(recorded), err)
		}
	}
	l, _ := openLog(t, dir, nil)
	if verify(t, l); list(t, l, Query{Tail: 1})[0].Type != Gap || l.Stats().Dropped != 0 {
		t.Errorf("%+v", l.Stats())
	}
}

func recordUntilKilled(t *testing.T, dir string) {
	fmt.Println("recorded")
	l, machine := openLog(t, dir, nil)
	var group sync.WaitGroup
	for caller := range 4 {
		group.Go(func() {
			for n := range 50_000 {
				e, start := call(n), time.Now()
				e.Session = fmt.Sprint(os.Getpid(), "-", caller, "-", n)
				// On a busy machine Record may give up waiting, and then promises nothing.
				if l.Record(e); time.Since(start) < maxRecordWait {
					fmt.Println("recorded", e.Session)
				}
				if n%50 == 49 {
					machine.advance(maxSegmentAge)
				}
			}
		})
	}
	group.Wait()
}

// killAfter kills a child some time after so many reports, and returns the events that it reported.
func killAfter(t *testing.T, dir string, reports int, pause time.Duration) map[string]bool {
	child := childOf(t, dir)
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	recorded := map[string]bool{}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		name, isReport := strings.CutPrefix(lines.Text(), "recorded")
		if !isReport {
			continue
		}
		recorded[strings.TrimSpace(name)] = true
		if reports--; reports == 0 {
			time.Sleep(pause)
			must(t, child.Process.Kill())
		}
	}
	if _ = child.Wait(); reports > 0 {
		t.Fatal("the child ended by itself")
	}
	delete(recorded, "")
	return recorded
}

func TestACopyOfARunningLog(t *testing.T) {
	dir := t.TempDir()
	l, _ := openLog(t, dir, nil)
	for range 3 {
		stored := l.Stats().Last
		for n := range 1000 {
			enqueue(l, call(n))
		}
		if report, err := openCopy(t, dir).Verify(t.Context(), ""); err != nil || report.Last < stored {
			t.Fatalf("after %d records: %+v, %v", stored, report, err)
		}
		must(t, l.Flush(t.Context()))
	}
	if _, err := OpenCopy(filepath.Join(dir, "absent")); err == nil {
		t.Error("a folder that does not exist opened")
	}
}
