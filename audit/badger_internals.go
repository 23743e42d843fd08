package audit

// This file holds all that relies on more of Badger than its documented API. Each part gives its
// reason, and has a test in badger_internals_test.go that fails if an upgrade breaks it.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/redact"
)

// Tables. A sealed segment is one Badger table, built and read outside any database. That lets the
// log write it with ordinary writes, keep it unmapped, and free its room by removing one file.

const tableSuffix = ".sst"

func tableOptions() *table.Options {
	return &table.Options{TableSize: 256 << 10, BlockSize: 16 << 10, Compression: options.Snappy, ChkMode: options.OnBlockRead}
}

// buildTable returns the contents of a table that holds the lines from number first on.
func buildTable(lines lineSource, first uint64) ([]byte, error) {
	builder := table.NewTableBuilder(*tableOptions())
	defer builder.Close()
	err := lines.each(first, false, func(seq uint64, line []byte) bool {
		builder.Add(y.KeyWithTs(keyOf(seq), 0), y.ValueStruct{Value: line}, 0)
		return true
	})
	return builder.Finish(), err
}

// tableLines is a table in memory.
type tableLines struct{ table *table.Table }

func readTable(path string) (t tableLines, err error) {
	defer catchFault(&err)()
	data, err := os.ReadFile(path)
	if err == nil {
		t.table, err = table.OpenInMemoryTable(data, 0, tableOptions())
	}
	return t, err
}

// each ends early, with no error, at a block whose checksum is wrong.
func (t tableLines) each(from uint64, reverse bool, visit func(uint64, []byte) bool) (err error) {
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

// The journal. Badger writes through mapped files, on goroutines of its own. There a full disk or a
// shortened file is a signal that ends the process, and a stalled disk stops the whole process at
// its next garbage collection. So a database may write only to its first journal: the log allocates
// that in advance, probes it before each write, and changes databases before it is full.

const (
	journalSuffix = ".mem"
	// journalBytes is the size at which Badger would write a table and begin another journal.
	journalBytes = 4 << 20
	// recordOverhead is the most that Badger adds to a record, in its journal or in memory.
	recordOverhead = 128
	// batchBytes is within the 15% of journalBytes that a transaction may hold.
	batchBytes = MaxRecordBytes + recordOverhead
)

var errJournalChanged = errors.New("the journal of the newest records was removed or resized")

// journal is a database's write-ahead log, as it was when the database was made.
type journal struct {
	file *os.File
	info os.FileInfo
}

func openJournal(folder string) (j journal, err error) {
	if j.file, err = os.OpenFile(filepath.Join(folder, "00001"+journalSuffix), os.O_WRONLY, 0); err != nil {
		return j, err
	}
	if j.info, err = j.file.Stat(); err != nil {
		return j, err
	}
	return j, cmp.Or(j.check(), allocate(j.file, journalBytes))
}

func (j journal) check() error {
	if now, err := os.Stat(j.file.Name()); err != nil || !os.SameFile(j.info, now) || now.Size() != j.info.Size() {
		return errJournalChanged
	}
	return nil
}

// probe writes a zero where the journal is still empty, beyond the bytes used. A disk that fails or
// stalls then does so in this system call, which harms no other goroutine.
func (j journal) probe(used int64) error {
	if err := j.check(); err != nil {
		return err
	}
	_, err := j.file.WriteAt([]byte{0}, used+recordOverhead)
	return err
}

// sync puts what was written on the disk. Badger's own Sync holds up writes until the disk answers,
// so it is used only where syncing a file is not known to include its mapped pages.
func (d *database) sync() error {
	if runtime.GOOS != "linux" {
		return d.db.Sync()
	}
	return d.journal.file.Sync()
}

// Recovery. Badger's own refuses a database for a damaged MANIFEST, silently drops all that follows
// a damaged byte of the journal, and needs room on the disk. Records carry their own hashes, so the
// log instead reads them straight from the files, and changes nothing.

// recoverLines adds to found each intact record in a database's folder, if that exists.
func recoverLines(folder string, found map[uint64][]byte) error {
	keep := func(seq uint64, line []byte) bool {
		if r, err := parse(line, true); err == nil && r.Seq == seq && hashMatches(line) {
			found[seq] = bytes.Clone(line)
		}
		return true
	}
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case strings.HasSuffix(path, journalSuffix):
			data, readErr := os.ReadFile(path)
			scanJournal(data, keep)
			err = errors.Join(err, readErr)
		case strings.HasSuffix(path, tableSuffix): // Badger's recovery moves a journal's records here.
			// A table that does not open was being written, and its journal is still there.
			if t, tableErr := readTable(path); tableErr == nil {
				err = errors.Join(err, t.each(0, false, keep))
			}
		}
	}
	return err
}

// scanJournal visits what look like records. A journal holds each as it is, after its key and an
// 8-byte version. A key begins with a zero byte, which JSON never holds, so a call's arguments
// cannot pass for a record.
func scanJournal(data []byte, visit func(seq uint64, line []byte) bool) {
	const keyAndVersion = 16
	for at := keyAndVersion; at < len(data); at++ {
		skip := bytes.Index(data[at:], []byte(`{"v":`))
		if skip < 0 {
			return
		}
		if at += skip; data[at-keyAndVersion] != 0 {
			continue
		}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(data[at:]), redact.Lenient())
		if line, err := decoder.ReadValue(); err == nil {
			visit(binary.BigEndian.Uint64(data[at-keyAndVersion:]), line)
		}
	}
}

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
