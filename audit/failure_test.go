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
	"testing"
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

func TestAFullQueueDropsEventsAndLeavesAGap(t *testing.T) {
	stalled, resume := make(chan struct{}, 1), make(chan struct{})
	l, err := open(t.TempDir(), Options{}, machine{time.Now, func(dir string) (uint64, error) {
		signal(stalled)
		<-resume
		return freeSpace(dir)
	}})
	must(t, err)
	defer func() { must(t, l.Close()) }()
	l.Record(call(0))
	<-stalled

	const fit = 64
	large := Event{Type: "large", Message: strings.Repeat(" ", maxQueueBytes/fit-eventOverhead)}
	for range fit + 5 {
		l.Record(large)
	}
	if stats := l.Stats(); stats.Queued != 1+fit || stats.Dropped != 5 {
		t.Errorf("%+v", stats)
	}
	close(resume)
	expectGap(t, l, 1+fit+1, 5)
}

func TestAFullDiskLeavesAGap(t *testing.T) {
	var logged bytes.Buffer
	l, machine := openLog(t, t.TempDir(), Options{Logger: hclog.New(&hclog.LoggerOptions{Output: &logged})})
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

func TestAFailedSealLosesNothingStored(t *testing.T) {
	dir := t.TempDir()
	l, machine := openLog(t, dir, Options{})
	recordCalls(t, l, 2)
	obstacle := filepath.Join(dir, activeFolder, "sealing")
	must(t, os.Mkdir(obstacle, 0o700))
	machine.advance(2 * maxSegmentAge)
	l.Record(call(2))
	if l.Flush(t.Context()) == nil || verify(t, l).Records != 2 {
		t.Errorf("%+v", l.Stats())
	}
	must(t, os.Remove(obstacle))
	recordCalls(t, l, 1)
	expectGap(t, l, 3, 1)
}

// A full memtable would have Badger write a table itself, which a full disk turns into a crash.
func TestTheShortestRecordsNeverFillTheMemtable(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes a whole segment")
	}
	dir := t.TempDir()
	l, _ := openLog(t, dir, Options{})
	for len(segmentsOf(t, dir)) == 0 {
		for range 20 {
			l.Record(Event{})
		}
		must(t, l.Flush(t.Context()))
		if journals := filesEnding(filepath.Join(dir, activeFolder), journalSuffix); len(journals) > 0 && !strings.HasSuffix(journals[len(journals)-1], "00001.mem") {
			t.Fatalf("Badger began another journal: %v", journals)
		}
	}
}

func TestALossAtShutdownIsRecordedByTheNextRun(t *testing.T) {
	dir := closedLog(t, 2)
	l, machine := openLog(t, dir, Options{})
	machine.full.Store(true)
	l.Record(call(2))
	if err := l.Close(); err == nil {
		t.Error("Close hid the loss")
	}
	l, _ = openLog(t, dir, Options{})
	if report := verify(t, l); report.Records != 3 || report.Gaps != 1 {
		t.Errorf("%+v", report)
	}
}

func TestCloseReturnsWhenTheFolderIsGone(t *testing.T) {
	dir := t.TempDir()
	l, _ := openLog(t, dir, Options{})
	recordCalls(t, l, 1)
	if err := os.RemoveAll(dir); err != nil {
		t.Skip("open files cannot be removed here:", err)
	}
	l.Record(call(1))
	if l.Flush(t.Context()) == nil || l.Close() == nil {
		t.Error("writing to nowhere succeeded")
	}
}

func TestALogLeavesItsSuccessorInTheSameFolderAlone(t *testing.T) {
	dir := t.TempDir()
	old, _ := openLog(t, dir, Options{})
	recordCalls(t, old, 5)
	if err := os.RemoveAll(dir); err != nil {
		t.Skip("open files cannot be removed here:", err)
	}
	successor, _ := openLog(t, dir, Options{})
	recordCalls(t, successor, 2)
	if old.Close() == nil {
		t.Error("Close hid the loss")
	}
	recordCalls(t, successor, 1)
	must(t, successor.Close())
	if l, _ := openLog(t, dir, Options{}); verify(t, l).Records != 3 {
		t.Errorf("%+v", l.Stats())
	}
}

