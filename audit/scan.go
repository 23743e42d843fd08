package audit

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"time"
)

// A scan reads in chunks, so that a slow reader holds neither much memory nor a database.
// They start small, for the many scans that want only a few records.
const (
	firstChunkBytes = 32 << 10
	maxChunkBytes   = 1 << 20
)

var errPrunedMeanwhile = errors.New("retention removed records before they were read; try again")

// span is the part of a log to scan.
type span struct {
	low, high uint64 // the numbers of the first and last record
	since     time.Time
	reverse   bool
}

// scan streams the lines in a span. After a [BrokenError] it goes on with the next that it can read.
func (r Reader) scan(ctx context.Context, part span) iter.Seq2[stored, error] {
	return func(yield func(stored, error) bool) {
		s := r.latest()
		c := cursor{latest: r.latest, span: part, chunkBytes: firstChunkBytes}
		c.high = min(c.high, s.head.seq)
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
		if s.unreadable != nil {
			yield(stored{}, &BrokenError{s.head.seq + 1, "it may be missing: " + s.unreadable.Error()})
		}
	}
}

// cursor is a scan under way. Its span is what remains.
type cursor struct {
	latest func() *snapshot
	span
	chunkBytes int
	begun      bool
	// lines are those of the segment read last, and path is its path.
	lines lineSource
	path  string
}

// position is the number of the record to read next.
func (c *cursor) position() uint64 {
	if c.reverse {
		return c.high
	}
	return c.low
}

// skip moves the cursor beyond the records from first to last.
func (c *cursor) skip(first, last uint64) {
	if c.reverse {
		c.high = first - 1
	} else {
		c.low = last + 1
	}
}

// next reads a chunk, which may be empty.
func (c *cursor) next() ([]stored, error) {
	log, before := c.latest(), *c
	s, found := log.find(c.position())
	beforeOldest := !found && s.first == 1 && s.last < log.head.seq
	switch {
	case beforeOldest && c.begun && !c.reverse:
		return nil, errPrunedMeanwhile
	case beforeOldest || s.newest.Before(c.since):
		c.skip(s.first, s.last)
		return nil, nil
	case !found:
		c.skip(s.first, s.last)
		return nil, &BrokenError{s.first, "it is missing"}
	}
	chunk, err := c.read(s)
	if now, _ := c.latest().find(before.position()); err != nil && now.path != s.path {
		*c = before // The segment was sealed or removed meanwhile, so look again.
		return nil, nil
	}
	return chunk, err
}

// read takes consecutive records from a segment.
func (c *cursor) read(s segment) (chunk []stored, err error) {
	if !s.isSealed() || s.path != c.path {
		lines, err := s.open()
		if err != nil {
			c.skip(s.first, s.last)
			return nil, &BrokenError{s.first, "cannot read " + s.path + ": " + err.Error()}
		}
		c.lines, c.path = lines, s.path
	}
	size, from := 0, c.position()
	resumeFirst, resumeLast := s.first, s.last // what to skip if the record at the cursor is not there
	err = c.lines.each(from, c.reverse, func(seq uint64, line []byte) bool {
		if seq != c.position() {
			resumeFirst, resumeLast = max(s.first, seq+1), min(s.last, seq-1)
			return false
		}
		chunk, size = append(chunk, stored{seq, bytes.Clone(line)}), size+len(line)
		c.skip(seq, seq)
		return size < c.chunkBytes && c.low <= c.high
	})
	c.begun, c.chunkBytes = true, min(2*c.chunkBytes, maxChunkBytes)
	if len(chunk) > 0 {
		return chunk, nil // if something is wrong beyond it, the next read says so
	}
	if err != nil {
		c.skip(from, from)
		return nil, &BrokenError{from, "it cannot be read: " + err.Error()}
	}
	c.skip(min(resumeFirst, from), max(resumeLast, from))
	return nil, &BrokenError{from, "it is missing or damaged"}
}
