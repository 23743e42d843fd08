package audit

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"sync"
	"time"
)

// activeFolder holds the database of the active segment.
const activeFolder = "active"

// store writes records to a small Badger database, and from time to time seals them in a table
// file and begins another. One large database would keep all its tables mapped in memory, and give
// back the room of deleted records only when it chose to compact them.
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
	database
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
	if err := s.owned(); err != nil {
		return err
	}
	if s.unsealed == nil && (s.active == nil || !s.active.failed) {
		return nil
	}
	return s.seal()
}

// seal ends the active segment, if there is one.
func (s *store) seal() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active == nil {
		if s.unsealed = s.reopen(); s.unsealed != nil {
			return s.unsealed
		}
	}
	if s.active != nil {
		if err := s.sealActive(); err != nil {
			return err
		}
	}
	s.findHead()
	return nil
}

// reopen makes the active folder that was left behind, if any, the active segment.
func (s *store) reopen() error {
	path := s.activePath()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// Here alone Badger writes a table itself, from the journal.
	if s.needRoom(reserveBytes) != nil {
		s.releaseReserve()
	}
	if err := s.needRoom(reserveBytes); err != nil {
		return err
	}
	db, err := openDatabase(path)
	if err != nil {
		return fmt.Errorf("recover %s: %w; if it is damaged, move it away", path, err)
	}
	// A crash just after sealing leaves records that are sealed already.
	_, sealed := s.bounds()
	s.active = &activeSegment{segment: segment{first: sealed + 1, last: sealed}, database: db, failed: true}
	return db.each(math.MaxUint64, true, func(seq uint64, _ []byte) bool {
		s.active.last = max(seq, sealed)
		return false
	})
}

func (s *store) sealActive() error {
	sealed, err := writeSegment(s.dir, s.active, s.active.first)
	if err != nil {
		s.releaseReserve()
		if sealed, err = writeSegment(s.dir, s.active, s.active.first); err != nil {
			return err
		}
	}
	if sealed.last > 0 {
		s.sealed = append(s.sealed, sealed)
	}
	_ = s.active.discard() // its folder goes regardless
	s.active, s.unsealed = nil, os.RemoveAll(s.activePath())
	return s.unsealed
}

// findHead finds the end of the chain. If the newest record is damaged, the numbers go on all the
// same: verification shows the break.
func (s *store) findHead() {
	if len(s.sealed) > 0 && s.sealed[len(s.sealed)-1].last != s.head.seq {
		newest := s.sealed[len(s.sealed)-1]
		record := newest.lastRecord()
		s.head = link{cmp.Or(record.Log, s.head.log), newest.last, record.Hash}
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
	head, bytes := s.head, int64(0)
	for _, e := range events {
		line, next := head.next(e)
		if bytes+int64(len(line)) > batchBytes {
			break
		}
		lines, head, bytes = append(lines, line), next, bytes+int64(len(line))
	}
	if err := s.claimJournal(s.active.bytes + bytes); err != nil {
		return 0, err
	}
	if err := s.active.write(s.head.seq+1, lines); err != nil {
		s.active.failed = true
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.head = head
	s.active.last, s.active.bytes = head.seq, s.active.bytes+bytes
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
	db, err := createDatabase(s.activePath())
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.unsealed = errUnsealed
		return err
	}
	s.active = &activeSegment{segment: segment{first: s.head.seq + 1, last: s.head.seq}, database: db, begun: now}
	return nil
}

func (s *store) removeOldest(count int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for range count {
		if err := os.RemoveAll(s.sealed[0].path); err != nil {
			return err
		}
		s.sealed = s.sealed[1:]
	}
	return nil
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
	err := s.owned()
	if err == nil {
		err = s.seal()
	}
	if err == nil {
		s.releaseReserve()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active, s.unsealed = nil, ErrClosed
	return err
}