// crashed returns the folder that a kill would leave after three records.
func crashed(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	l, _ := openLog(t, dir, Options{})
	recordCalls(t, l, 3)
	return copyFolder(t, dir)
}

func TestRecoveryWaitsForRoom(t *testing.T) {
	dir, machine := crashed(t), &fakeMachine{}
	machine.full.Store(true)
	l, err := open(dir, Options{}, machine.machine())
	must(t, err)
	defer func() { must(t, l.Close()) }()
	if _, err := collect(l.List(t.Context(), Query{})); err == nil {
		t.Error("a list without the newest records succeeded")
	}
	machine.full.Store(false)
	if report := verify(t, l); report.Records != 4 || report.Gaps != 1 {
		t.Errorf("%+v", report)
	}
}

func TestEmptyFilesFromAKillDuringStartUp(t *testing.T) {
	dir := crashed(t)
	for _, name := range []string{"00002" + journalSuffix, "000002" + valueLogSuffix, "000001.sst"} {
		must(t, os.WriteFile(filepath.Join(dir, activeFolder, name), nil, 0o600))
	}
	if l, _ := openLog(t, dir, Options{}); l.Stats().Error != "" || verify(t, l).Records != 4 {
		t.Errorf("%+v", l.Stats())
	}
}

func TestACrashJustAfterSealingDoublesNothing(t *testing.T) {
	dir := crashed(t)
	before := copyFolder(t, filepath.Join(dir, activeFolder))
	l, _ := openLog(t, dir, Options{})
	must(t, l.Close())
	must(t, os.Rename(before, filepath.Join(dir, activeFolder)))
	if l, _ = openLog(t, dir, Options{}); verify(t, l).Records != 4 || len(segmentsOf(t, dir)) != 2 {
		t.Errorf("%+v", segmentsOf(t, dir))
	}
}

func TestKill(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		fmt.Println("stored 0")
		l, err := Open(dir, Options{MaxBytes: 1 << 20})
		must(t, err)
		for range 1000 {
			recordCalls(t, l, 100)
			fmt.Println("stored", l.Stats().Last)
		}
		return
	}
	rounds := 20
	if testing.Short() {
		rounds = 5
	}
	dir := closedLog(t, 1)
	var stored uint64
	for round := range rounds {
		// Kills fall during start-up, recovery, writing, sealing and pruning.
		stored = max(stored, killAfter(t, dir, 1+round%4*4, time.Duration(round)*time.Millisecond))
		if report, err := openCopy(t, dir).Verify(t.Context(), ""); err != nil || report.Last < stored {
			t.Fatalf("round %d, after %d records were stored: %+v, %v", round, stored, report, err)
		}
	}
	l, _ := openLog(t, dir, Options{})
	if report := verify(t, l); report.Last <= stored || list(t, l, Query{Tail: 1})[0].Type != Gap {
		t.Errorf("%+v", report)
	}
}

// killAfter kills a child some time after so many reports, and returns the last record that it reported.
func killAfter(t *testing.T, dir string, reports int, pause time.Duration) (stored uint64) {
	child := childOf(t, dir)
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, err := fmt.Sscanf(lines.Text(), "stored %d", &stored); err != nil {
			continue
		}
		if reports--; reports == 0 {
			time.Sleep(pause)
			must(t, child.Process.Kill())
		}
	}
	if _ = child.Wait(); reports > 0 {
		t.Fatal("the child ended by itself")
	}
	return stored
}

func TestACopyOfARunningLog(t *testing.T) {
	dir := t.TempDir()
	l, _ := openLog(t, dir, Options{})
	for range 3 {
		stored := l.Stats().Last
		for n := range 1000 {
			l.Record(call(n))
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
