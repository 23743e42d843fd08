package audit

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"time"
)

// snapshot is the contents of a log at one moment. Readers share it, so the writer changes a copy.
type snapshot struct {
	// segments are oldest first. The active segment, which is being written, follows them.
	segments []segment
	active   segment
	head     chainEnd
	// explained counts the absent records that retention removed or a gap record reported.
	explained uint64
	// unreadable is why the log may hold more than was found.
	unreadable error
}

// readSnapshot reads the log in dir, whether that is closed, crashed or in use. inMemory are
// unsealed segments that the caller has already.
func readSnapshot(dir string, inMemory []segment) (s snapshot, err error) {
	// Records reach a database before the checkpoint, and a file before their database is removed.
	// Reading in this order therefore misses none of a log that is in use.
	saved, checkpointErr := readCheckpoint(dir)
	recovered := recoveredLines{}
	for _, name := range databaseFolders() {
		s.unreadable = errors.Join(s.unreadable, recoverLines(filepath.Join(dir, name), recovered))
	}
	sealed, err := findSegments(dir)
	if err != nil {
		return s, err
	}
	s.segments = inOrder(sealed, inMemory)
	maps.DeleteFunc(recovered, func(seq uint64, _ []byte) bool { _, found := s.find(seq); return found })
	s.segments = inOrder(s.segments, runsOf(recovered))

	s.head, s.explained = chainEnd{saved.Log, saved.Seq, saved.Head}, saved.Explained
	if count := len(s.segments); count > 0 && s.segments[count-1].last > saved.Seq {
		// If the newest record is damaged, the numbers go on all the same: verification shows the break.
		newest := s.segments[count-1]
		record := newest.lastRecord()
		s.head = chainEnd{cmp.Or(record.Log, saved.Log), newest.last, record.Hash}
	}
	if checkpointErr != nil && len(s.segments) > 0 {
		s.explained = s.segments[0].first - 1
	}
	if !errors.Is(checkpointErr, fs.ErrNotExist) {
		s.unreadable = errors.Join(s.unreadable, checkpointErr)
	}
	return s, nil
}

// runsOf makes a segment of each run of consecutive lines.
func runsOf(lines recoveredLines) (runs []segment) {
	var run segment
	for _, seq := range slices.Sorted(maps.Keys(lines)) {
		if run.add(seq, lines[seq]); lines[seq+1] == nil {
			run.lines = lines
			runs, run = append(runs, run), segment{}
		}
	}
	return runs
}

// all returns every segment that has records.
func (s *snapshot) all() []segment {
	if s.active.last == 0 {
		return s.segments
	}
	return append(slices.Clip(s.segments), s.active)
}

func (s *snapshot) unsealed() []segment {
	return slices.DeleteFunc(slices.Clone(s.segments), segment.isSealed)
}

// find returns the segment that holds a record or, if none does, the range of absent records around it.
func (s *snapshot) find(seq uint64) (_ segment, found bool) {
	i := sort.Search(len(s.segments), func(i int) bool { return s.segments[i].last >= seq })
	next := s.active
	if i < len(s.segments) {
		next = s.segments[i]
	}
	if next.first <= seq && seq <= next.last {
		return next, true
	}
	absent := segment{first: 1, last: s.head.seq, newest: time.Unix(1<<40, 0)}
	if i > 0 {
		absent.first = s.segments[i-1].last + 1
	}
	if next.first > seq {
		absent.last, absent.newest = next.first-1, next.newest
	}
	return absent, false
}

// absent counts the records that were written and are in no segment.
func (s *snapshot) absent() (count uint64) {
	var last uint64
	for _, segment := range s.all() {
		count, last = count+max(segment.first-1, last)-last, max(last, segment.last)
	}
	return count + max(s.head.seq, last) - last
}

func (s *snapshot) stats() Stats {
	stats := Stats{Log: s.head.log, Last: s.head.seq, Head: s.head.hash}
	for _, segment := range slices.Backward(s.all()) {
		stats.First, stats.Bytes = segment.first, stats.Bytes+segment.bytes
	}
	return stats
}
