package audit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/ristretto/v2/z"
)

// Badger writes through mapped files, where a full disk is a signal and not an error. On one of
// Badger's own goroutines, that ends the process. So a database is given nothing to write there but
// its journal, whose room is claimed in advance: it is sealed before its memtable fills, and holds
// even the longest record inline.
const (
	memTableBytes = 4 << 20
	// maxSegmentBytes leaves room in the memtable for Badger's overhead on the shortest records.
	maxSegmentBytes = 3 << 20
	// batchBytes is within the 15% of a memtable that a transaction may hold.
	batchBytes = MaxRecordBytes

	journalSuffix  = ".mem"
	valueLogSuffix = ".vlog"
)

// lineSource is a database or a table.
type lineSource interface {
	// each visits the lines from number from, until visit returns false. A line is valid only during its visit.
	each(from uint64, reverse bool, visit func(seq uint64, line []byte) bool) error
}

// database holds the newest records, by number.
type database struct{ db *badger.DB }

func createDatabase(path string) (database, error) {
	if err := os.Mkdir(path, 0o700); err != nil {
		return database{}, err
	}
	syncFolder(filepath.Dir(path))
	return openDatabase(path)
}

// openDatabase also recovers one from a crash.
func openDatabase(path string) (d database, err error) {
	defer catchFault(&err)()
	// A kill between creating a file and sizing it leaves an empty one, which fails the next open.
	for _, file := range filesEnding(path, journalSuffix, valueLogSuffix) {
		if info, err := os.Stat(file); err == nil && info.Size() == 0 {
			_ = os.Remove(file)
		}
	}
	// Keys are written once and in order. The log's own lock stands in for Badger's.
	d.db, err = badger.Open(badger.DefaultOptions(path).
		WithLogger(nil).WithMetricsEnabled(false).WithBypassLockGuard(true).
		WithSyncWrites(true).WithDetectConflicts(false).WithNumCompactors(0).
		WithMemTableSize(memTableBytes).WithBlockCacheSize(1 << 20).
		WithValueThreshold(MaxRecordBytes + 1).WithValueLogFileSize(1 << 20))
	return d, err
}

// write stores lines, numbered from first, in one synced transaction.
func (d database) write(first uint64, lines [][]byte) error {
	return d.db.Update(func(txn *badger.Txn) error {
		for i, line := range lines {
			if err := txn.Set(keyOf(first+uint64(i)), line); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d database) each(from uint64, reverse bool, visit func(uint64, []byte) bool) (err error) {
	defer catchFault(&err)()
	return d.db.View(func(txn *badger.Txn) (err error) {
		it := txn.NewIterator(badger.IteratorOptions{Reverse: reverse})
		defer it.Close()
		more := true
		for it.Seek(keyOf(from)); err == nil && more && it.Valid(); it.Next() {
			err = it.Item().Value(func(line []byte) error {
				more = visit(binary.BigEndian.Uint64(it.Item().Key()), line)
				return nil
			})
		}
		return err
	})
}

// discard empties the database before closing it, which would otherwise write a table.
func (d database) discard() (err error) {
	defer catchFault(&err)()
	if err := d.db.DropAll(); err != nil {
		return err
	}
	return d.db.Close()
}

func keyOf(seq uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 8), seq) }

// catchFault, deferred as catchFault(&err)(), makes an error of Badger's panic over damaged data,
// or of a fault in a mapped file.
func catchFault(err *error) func() {
	previous := debug.SetPanicOnFault(true)
	return func() {
		debug.SetPanicOnFault(previous)
		switch cause := recover(); cause.(type) {
		case nil:
		case interface{ Addr() uintptr }:
			*err = errors.New("the disk is full or failing")
		default:
			*err = fmt.Errorf("the data is damaged (%.80v)", cause)
		}
	}
}

func filesEnding(dir string, suffixes ...string) (paths []string) {
	entries, _ := os.ReadDir(dir) // whatever uses the folder next reports the error
	for _, entry := range entries {
		for _, suffix := range suffixes {
			if strings.HasSuffix(entry.Name(), suffix) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

// syncFolder makes a new name in dir durable, on the systems that can.
func syncFolder(dir string) { _ = z.SyncDir(dir) }
