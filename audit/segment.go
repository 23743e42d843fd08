package audit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
)

// A sealed segment is named for its first and last record and its latest time, so that queries and
// retention open only the segments that they need.
const (
	segmentName       = "%012d-%012d-%s"
	segmentNameScan   = "%d-%d-%s"
	segmentTimeLayout = "20060102T150405Z" + tableSuffix
	tableSuffix       = ".sst"
)

// segment is a run of consecutive records. A sealed one is a file that holds one Badger table.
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
		info, statErr := entry.Info()
		if cmp.Or(nameErr, timeErr, statErr) == nil && 0 < s.first && s.first <= s.last {
			s.newest, s.bytes = newest, info.Size()
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
	return found, err
}

func tableOptions() table.Options {
	return table.Options{TableSize: 256 << 10, BlockSize: 16 << 10, Compression: options.Snappy, ChkMode: options.OnBlockRead}
}

// writeSegment seals the lines from number from in dir. It returns the zero segment if there are none.
func writeSegment(dir string, lines lineSource, from uint64) (s segment, err error) {
	builder := table.NewTableBuilder(tableOptions())
	defer builder.Close()
	err = lines.each(from, false, func(seq uint64, line []byte) bool {
		builder.Add(y.KeyWithTs(keyOf(seq), 0), y.ValueStruct{Value: line}, 0)
		s.first, s.last = cmp.Or(s.first, seq), seq
		if at := timeOf(line); at.After(s.newest) {
			s.newest = at
		}
		return true
	})
	data := builder.Finish()
	if err != nil || s.last == 0 {
		return segment{}, err
	}
	s.newest, s.bytes = s.newest.Truncate(time.Second).Add(time.Second), int64(len(data))
	s.path = filepath.Join(dir, fmt.Sprintf(segmentName, s.first, s.last, s.newest.UTC().Format(segmentTimeLayout)))
	// The temporary file lies in the active folder, so that what a crash leaves of it goes with that.
	staged := filepath.Join(dir, activeFolder, "sealing")
	if err := writeSynced(staged, data); err != nil {
		return segment{}, err
	}
	defer syncFolder(dir)
	return s, os.Rename(staged, s.path)
}

func writeSynced(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

// sealedTable is a sealed segment, read into memory. It is too small to be worth mapping.
type sealedTable struct{ table *table.Table }

func (s segment) open() (t sealedTable, err error) {
	defer catchFault(&err)()
	data, err := os.ReadFile(s.path)
	if err == nil {
		opts := tableOptions()
		t.table, err = table.OpenInMemoryTable(data, 0, &opts)
	}
	return t, err
}

// each ends early, with no error, at a block whose checksum is wrong.
func (t sealedTable) each(from uint64, reverse bool, visit func(uint64, []byte) bool) (err error) {
	defer catchFault(&err)()
	mode := table.NOCACHE
	if reverse {
		mode |= table.REVERSED
	}
	it := t.table.NewIterator(mode)
	for it.Seek(y.KeyWithTs(keyOf(from), 0)); it.Valid() && visit(binary.BigEndian.Uint64(it.Key()), it.Value().Value); {
		it.Next()
	}
	return it.Close()
}

// lastRecord is the zero Record if the segment is damaged.
func (s segment) lastRecord() (record Record) {
	if t, err := s.open(); err == nil {
		_ = t.each(s.last, true, func(_ uint64, line []byte) bool {
			record, _ = parse(bytes.Clone(line), true)
			return false
		})
	}
	return record
}
