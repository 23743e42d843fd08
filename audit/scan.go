package audit

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"math"
	"sort"
	"time"
)

// A scan reads in chunks, so that a slow reader holds neither much memory nor the store's lock.
// They start small, for the many scans that want only a few records.
const (
	firstChunkBytes = 32 << 10
	maxChunkBytes   = 1 << 20
)

var errOvertaken = errors.New("retention removed records before they were read; try again")

// span is the part of a log to scan.
type span struct {
	low, high uint64 // the numbers of the first and last record
	since     time.Time
	reverse   bool
}

func wholeLog() span { return span{high: math.MaxUint64} }

// stored is a line and the number that it is stored under.
type stored struct {
	seq  uint64
	line []byte
}

// scan streams the lines in a span. After a [BrokenError] it goes on with the next that it can read.
func (s *store) scan(ctx context.Context, part span) iter.Seq2[stored, error] {
	return func(yield func(stored, error) bool) {
		s.mu.RLock()
		_, last := s.bounds()
		unsealed := s.unsealed
		s.mu.RUnlock()
		if unsealed != nil {
			yield(stored{}, unsealed)
			return
		}
		c := cursor{store: s, span: part, chunkBytes: firstChunkBytes}
		c.low, c.high = max(c.low, 1), min(c.high, last)
		for c.low <= c.high {
			if err := ctx.Err(); err != nil {
				yield(stored{}, err)
				return
			}
			chunk, err := c.next()
			for _, line := range chunk {
				if !yield(line, nil) {
					return
				}
			}
			if err != nil && (!yield(stored{}, err) || !isBroken(err)) {
				return
			}
		}
	}
}

// cursor is a scan under way. Its span is what remains.
type cursor struct {
	store *store
	span
	chunkBytes int
	begun      bool
	path       string // of the sealed segment in table
	table      sealedTable
}

// position is the number of the record to read next.
func (c *cursor) position() uint64 {
	if c.reverse {
		return c.high
	}
	return c.low
}

// pass moves the cursor beyond the records from first to last.
func (c *cursor) pass(first, last uint64) {
	if c.reverse {
		c.high = first - 1
	} else {
		c.low = last + 1
	}
}

// next reads a chunk, which may be empty. It always advances, unless its error is final.
func (c *cursor) next() ([]stored, error) {
	s, at := c.store, c.position()
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.active != nil && at >= s.active.first {
		return c.read(s.active, s.active.segment)
	}
	first, _ := s.bounds()
	i := sort.Search(len(s.sealed), func(i int) bool { return s.sealed[i].last >= at })
	switch {
	case i == len(s.sealed) && s.unsealed != nil:
		return nil, s.unsealed
	case at < first && c.begun && !c.reverse:
		return nil, errOvertaken
	case at < first:
		c.pass(1, first-1)
	case i == len(s.sealed) || at < s.sealed[i].first:
		return nil, c.passHole(i)
	case s.sealed[i].newest.Before(c.since):
		c.pass(s.sealed[i].first, s.sealed[i].last)
	default:
		return c.readSealed(s.sealed[i])
	}
	return nil, nil
}

// passHole moves over the records that are missing before the sealed segment with index i.
func (c *cursor) passHole(i int) error {
	s, at := c.store, c.position()
	first, last := at, at
	if i > 0 {
		first = s.sealed[i-1].last + 1
	}
	if i < len(s.sealed) {
		last = s.sealed[i].first - 1
	}
	c.pass(first, last)
	return &BrokenError{first, "it is missing"}
}

func (c *cursor) readSealed(s segment) ([]stored, error) {
	if c.path != s.path {
		table, err := s.open()
		if err != nil {
			c.pass(s.first, s.last)
			return nil, &BrokenError{s.first, "cannot read " + s.path + ": " + err.Error()}
		}
		c.path, c.table = s.path, table
	}
	return c.read(c.table, s)
}

// read takes consecutive records from the lines of segment s.
func (c *cursor) read(lines lineSource, s segment) (chunk []stored, err error) {
	size, from := 0, c.position()
	resumeFirst, resumeLast := s.first, s.last // what to pass if the record at the cursor is not there
	err = lines.each(from, c.reverse, func(seq uint64, line []byte) bool {
		if seq != c.position() {
			resumeFirst, resumeLast = max(s.first, seq+1), min(s.last, seq-1)
			return false
		}
		chunk, size = append(chunk, stored{seq, bytes.Clone(line)}), size+len(line)
		c.pass(seq, seq)
		return size < c.chunkBytes && c.low <= c.high
	})
	c.begun, c.chunkBytes = true, min(2*c.chunkBytes, maxChunkBytes)
	if len(chunk) > 0 {
		return chunk, nil // if something is wrong beyond it, the next read says so
	}
	if err != nil {
		c.pass(from, from)
		return nil, &BrokenError{from, "it cannot be read: " + err.Error()}
	}
	c.pass(min(resumeFirst, from), max(resumeLast, from))
	return nil, &BrokenError{from, "it is missing or damaged"}
}
