package audit

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// If one of these fails after an upgrade of Badger, badger_internals.go has to follow it.

func TestBadgerReadsAndWritesTheSameTables(t *testing.T) {
	s := segmentsOf(t, "testdata/v1")[0]
	released, err := readTable(s.path)
	must(t, err)
	rebuilt, err := segment{lines: released}.seal(t.TempDir())
	must(t, err)
	want, err := os.ReadFile(s.path)
	must(t, err)
	if got, err := os.ReadFile(rebuilt.path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the table's format has changed (%v)", err)
	}
}

func TestBadgerWritesOnlyTheAllocatedJournal(t *testing.T) {
	for name, c := range map[string]struct {
		event Event
		batch int
	}{
		"the shortest records, singly":     {Event{}, 1},
		"the shortest records, in batches": {Event{}, 5000},
		"the longest records":              {Event{Message: strings.Repeat(" ", MaxRecordBytes-2*envelopeBytes)}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			d, err := createDatabase(filepath.Join(dir, "active"))
			must(t, err)
			defer d.discard()
			w := &writer{database: d, folder: folder{dir: dir, freeSpace: freeSpace}}
			w.published.Store(&published{outdated: make(chan struct{})})
			before := glob(t, dir, "active/*")
			for events := slices.Repeat([]queued{{body: encodeBody(c.event), at: epoch}}, c.batch); err == nil; {
				_, err = w.append(events)
			}
			if after := glob(t, dir, "active/*"); err != errNoRoom || !slices.Equal(before, after) {
				t.Fatalf("%v; Badger now has %v", err, after)
			}
			journal, err := os.ReadFile(d.journal.file.Name())
			must(t, err)
			if used := len(bytes.TrimRight(journal, "\x00")); used > int(w.log.active.bytes) || used > journalBytes {
				t.Errorf("records counted as %d bytes take %d", w.log.active.bytes, used)
			}
			// With no sync and no close, every record is in that file.
			found := map[uint64][]byte{}
			if must(t, recoverLines(filepath.Dir(d.journal.file.Name()), found)); len(found) != int(w.log.head.seq) {
				t.Errorf("the journal holds %d of %d records", len(found), w.log.head.seq)
			}
		})
	}
}

func TestBadgerWritesNoTableForADiscardedDatabase(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "active")
	d, err := createDatabase(dir)
	must(t, err)
	must(t, d.write(1, [][]byte{[]byte("line")}))
	if d.discard(); glob(t, dir, "*"+tableSuffix) != nil || !d.db.IsClosed() {
		t.Errorf("closed: %v, with %v", d.db.IsClosed(), glob(t, dir, "*"))
	}
}

func TestArgumentsInAJournalDoNotPassForARecord(t *testing.T) {
	forged, _ := chainEnd{seq: 1}.extend(encodeBody(call(0)), epoch)
	e := call(1)
	e.Effects.Args = sdk.RawJSON(forged)
	dir := t.TempDir()
	l, _ := openLog(t, dir, nil)
	l.Record(e)
	must(t, l.Flush(t.Context()))
	dir = copyFolder(t, dir)
	must(t, editJournal(t, dir, 1, func(data []byte, at int) []byte {
		if !bytes.Contains(data, forged) {
			t.Error("the journal does not hold the arguments as they were")
		}
		clear(data[at:bytes.Index(data, []byte(effectsMember))])
		return data
	}))
	found := map[uint64][]byte{}
	if must(t, recoverLines(filepath.Join(dir, "active"), found)); len(found) > 0 {
		t.Errorf("recovered %v", slices.Collect(maps.Keys(found)))
	}
}
