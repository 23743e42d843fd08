// Package export reads the audit log for whatever keeps a copy of it elsewhere.
package export

import (
	"context"
	"errors"
	"time"

	"github.com/elfhost/elfhost/audit"
)

// Mark names the last record of a copy.
type Mark struct {
	Seq  uint64    `json:"seq"`
	Hash string    `json:"hash,omitempty"`
	Time time.Time `json:"time,omitzero"`
}

// MarkOf returns the mark of a copy that ends with r.
func MarkOf(r *audit.Record) Mark { return Mark{r.Seq, r.Hash, r.Time} }

// Cursor is how far a log has been copied.
type Cursor struct {
	Log *audit.Log
	// Read is the last record dealt with, which is beyond the copy's end after damaged ones.
	Read uint64
	// Damage is why records were last passed over.
	Damage error
}

// Resume moves the cursor to the end of a copy. It reports whether the log has gone back since, as
// when it was restored from a backup, so that its new records reuse the numbers of copied ones.
func (c *Cursor) Resume(ctx context.Context, at Mark) (forked bool) {
	if c.Read = at.Seq; at.Seq == 0 {
		return false
	}
	own, found := c.first(ctx, audit.Query{After: at.Seq - 1, Before: at.Seq + 1})
	if forked = (found && own.Hash != at.Hash) || c.Log.Stats().Last < at.Seq; forked {
		// What is new in the log is later than the mark.
		before, _ := c.first(ctx, audit.Query{Until: at.Time.Add(1), Before: at.Seq, Newest: true})
		c.Read = before.Seq
	}
	return forked
}

func (c *Cursor) first(ctx context.Context, q audit.Query) (audit.Record, bool) {
	q.Limit, q.Brief = 1, true
	for record, err := range c.Log.List(ctx, q) {
		return record, err == nil
	}
	return audit.Record{}, false
}

// Advance gives send the records after the cursor, and moves past each batch that it takes. A batch's
// lines fill at most room bytes, unless it has only one. The records' Effects are only in Raw.
func (c *Cursor) Advance(ctx context.Context, room int, send func([]audit.Record) error) error {
	stats := c.Log.Stats()
	if stats.Last <= c.Read && stats.Queued == 0 {
		return nil
	}
	var batch []audit.Record
	size := 0
	flush := func() (err error) {
		if len(batch) == 0 {
			return nil
		}
		if err = send(batch); err == nil {
			c.Read, batch, size = batch[len(batch)-1].Seq, nil, 0
		}
		return err
	}
	for record, err := range c.Log.List(ctx, audit.Query{After: c.Read, Brief: true}) {
		if _, broken := errors.AsType[*audit.BrokenError](err); broken {
			c.Damage = err
			break
		} else if err == nil && size+len(record.Raw) >= room {
			err = flush()
		}
		if err != nil {
			return err
		}
		batch, size = append(batch, record), size+len(record.Raw)+1
	}
	if err := flush(); err != nil {
		return err
	}
	c.Read = max(c.Read, stats.Last)
	return nil
}
