package audit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/ristretto/v2/z"
)

const (
	memTableBytes = 1 << 20
	// batchBytes, with one more record and Badger's overhead, fits a transaction: 15% of a memtable.
	batchBytes = 112 << 10
	blockBytes = 16 << 10

	journalSuffix  = ".mem"
	valueLogSuffix = ".vlog"
)

// databaseOptions suit a small database whose keys are written once, in order: it needs no
// compaction, conflict detection or filters. The log's own lock stands in for Badger's.
func databaseOptions(path string) badger.Options {
	return badger.DefaultOptions(path).
		WithLogger(nil).WithMetricsEnabled(false).WithBypassLockGuard(true).
		WithSyncWrites(true).WithDetectConflicts(false).
		WithMemTableSize(memTableBytes).WithNumMemtables(1).
		WithValueThreshold(blockBytes).WithValueLogFileSize(1 << 20).
		WithNumCompactors(0).WithNumLevelZeroTablesStall(math.MaxInt32).
		WithBaseTableSize(memTableBytes / 4).WithBlockSize(blockBytes).WithBlockCacheSize(1 << 20).WithBloomFalsePositive(0).
		WithChecksumVerificationMode(options.OnBlockRead).WithVerifyValueChecksum(true)
}

func createDatabase(path string) (*badger.DB, error) {
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	_ = z.SyncDir(filepath.Dir(path)) // not every system can
	return openDatabase(path, false)
}

func openDatabase(path string, readOnly bool) (db *badger.DB, err error) {
	defer catchFault(&err)()
	opts := databaseOptions(path).WithReadOnly(readOnly)
	if err := checkTables(opts); err != nil {
		return nil, err
	}
	return badger.Open(opts)
}

func viewDatabase(path string, view func(*badger.DB) error) error {
	db, err := openDatabase(path, true)
	if err != nil {
		return err
	}
	return errors.Join(view(db), db.Close())
}

// settleDatabase replays the journal that a crash left, after which the database opens read-only.
func settleDatabase(path string) error {
	// A kill between creating a file and sizing it leaves an empty one, which fails the next open.
	for _, file := range filesEnding(path, journalSuffix, valueLogSuffix) {
		if info, err := os.Stat(file); err == nil && info.Size() == 0 {
			_ = os.Remove(file)
		}
	}
	db, err := openDatabase(path, false)
	if err != nil {
		return err
	}
	// DISCARD is a megabyte of statistics for compaction.
	return errors.Join(db.Close(), os.Remove(filepath.Join(path, "DISCARD")))
}

func filesEnding(dir string, suffixes ...string) (paths []string) {
	entries, _ := os.ReadDir(dir) // Badger reports a folder that cannot be read
	for _, entry := range entries {
		for _, suffix := range suffixes {
			if strings.HasSuffix(entry.Name(), suffix) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

// checkTables opens each table once. Badger panics over a damaged one, and would otherwise do so
// on a goroutine of its own, where nothing can recover.
func checkTables(opts badger.Options) error {
	file, err := os.Open(filepath.Join(opts.Dir, badger.ManifestFilename))
	if errors.Is(err, fs.ErrNotExist) && !opts.ReadOnly {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	manifest, _, err := badger.ReplayManifestFile(file, opts.ExternalMagicVersion, opts)
	for id := range manifest.Tables {
		err = errors.Join(err, checkTable(table.NewFilename(id, opts.Dir), opts))
	}
	return err
}

func checkTable(path string, opts badger.Options) (err error) {
	defer catchFault(&err)()
	file, err := z.OpenMmapFile(path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close(-1) }()
	_, err = table.OpenTable(file, table.Options{
		ReadOnly: true, BlockSize: opts.BlockSize, Compression: opts.Compression, ChkMode: opts.ChecksumVerificationMode,
	})
	return err
}

// catchFault, deferred as catchFault(&err)(), turns a panic or a fault in a mapped file into an error.
func catchFault(err *error) func() {
	previous := debug.SetPanicOnFault(true)
	return func() {
		debug.SetPanicOnFault(previous)
		if recover() != nil {
			*err = errors.New("the database is damaged")
		}
	}
}

func keyOf(seq uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 8), seq) }

// writeLines stores lines, numbered from first, in one synced transaction.
func writeLines(db *badger.DB, first uint64, lines [][]byte) error {
	return db.Update(func(txn *badger.Txn) error {
		for i, line := range lines {
			if err := txn.Set(keyOf(first+uint64(i)), line); err != nil {
				return err
			}
		}
		return nil
	})
}

// eachLine visits the lines from number from, until visit returns false. A line is valid only during its visit.
func eachLine(db *badger.DB, from uint64, reverse bool, visit func(seq uint64, line []byte) bool) (err error) {
	defer catchFault(&err)()
	return db.View(func(txn *badger.Txn) error {
		it := txn.NewIterator(badger.IteratorOptions{Reverse: reverse})
		defer it.Close()
		more := true
		for it.Seek(keyOf(from)); more && it.Valid(); it.Next() {
			key := it.Item().Key()
			if len(key) != 8 {
				return fmt.Errorf("the database holds a foreign key, %q", key)
			}
			if err := it.Item().Value(func(line []byte) error {
				more = visit(binary.BigEndian.Uint64(key), line)
				return nil
			}); err != nil {
				return err
			}
		}
		return nil
	})
}
