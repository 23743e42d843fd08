package audit

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// rewrite changes a closed log as somebody with Badger at hand would. A nil line is deleted.
func rewrite(t *testing.T, dir string, changes map[uint64][]byte) {
	t.Helper()
	lines, scratch := linesOf(t, dir), t.TempDir()
	maps.Copy(lines, changes)
	for _, s := range segmentsOf(t, dir) {
		var kept forgedLines
		for seq := s.first; seq <= s.last; seq++ {
			if lines[seq] != nil {
				kept = append(kept, stored{seq, lines[seq]})
			}
		}
		forged, err := segment{lines: kept}.seal(scratch)
		must(t, err)
		must(t, os.Rename(forged.path, s.path))
	}
}

// forgedLines is a segment that may skip numbers. It can only be read whole, as sealing does.
type forgedLines []stored

func (l forgedLines) each(_ uint64, _ bool, visit func(uint64, []byte) bool) error {
	for _, s := range l {
		visit(s.seq, s.line)
	}
	return nil
}

func damage(t *testing.T, s segment) {
	t.Helper()
	must(t, os.WriteFile(s.path, []byte("not a table at all"), 0o600))
}

func edited(line []byte) []byte { return bytes.Replace(line, []byte(`"pass"`), []byte(`"deny"`), 1) }

func rehashed(line []byte) []byte {
	hashed := slices.Clone(line[:len(line)-hashedEnd])
	return append(hashed, hashMember+hashOf(hashed)+`"}`...)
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
			l, _ := openLog(t, dir, nil)
			recordCalls(t, l, 1)
			_, err := l.Verify(t.Context(), "")
			expectBroken(t, err, c.seq, c.reason)
		})
	}
}

// Whoever removes the checkpoint too leaves only a head that was kept elsewhere to show a cut end.
func TestRemovedSegmentsShow(t *testing.T) {
	original := closedLog(t, 3, 3, 3)
	whole, err := openCopy(t, original).Verify(t.Context(), "")
	must(t, err)
	for i, reason := range []string{"retention did not remove", "missing", "cut short"} {
		dir := copyFolder(t, original)
		must(t, errors.Join(os.Remove(segmentsOf(t, dir)[i].path), os.Remove(glob(t, dir, checkpointFile)[0])))
		_, err := openCopy(t, dir).Verify(t.Context(), whole.Head)
		expectBroken(t, err, uint64(3*i+1), reason)
	}

	l, _ := openLog(t, original, nil)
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
	l, _ := openLog(t, dir, nil)
	recordCalls(t, l, 1)

	records, err := collect(l.List(t.Context(), Query{}))
	expectBroken(t, err, 2, "missing")
	if got := numbers(records); !slices.Equal(got, []uint64{1, 4, 7, 8, 11, 12}) {
		t.Errorf("oldest first: %v", got)
	}
	records, err = collect(l.List(t.Context(), Query{Newest: true}))
	expectBroken(t, err, 9, "cannot read")
	if got := numbers(records); !slices.Equal(got, []uint64{12, 11, 8, 7, 4, 1}) {
		t.Errorf("newest first: %v", got)
	}
}

// Whatever byte of a segment changes, the log verifies only if its records are the same.
func TestADamagedFileIsAnErrorAndNeverAPanic(t *testing.T) {
	dir := closedLog(t, 40)
	c, path := openCopy(t, dir), segmentsOf(t, dir)[0].path
	whole, err := c.Verify(t.Context(), "")
	must(t, err)
	good, err := os.ReadFile(path)
	must(t, err)
	step, detected := 3, 0
	if testing.Short() {
		step = 40
	}
	// Every byte of the index at the end, and ever fewer before it.
	for back := 1; back <= len(good); back += 1 + back*step/400 {
		at, flipped := len(good)-back, slices.Clone(good)
		flipped[at] ^= 0x55
		for _, bad := range [][]byte{flipped, good[:at]} {
			must(t, os.WriteFile(path, bad, 0o600))
			if report, err := c.Verify(t.Context(), ""); isBroken(err) {
				detected++
			} else if err != nil || report != whole {
				t.Fatalf("at %d: %+v, %v", at, report, err)
			}
		}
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
