package audit

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dgraph-io/badger/v4"
)

// rewrite changes a closed log as somebody with Badger at hand would. A nil line is deleted.
func rewrite(t *testing.T, dir string, lines map[uint64][]byte) {
	t.Helper()
	for _, s := range segmentsOf(t, dir) {
		db, err := badger.Open(databaseOptions(s.path))
		must(t, err)
		for seq, line := range lines {
			if s.first <= seq && seq <= s.last {
				must(t, db.Update(func(txn *badger.Txn) error {
					if line == nil {
						return txn.Delete(keyOf(seq))
					}
					return txn.Set(keyOf(seq), line)
				}))
			}
		}
		must(t, db.Close())
	}
}

// damage ruins the tables of a segment.
func damage(t *testing.T, s segment) {
	t.Helper()
	for _, path := range filesEnding(s.path, ".sst") {
		must(t, os.WriteFile(path, []byte("not a table at all"), 0o600))
	}
}

func edited(line []byte) []byte { return bytes.Replace(line, []byte(`"pass"`), []byte(`"deny"`), 1) }

func rehashed(line []byte) []byte {
	hashed := slices.Clone(line[:len(line)-hashedEnd])
	return appendAll(hashed, hashMember, hashOf(hashed), `"}`)
}

func expectBroken(t *testing.T, err error, seq uint64, reason string) {
	t.Helper()
	if broken, ok := errors.AsType[*BrokenError](err); !ok || broken.Seq != seq || !strings.Contains(broken.Reason, reason) {
		t.Errorf("got %v; want record %d, %q", err, seq, reason)
	}
}

func linesOf(t *testing.T, dir string) map[uint64][]byte {
	t.Helper()
	records, err := collect(openCopy(t, dir).List(t.Context(), Query{}))
	must(t, err)
	lines := map[uint64][]byte{}
	for _, r := range records {
		lines[r.Seq] = r.Raw
	}
	return lines
}

func TestVerifyNamesTheFirstBadRecord(t *testing.T) {
	original := closedLog(t, 3, 3, 3)
	must(t, os.Remove(filepath.Join(original, reserveFile)))
	line, foreign := linesOf(t, original), linesOf(t, closedLog(t, 5))
	for name, c := range map[string]struct {
		lines  map[uint64][]byte
		seq    uint64
		reason string
	}{
		"edited":             {map[uint64][]byte{5: edited(line[5]), 8: edited(line[8])}, 5, "edited"},
		"edited effects":     {map[uint64][]byte{9: bytes.Replace(line[9], []byte("grep"), []byte("true"), 1)}, 9, "edited"},
		"edited and hashed":  {map[uint64][]byte{3: rehashed(edited(line[3]))}, 3, "rewritten"},
		"removed":            {map[uint64][]byte{5: nil}, 5, "missing"},
		"removed first":      {map[uint64][]byte{1: nil}, 1, "missing"},
		"removed last":       {map[uint64][]byte{9: nil}, 9, "missing"},
		"reordered":          {map[uint64][]byte{1: line[2], 2: line[1]}, 1, "moved"},
		"from another log":   {map[uint64][]byte{5: foreign[5]}, 5, "another log"},
		"not a record":       {map[uint64][]byte{2: []byte("{}")}, 2, "not an audit record"},
		"of a later version": {map[uint64][]byte{2: bytes.Replace(line[2], []byte(`"v":1`), []byte(`"v":2`), 1)}, 2, "upgrade"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyFolder(t, original)
			rewrite(t, dir, c.lines)
			l, _ := openLog(t, dir, Options{})
			recordCalls(t, l, 1)
			_, err := l.Verify(t.Context(), "")
			expectBroken(t, err, c.seq, c.reason)
		})
	}
}

func TestRemovedSegmentsShow(t *testing.T) {
	original := closedLog(t, 3, 3, 3)
	whole, err := openCopy(t, original).Verify(t.Context(), "")
	must(t, err)
	for i, reason := range []string{"retention did not remove", "missing", "cut short"} {
		dir := copyFolder(t, original)
		must(t, os.RemoveAll(segmentsOf(t, dir)[i].path))
		_, err := openCopy(t, dir).Verify(t.Context(), whole.Head)
		expectBroken(t, err, uint64(3*i+1), reason)
	}

	l, _ := openLog(t, original, Options{})
	recordCalls(t, l, 1)
	if _, err := l.Verify(t.Context(), strings.ToUpper(whole.Head)); err != nil {
		t.Errorf("an earlier head: %v", err)
	}
}

