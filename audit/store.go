package audit

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"
)

// The folders in a log's folder, beside the sealed segments.
const (
	activeFolder = "active"
	trashFolder  = "trash"
)

// store keeps records in segments, each a small Badger database that is written once and then
// sealed. One large database would keep all its tables mapped in memory, and give back the room of
// deleted records only when it chose to compact them.
//
// Only the writer changes a store, so it takes mu only to make a change.
type store struct {
	disk
	head link

	mu     sync.RWMutex
	sealed []segment      // oldest first
	active *activeSegment // nil until there is something to write
	// unsealed is why the active folder of an earlier run or a failed write has not been read yet.
	unsealed error
}

// activeSegment is the segment being written. Its size is that of its records, uncompressed.
type activeSegment struct {
	segment
	db     *badger.DB
	begun  time.Time
	failed bool
}

var errUnsealed = errors.New("the newest records have not been recovered")

func openStore(d disk) (*store, error) {
	sealed, err := findSegments(d.dir)
	return &store{disk: d, sealed: sealed, unsealed: errUnsealed}, err
}

// recover seals whatever an earlier run or a failed write left behind.
func (s *store) recover() error {
	if s.unsealed == nil && (s.active == nil || !s.active.failed) {
		return nil
	}
	return s.seal()
}

// seal ends the active segment, if there is one.
func (s *store) seal() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := filepath.Join(s.dir, activeFolder)
	if _, err := os.Stat(path); s.active != nil || !errors.Is(err, fs.ErrNotExist) {
		if err := s.makeRoomToSeal(path); err != nil {
			if s.active == nil {
				s.unsealed = err
			}
			return err
		}
		if s.active != nil {
			_ = s.active.db.Close() // sealFolder finds out what was stored
			s.active = nil
		}
		if s.unsealed = s.sealFolder(path); s.unsealed != nil {
			return s.unsealed
		}
	}
	s.unsealed = nil
	s.findHead()
	return nil
}

// sealFolder makes a sealed segment of the database at path, beside it.
func (s *store) sealFolder(path string) error {
	sealed, err := sealSegment(path)
	if err != nil {
		return fmt.Errorf("recover %s: %w; if it is damaged, move it away", path, err)
	}
	if sealed.last > 0 {
		s.sealed = append(s.sealed, sealed)
	}
	return nil
}

// findHead finds the end of the chain. If the newest record is damaged, the numbers go on all the
// same: verification shows the break.
func (s *store) findHead() {
	if len(s.sealed) > 0 && s.sealed[len(s.sealed)-1].last != s.head.seq {
		newest := s.sealed[len(s.sealed)-1]
		s.head = link{log: s.head.log, seq: newest.last}
		if record, err := newest.lastRecord(); err == nil {
			s.head.log, s.head.hash = record.Log, record.Hash
		}
	}
	if s.head.log == "" {
		var id [8]byte
		_, _ = rand.Read(id[:]) // it never fails
		s.head.log = hex.EncodeToString(id[:])
	}
}

// append stores as many of events as one synced transaction holds, and returns their number.
func (s *store) append(events []stamped) (int, error) {
	if err := s.prepare(events[0].at); err != nil {
		return 0, err
	}
	var lines [][]byte
	head, bytes := s.head, 0
	for len(lines) < len(events) && bytes < batchBytes {
		var line []byte
		line, head = head.next(events[len(lines)])
		lines, bytes = append(lines, line), bytes+len(line)
	}
	// The room is checked last, to leave others the least time to take it.
	if err := s.claimRoom(s.active.path); err != nil {
		return 0, err
	}
	if err := writeLines(s.active.db, s.head.seq+1, lines); err != nil {
		s.active.failed = true
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.head = head
	s.active.last, s.active.bytes = head.seq, s.active.bytes+int64(bytes)
	return len(lines), nil
}

// prepare begins an active segment if there is none.
func (s *store) prepare(now time.Time) error {
	if s.active != nil {
		return s.needRoom(writeRoom)
	}
	if err := s.makeReserve(); err != nil {
		return err
	}
	path := filepath.Join(s.dir, activeFolder)
	db, err := createDatabase(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.unsealed = errUnsealed
		return err
	}
	s.active = &activeSegment{segment: segment{path: path, first: s.head.seq + 1, last: s.head.seq}, db: db, begun: now}
	return nil
}

// removeOldest deletes sealed segments. Each is renamed first, so that a crash leaves none in part.
func (s *store) removeOldest(count int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	trash := filepath.Join(s.dir, trashFolder)
	for range count {
		if err := os.RemoveAll(trash); err != nil {
			return err
		}
		if err := os.Rename(s.sealed[0].path, trash); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.sealed = s.sealed[1:]
	}
	return os.RemoveAll(trash)
}

// bounds returns the numbers of the oldest and newest record, or zeros. A reader must hold mu.
func (s *store) bounds() (first, last uint64) {
	if s.active != nil && s.active.last >= s.active.first {
		first, last = s.active.first, s.active.last
	}
	if len(s.sealed) > 0 {
		first, last = s.sealed[0].first, max(last, s.sealed[len(s.sealed)-1].last)
	}
	return first, last
}

func (s *store) stats() Stats {
	stats := Stats{Log: s.head.log, Head: s.head.hash}
	stats.First, stats.Last = s.bounds()
	for _, sealed := range s.sealed {
		stats.Bytes += sealed.bytes
	}
	if s.active != nil {
		stats.Bytes += s.active.bytes
	}
	return stats
}

// close leaves the active database open if there is no room to seal it. Its records are synced,
// and the next run recovers them.
func (s *store) close() error {
	err := s.seal()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active, s.unsealed = nil, ErrClosed
	return err
}
