package audit

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

// database is a small Badger database that holds the newest records, by number. One large database
// would keep all its tables mapped in memory, and free the room of deleted records only when it
// chose to compact them.
type database struct {
	journal journal

	// mu keeps the database open while it is read.
	mu sync.RWMutex
	db *badger.DB
}

// createDatabase makes an empty database in a new folder.
func createDatabase(path string) (_ *database, err error) {
	defer catchFault(&err)()
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	syncFolder(filepath.Dir(path))
	// Keys are written once and in order, so they need no versions. The log's own lock stands in for Badger's.
	db, err := badger.OpenManaged(badger.DefaultOptions(path).
		WithLogger(nil).WithMetricsEnabled(false).WithBypassLockGuard(true).
		WithDetectConflicts(false).WithNumCompactors(0).WithCompression(options.None).WithBlockCacheSize(0).
		WithMemTableSize(journalBytes).WithValueThreshold(MaxRecordBytes + 1).WithValueLogFileSize(1 << 20))
	if err != nil {
		return nil, err
	}
	d := &database{db: db}
	if d.journal, err = openJournal(path); err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

// write stores lines, numbered from first. They then outlive the process, and after sync a power cut.
func (d *database) write(first uint64, lines [][]byte) error {
	txn := d.db.NewTransactionAt(1, true)
	defer txn.Discard()
	for i, line := range lines {
		if err := txn.Set(keyOf(first+uint64(i)), line); err != nil {
			return err
		}
	}
	return txn.CommitAt(1, nil)
}

func (d *database) each(from uint64, reverse bool, visit func(uint64, []byte) bool) (err error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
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

// discard empties the database and closes it; closing alone would write a table. A database whose
// journal was removed or moved stays open, since Badger would empty the moved file and delete
// whatever has its name now.
func (d *database) discard() {
	d.mu.Lock()
	defer d.mu.Unlock()
	var ignored error // The folder is removed in any case.
	defer catchFault(&ignored)()
	moved := d.journal.info != nil && d.journal.check() != nil
	if _ = d.journal.file.Close(); !moved && d.db.DropAll() == nil {
		_ = d.db.Close()
	}
}

func keyOf(seq uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 8), seq) }
