package audit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dgraph-io/badger/v4"
)

// A sealed segment's folder is named for its first and last record and its latest time, so that
// queries and retention open only the segments that they need.
const (
	segmentName       = "%012d-%012d-%s"
	segmentNameScan   = "%d-%d-%s"
	segmentTimeLayout = "20060102T150405Z"
)

// segment is a folder of consecutive records.
type segment struct {
	path        string
	first, last uint64
	newest      time.Time // no record is later
	bytes       int64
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
		if nameErr == nil && timeErr == nil && 0 < s.first && s.first <= s.last {
			s.newest, s.bytes = newest, folderBytes(s.path)
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
	return found, err
}

// folderBytes is the room that a folder and its files take, in whole blocks.
func folderBytes(path string) int64 {
	const block = 4096
	entries, _ := os.ReadDir(path) // whoever reads the segment hears of the error
	bytes := int64(block)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += (info.Size() + block - 1) / block * block
		}
	}
	return bytes
}

// sealSegment brings the database at path, which may have crashed, to its final form and name.
// It removes an empty one, and then returns the zero segment.
func sealSegment(path string) (segment, error) {
	if err := settleDatabase(path); err != nil {
		return segment{}, err
	}
	var s segment
	err := viewDatabase(path, func(db *badger.DB) error {
		return eachLine(db, 0, false, func(seq uint64, line []byte) bool {
			s.first, s.last = cmp.Or(s.first, seq), seq
			if at := timeOf(line); at.After(s.newest) {
				s.newest = at
			}
			return true
		})
	})
	if err != nil {
		return segment{}, err
	}
	if s.last == 0 {
		return segment{}, os.RemoveAll(path)
	}
	s.newest, s.bytes = s.newest.Truncate(time.Second).Add(time.Second), folderBytes(path)
	s.path = filepath.Join(filepath.Dir(path), fmt.Sprintf(segmentName, s.first, s.last, s.newest.UTC().Format(segmentTimeLayout)))
	return s, os.Rename(path, s.path)
}

func (s segment) lastRecord() (record Record, err error) {
	err = viewDatabase(s.path, func(db *badger.DB) error {
		parseErr := errors.New("the segment is empty")
		err := eachLine(db, s.last, true, func(_ uint64, line []byte) bool {
			record, parseErr = parse(line, true)
			return false
		})
		return errors.Join(err, parseErr)
	})
	record.Raw = nil // it was Badger's memory
	return record, err
}
