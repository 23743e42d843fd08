package audit

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// crashed returns the folder that a kill would leave with records 1 to 3 sealed and 4 to 9 in a journal.
func crashed(t *testing.T) string {
	t.Helper()
	dir := closedLog(t, 3)
	l, _ := openLog(t, dir, nil)
	for range 6 {
		recordCalls(t, l, 1) // The records of one transaction lie in any order.
	}
	return copyFolder(t, dir)
}

func journalOf(t *testing.T, dir string) string { return glob(t, dir, "active*/*"+journalSuffix)[0] }

// editJournal replaces a journal with what edit makes of it, given the offset of a record.
func editJournal(t *testing.T, dir string, seq int, edit func(data []byte, at int) []byte) error {
	data, err := os.ReadFile(journalOf(t, dir))
	must(t, err)
	at := bytes.Index(data, fmt.Appendf(nil, `{"v":1,"seq":%d,`, seq))
	return os.WriteFile(journalOf(t, dir), edit(data, at), 0o600)
}

// expectMissing checks that a log whose last record was 9 has lost exactly these, says so, and records again.
func expectMissing(t *testing.T, l *Log, missing ...uint64) {
	t.Helper()
	l.Record(Event{Type: "later"})
	must(t, l.Flush(t.Context()))
	records, _ := collect(l.List(t.Context(), Query{}))
	for seq := uint64(1); seq <= 9; seq++ {
		if slices.Contains(numbers(records), seq) == slices.Contains(missing, seq) {
			t.Errorf("got records %v; want all but %v", numbers(records), missing)
			break
		}
	}
	counted := 0
	for _, r := range records {
		count, _ := strconv.Atoi(r.Details["dropped"])
		counted += count
	}
	later := slices.ContainsFunc(records, func(r Record) bool { return r.Type == "later" && r.Seq > 9 })
	if stats := l.Stats(); !later || counted != len(missing) || stats.Dropped != uint64(counted) || stats.Error != "" {
		t.Errorf("gap records count %d of %d; the later event is recorded: %v; %+v", counted, len(missing), later, stats)
	}
	_, err := l.Verify(t.Context(), "")
	expectVerdict(t, err, missing)
}

func expectVerdict(t *testing.T, err error, missing []uint64) {
	t.Helper()
	if len(missing) > 0 {
		expectBroken(t, err, missing[0], "missing")
	} else if err != nil {
		t.Error(err)
	}
}

func TestDamageAfterACrash(t *testing.T) {
	original := crashed(t)
	write := func(name, text string) func(*testing.T, string) error {
		return func(_ *testing.T, dir string) error {
			return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
		}
	}
	remove := func(pattern string) func(*testing.T, string) error {
		return func(t *testing.T, dir string) error { return os.RemoveAll(glob(t, dir, pattern)[0]) }
	}
	edit := func(seq int, change func(data []byte, at int) []byte) func(*testing.T, string) error {
		return func(t *testing.T, dir string) error { return editJournal(t, dir, seq, change) }
	}
	flip := func(data []byte, at int) []byte { data[at+100] ^= 1; return data }
	for name, c := range map[string]struct {
		damage  func(t *testing.T, dir string) error
		missing []uint64
	}{
		"an empty MANIFEST":         {write("active/MANIFEST", ""), nil},
		"a damaged key registry":    {write("active/KEYREGISTRY", "nonsense"), nil},
		"an empty second journal":   {write("active/00002.mem", ""), nil},
		"an empty table":            {write("active/000001.sst", ""), nil},
		"half a sealed segment":     {write(stagedFile, "half"), nil},
		"the journal's header":      {edit(4, func(data []byte, _ int) []byte { copy(data, "nonsense"); return data }), nil},
		"a byte of a record":        {edit(6, flip), []uint64{6}},
		"a byte of the last record": {edit(9, flip), []uint64{9}},
		"a journal cut short":       {edit(8, func(data []byte, at int) []byte { return data[:at+10] }), []uint64{8, 9}},
		"a journal ending in zeros": {edit(7, func(data []byte, at int) []byte { clear(data[at:]); return data }), []uint64{7, 8, 9}},
		"no database":               {remove("active"), []uint64{4, 5, 6, 7, 8, 9}},
		"no segment":                {remove("*.sst"), []uint64{1, 2, 3}},
		"no checkpoint":             {remove(checkpointFile), nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyFolder(t, original)
			must(t, c.damage(t, dir))
			_, err := openCopy(t, dir).Verify(t.Context(), "")
			expectVerdict(t, err, c.missing)
			l, _ := openLog(t, dir, nil)
			expectMissing(t, l, c.missing...)
			must(t, l.Close())
			if l, _ = openLog(t, dir, nil); l.Stats().Dropped != 0 {
				t.Errorf("the loss was reported again: %+v", l.Stats())
			}
		})
	}
}

func TestDeletingTheNewestSegmentsShows(t *testing.T) {
	for _, missing := range [][]uint64{{7, 8, 9}, {1, 2, 3, 4, 5, 6, 7, 8, 9}} {
		dir := closedLog(t, 3, 3, 3)
		for _, s := range segmentsOf(t, dir)[missing[0]/3:] {
			must(t, os.Remove(s.path))
		}
		_, err := openCopy(t, dir).Verify(t.Context(), "")
		expectVerdict(t, err, missing)
		l, _ := openLog(t, dir, nil)
		expectMissing(t, l, missing...)
	}
}

