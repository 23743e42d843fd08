package audit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A sealed segment is named for its first and last record and its latest time, so that queries and
// retention open only the segments that they need.
const (
	segmentName       = "%012d-%012d-%s"
	segmentNameScan   = "%d-%d-%s"
	segmentTimeLayout = "20060102T150405Z" + tableSuffix
)

// segment is a run of consecutive records. A sealed one is a file that never changes.
type segment struct {
	first, last uint64
	newest      time.Time // no record is later
	bytes       int64
	// A segment has a path once it is sealed, and until then has its lines in memory.
	path  string
	lines lineSource
}

func (s segment) isSealed() bool { return s.path != "" }

// add counts a line in an unsealed segment.
func (s *segment) add(seq uint64, line []byte) {
	s.first, s.last, s.bytes = cmp.Or(s.first, seq), seq, s.bytes+int64(len(line))+recordOverhead
	if at := timeOf(line); at.After(s.newest) {
		s.newest = at
	}
}

// open returns the lines of any segment.
func (s segment) open() (lineSource, error) {
	if s.isSealed() {
		return readTable(s.path)
	}
	return s.lines, nil
}

// lastRecord is the zero Record if the segment is damaged.
func (s segment) lastRecord() (record Record) {
	if lines, err := s.open(); err == nil {
		_ = lines.each(s.last, true, func(_ uint64, line []byte) bool {
			record, _ = parse(slices.Clone(line), true)
			return false
		})
	}
	return record
}

// seal writes an unsealed segment to a file in dir.
func (s segment) seal(dir string) (segment, error) {
	data, err := buildTable(s.lines, s.first)
	if err != nil {
		return s, err
	}
	s.newest, s.bytes, s.lines = s.newest.Truncate(time.Second).Add(time.Second), int64(len(data)), nil
	s.path = filepath.Join(dir, fmt.Sprintf(segmentName, s.first, s.last, s.newest.UTC().Format(segmentTimeLayout)))
	staged := filepath.Join(dir, stagedFile)
	defer syncFolder(dir)
	defer func() { _ = os.RemoveAll(staged) }()
	if err := writeSynced(staged, os.O_TRUNC, data); err != nil {
		return s, err
	}
	return s, os.Rename(staged, s.path)
}

// findSegments lists the sealed segments in dir, oldest first.
func findSegments(dir string) ([]segment, error) {
	entries, err := os.ReadDir(dir)
	var found []segment
	for _, entry := range entries {
		s := segment{path: filepath.Join(dir, entry.Name())}
		var stamp string
		_, nameErr := fmt.Sscanf(entry.Name(), segmentNameScan, &s.first, &s.last, &stamp)
		newest, timeErr := time.Parse(segmentTimeLayout, stamp)
		info, statErr := entry.Info()
		if cmp.Or(nameErr, timeErr, statErr) == nil && 0 < s.first && s.first <= s.last {
			s.newest, s.bytes = newest, info.Size()
			found = append(found, s)
		}
	}
	return inOrder(found), err
}

func inOrder(lists ...[]segment) []segment {
	segments := slices.Concat(lists...)
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
	return segments
}

// lineSource holds the lines of one segment.
type lineSource interface {
	// each visits the lines from number from, until visit returns false. A line is valid only during its visit.
	each(from uint64, reverse bool, visit func(seq uint64, line []byte) bool) error
}

// stored is a line and the number that it is stored under.
type stored struct {
	seq  uint64
	line []byte
}

// recoveredLines is a lineSource for the records found in an earlier run's databases. Its segments
// share it, and each ends where a number is missing.
type recoveredLines map[uint64][]byte

func (l recoveredLines) each(from uint64, reverse bool, visit func(uint64, []byte) bool) error {
	for seq := from; l[seq] != nil && visit(seq, l[seq]); {
		if reverse {
			seq--
		} else {
			seq++
		}
	}
	return nil
}