func TestListPassesOverDamageAndThenFails(t *testing.T) {
	dir := closedLog(t, 4, 2, 2, 2)
	rewrite(t, dir, map[uint64][]byte{2: nil, 3: nil})
	must(t, os.RemoveAll(segmentsOf(t, dir)[1].path))
	damage(t, segmentsOf(t, dir)[2])
	l, _ := openLog(t, dir, Options{})
	recordCalls(t, l, 1)

	records, err := collect(l.List(t.Context(), Query{}))
	expectBroken(t, err, 2, "missing")
	if got := numbers(records); !slices.Equal(got, []uint64{1, 4, 7, 8, 11}) {
		t.Errorf("oldest first: %v", got)
	}
	records, err = collect(l.List(t.Context(), Query{Newest: true}))
	expectBroken(t, err, 9, "cannot read")
	if got := numbers(records); !slices.Equal(got, []uint64{11, 8, 7, 4, 1}) {
		t.Errorf("newest first: %v", got)
	}
}

// Whatever byte of a file changes, the log verifies only if its records are the same.
func TestDamagedFilesAreAnErrorAndNeverAPanic(t *testing.T) {
	dir := t.TempDir()
	l, _ := openLog(t, dir, Options{})
	recordCalls(t, l, 40)
	l.Record(Event{Type: "long", Message: strings.Repeat("in the value log ", 2000)})
	whole := verify(t, l)
	must(t, l.Close())

	step := 7
	if testing.Short() {
		step = 61
	}
	c, detected := openCopy(t, dir), 0
	for _, path := range filesEnding(segmentsOf(t, dir)[0].path, "") {
		good, err := os.ReadFile(path)
		must(t, err)
		for back := 1; back <= len(good); back += 1 + back*step/100 {
			for _, at := range []int{len(good) - back, back - 1} {
				flipped := slices.Clone(good)
				flipped[at] ^= 0x55
				for _, bad := range [][]byte{flipped, good[:at]} {
					must(t, os.WriteFile(path, bad, 0o600))
					if report, err := c.Verify(t.Context(), ""); isBroken(err) {
						detected++
					} else if err != nil || report != whole {
						t.Fatalf("%s at %d: %+v, %v", path, at, report, err)
					}
				}
			}
		}
		must(t, os.WriteFile(path, good, 0o600))
	}
	if detected == 0 {
		t.Error("no damage was detected")
	}
}

func TestAForwardedChainMayBeginLate(t *testing.T) {
	line := linesOf(t, closedLog(t, 4))
	for _, v := range []Verifier{{}, {Partial: true}} {
		must(t, v.Add(line[3]))
		expectBroken(t, v.Add(line[3]), 4, "moved")
		must(t, v.Add(line[4]))
		if report, err := v.Finish(); (err == nil) != v.Partial || report.First != 3 || report.Records != 2 {
			t.Errorf("partial %v: %+v, %v", v.Partial, report, err)
		}
	}
}

func TestVersion1StillOpens(t *testing.T) {
	want, err := os.ReadFile("testdata/v1.jsonl")
	must(t, err)
	l, _ := openLog(t, copyFolder(t, "testdata/v1"), Options{})
	var got []byte
	records := list(t, l, Query{})
	for _, r := range records {
		got = append(append(got, r.Raw...), '\n')
	}
	if !bytes.Equal(got, want) {
		t.Errorf("got\n%s", got)
	}
	if r := records[1]; r.Type != FirewallBlock || r.Decision.Findings[0].Rule != "secret.dotenv" || r.Effects.Accesses[0].Path != "/home/dev/project/.env" {
		t.Errorf("decoded as %+v", r)
	}
	recordCalls(t, l, 1)
	if report := verify(t, l); report.Log != records[0].Log || report.Records != uint64(len(records))+1 {
		t.Errorf("%+v", report)
	}
}