func TestWhatCannotBeReadIsReportedAndKept(t *testing.T) {
	for name, damage := range map[string]func(path string) error{
		checkpointFile: func(path string) error { return os.WriteFile(path, []byte(`{"seq":1}`), 0o600) },
		"active2":      func(path string) error { return os.WriteFile(path, nil, 0o600) },
	} {
		dir := crashed(t)
		must(t, damage(filepath.Join(dir, name)))
		records, err := collect(openCopy(t, dir).List(t.Context(), Query{}))
		expectBroken(t, err, 10, name)
		l, _ := openLog(t, dir, nil)
		expectMissing(t, l)
		if gap := list(t, l, Query{After: 9})[0]; len(records) != 9 || !strings.Contains(gap.Message, name) || glob(t, dir, "unreadable-*") == nil {
			t.Errorf("%s: %d records, then %s", name, len(records), gap.Raw)
		}
	}
}

func TestDamageWhileRunning(t *testing.T) {
	for name, c := range map[string]struct {
		damage  func(t *testing.T, dir string) error
		missing []uint64
	}{
		"the folder is removed":   {func(_ *testing.T, dir string) error { return os.RemoveAll(dir) }, []uint64{1, 2, 3}},
		"the folder is moved":     {func(_ *testing.T, dir string) error { return os.Rename(dir, dir+".old") }, []uint64{1, 2, 3}},
		"the segment is removed":  {func(t *testing.T, dir string) error { return os.Remove(segmentsOf(t, dir)[0].path) }, []uint64{1, 2, 3}},
		"the database is removed": {func(t *testing.T, dir string) error { return os.RemoveAll(filepath.Dir(journalOf(t, dir))) }, nil},
		"the journal is emptied":  {func(t *testing.T, dir string) error { return os.Truncate(journalOf(t, dir), 0) }, nil},
		"the lock is removed":     {func(_ *testing.T, dir string) error { return os.Remove(filepath.Join(dir, lockFile)) }, nil},
		"a backup takes its place": {func(t *testing.T, dir string) error {
			backup := copyFolder(t, dir)
			return errors.Join(os.RemoveAll(dir), os.Rename(backup, dir))
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyFolder(t, closedLog(t, 3))
			l, _ := openLog(t, dir, nil)
			recordCalls(t, l, 6)
			if err := c.damage(t, dir); err != nil {
				t.Skip("open files cannot be changed here:", err)
			}
			expectMissing(t, l, c.missing...)
			// What it has written since is in the folder, and not only in memory.
			copied, _ := collect(openCopy(t, dir).List(t.Context(), Query{}))
			if want := int(l.Stats().Last) - len(c.missing); len(copied) != want {
				t.Errorf("the folder holds %v; want %d records", numbers(copied), want)
			}
			must(t, l.Close())
			if moved, err := OpenCopy(dir + ".old"); err == nil {
				if report, err := moved.Verify(t.Context(), ""); err != nil || report.Records != 9 {
					t.Errorf("the moved folder: %+v, %v", report, err)
				}
			}
		})
	}
}

func TestASegmentThatIsPutBackMendsTheLog(t *testing.T) {
	dir := closedLog(t, 3, 3, 3)
	l, _ := openLog(t, dir, nil)
	path := segmentsOf(t, dir)[1].path
	must(t, os.Rename(path, path+".away"))
	expectMissing(t, l, 4, 5, 6)
	must(t, os.Rename(path+".away", path))
	verify(t, l)
}

func TestALogLeavesItsSuccessorInTheSameFolderAlone(t *testing.T) {
	dir := t.TempDir()
	old, _ := openLog(t, dir, nil)
	recordCalls(t, old, 5)
	replacement := closedLog(t, 2)
	if err := errors.Join(os.RemoveAll(dir), os.Rename(replacement, dir)); err != nil {
		t.Skip("open files cannot be removed here:", err)
	}
	if err := old.Flush(t.Context()); err == nil || !strings.Contains(err.Error(), "another log") {
		t.Errorf("Flush: %v", err)
	}
	successor, _ := openLog(t, dir, nil)
	if old.Record(call(0)); old.Close() == nil {
		t.Error("Close hid the loss")
	}
	recordCalls(t, successor, 1)
	must(t, successor.Close())
	if l, _ := openLog(t, dir, nil); verify(t, l).Records != 3 {
		t.Errorf("%+v", l.Stats())
	}
}

func TestALogStaysOutOfANewParentFolder(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "state")
	l, _ := openLog(t, filepath.Join(parent, "audit"), nil)
	if err := errors.Join(os.Rename(parent, parent+".old"), os.Mkdir(parent, 0o700)); err != nil {
		t.Skip("open files cannot be moved here:", err)
	}
	if l.Record(call(0)); l.Close() == nil || glob(t, parent, "*") != nil {
		t.Errorf("it wrote %v: %+v", glob(t, parent, "*"), l.Stats())
	}
}

func TestRecoveryNeedsNoRoom(t *testing.T) {
	machine := &fakeMachine{}
	machine.full.Store(true)
	l, err := open(crashed(t), nil, machine.machine())
	must(t, err)
	defer func() { must(t, l.Close()) }()
	if verify(t, l).Records != 9 || list(t, l, Query{Newest: true})[1].Seq != 8 || l.Stats().Error == "" {
		t.Errorf("while full: %+v", l.Stats())
	}
	machine.full.Store(false)
	expectMissing(t, l)
}

func TestACrashJustAfterSealingDoublesNothing(t *testing.T) {
	dir := crashed(t)
	before := copyFolder(t, filepath.Join(dir, "active"))
	l, _ := openLog(t, dir, nil)
	must(t, l.Close())
	must(t, os.Rename(before, filepath.Join(dir, "active")))
	if l, _ = openLog(t, dir, nil); verify(t, l).Records != 10 || len(segmentsOf(t, dir)) != 3 {
		t.Errorf("%+v", segmentsOf(t, dir))
	}
}
