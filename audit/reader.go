package audit

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
)

// Reader lists and verifies the records of a [Log], or of a folder that [OpenCopy] has read.
type Reader struct {
	latest func() *snapshot
	// catchUp waits until latest holds every event recorded so far.
	catchUp func(context.Context) error
}

// OpenCopy opens the log in dir as it is now, whether that is closed, crashed or in use, without
// locking or changing it. The newest records are copied to memory, and the rest are read in place.
func OpenCopy(dir string) (*Reader, error) {
	s, err := readSnapshot(dir, nil)
	// A log that is in use can seem damaged for an instant.
	for retries := 4; retries > 0 && err == nil && (s.unreadable != nil || s.absent() > s.explained); retries-- {
		s, err = readSnapshot(dir, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("no audit log: %w", err)
	}
	if _, err := os.Stat(filepath.Join(dir, lockFile)); err != nil && s.head.seq == 0 {
		return nil, fmt.Errorf("no audit log in %s", dir)
	}
	return &Reader{func() *snapshot { return &s }, context.Context.Err}, nil
}

// List streams the records that q selects, including those of events recorded before the call.
// It passes over records that cannot be read, and then ends with a [BrokenError].
func (r Reader) List(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		wanted, err := true, r.catchUp(ctx)
		if err == nil {
			err = r.list(ctx, q, func(record Record) bool {
				wanted = yield(record, nil)
				return wanted
			})
		}
		if err != nil && wanted {
			yield(Record{}, err)
		}
	}
}

// list is [Reader.each] for a query that may have a Tail. It first finds the numbers that the tail
// spans, so that no records need be kept in memory.
func (r Reader) list(ctx context.Context, q Query, visit func(Record) bool) (err error) {
	if q.Tail > 0 {
		search := q
		search.Newest, search.Brief, search.Limit = true, true, q.Tail
		var newest uint64
		err = r.each(ctx, search, func(record Record) bool {
			newest, q.After = cmp.Or(newest, record.Seq), record.Seq-1
			return true
		})
		if q.Before = newest + 1; err != nil && !isBroken(err) {
			return err
		}
	}
	return cmp.Or(err, r.each(ctx, q, visit))
}

// each visits the records that q selects, until visit returns false, and returns the first error met.
func (r Reader) each(ctx context.Context, q Query, visit func(Record) bool) (firstErr error) {
	mayMatch, count := q.prefilter(), 0
	for found, err := range r.scan(ctx, q.span()) {
		if err != nil || !mayMatch(found.line) {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		record, err := parse(found.line, q.Brief && q.Text == "")
		if err != nil {
			firstErr = cmp.Or(firstErr, error(&BrokenError{found.seq, err.Error()}))
			continue
		}
		if !q.Matches(&record) {
			continue
		}
		if count++; !visit(record) || count == q.Limit {
			break
		}
	}
	return firstErr
}

// Verify checks every record, and returns a [BrokenError] for the first bad one. Unless head is
// empty, it is the Head of an earlier [Report], and its record must still be there.
func (r Reader) Verify(ctx context.Context, head string) (Report, error) {
	if err := r.catchUp(ctx); err != nil {
		return Report{}, err
	}
	v := Verifier{Head: head}
	for found, err := range r.scan(ctx, new(Query).span()) {
		if err != nil {
			return v.report, err
		}
		if !v.knowsNext {
			v.report.Last, v.knowsNext = found.seq-1, true // so that a damaged first record is named by its place
		}
		if err := v.Add(found.line); err != nil {
			return v.report, err
		}
	}
	return v.Finish()
}
