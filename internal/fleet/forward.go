package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

const (
	markHeader  = "Elfhost-Mark"
	markVersion = 1
	// recheck is how often an idle node makes sure that the broker still has its records.
	recheck = 5 * time.Minute
)

// mark is the header of an audit message, whose data is lines of records or a piece of one line.
type mark struct {
	Version int `json:"v"`
	// Seq, Hash and Time are those of the last record that is whole with this message.
	Seq  uint64    `json:"seq"`
	Hash string    `json:"hash,omitempty"`
	Time time.Time `json:"time,omitzero"`
	// Offset is where in its line a piece starts.
	Offset int `json:"offset,omitempty"`
	// Fork says that the node's log went back, so these records reuse the numbers of others.
	Fork bool `json:"fork,omitempty"`
}

func markOf(m message) (at mark, err error) {
	if json.Unmarshal([]byte(m.header.Get(markHeader)), &at) != nil || at.Version != markVersion {
		return mark{}, fmt.Errorf("message %d of the audit stream is damaged, or from a newer elfhost", m.seq)
	}
	return at, nil
}

// forwarder copies a log to a subject of its own. Each message is stored only if it follows the one
// before, and the broker's last message alone says where to resume. So nothing is lost or doubled,
// whatever became of an acknowledgement, and however long ago.
type forwarder struct {
	broker broker
	node   string
	log    *audit.Log

	// at is how far the broker's copy goes, as of its message number tip.
	at  mark
	tip uint64
	// checked is when the broker last confirmed that. It is zero while in doubt.
	checked time.Time
	// read is the last record dealt with, which is beyond at.Seq after damaged ones.
	read   uint64
	damage error
}

func (f *forwarder) subject() string { return auditSubject + f.node + "." + f.log.Stats().Log }

// catchUp forwards every record written so far.
func (f *forwarder) catchUp(ctx context.Context, progress func(through uint64)) error {
	stats := f.log.Stats()
	if stats.Last == 0 && stats.Queued == 0 {
		return nil
	}
	var err error
	if time.Since(f.checked) > recheck {
		err = f.resume(ctx)
	}
	if err == nil && (stats.Last > f.read || stats.Queued > 0) {
		err = f.sendNew(ctx, stats.Last, progress)
	}
	if err != nil {
		f.checked = time.Time{}
	}
	if progress(f.read); errors.Is(err, errConflict) {
		return nil // The next turn resumes from what the broker has.
	}
	return err
}

func (f *forwarder) resume(ctx context.Context) error {
	last, err := f.broker.last(ctx, auditStream, f.subject())
	if err != nil && !errors.Is(err, errAbsent) {
		return err
	}
	f.at, _ = markOf(last) // With no mark, all is sent, and readers skip what they have seen.
	f.tip, f.read, f.checked = last.seq, f.at.Seq, time.Now()
	if f.at.Fork = f.forked(ctx); f.at.Fork {
		// The log was restored from a backup, or lost its end in a power cut. What is new in it is later.
		before, _ := f.first(ctx, audit.Query{Until: f.at.Time.Add(1), Before: f.at.Seq, Newest: true})
		f.read = before.Seq
	}
	return ctx.Err()
}

// forked reports whether the broker's last record is not, or no longer, the log's record of that number.
func (f *forwarder) forked(ctx context.Context) bool {
	if f.at.Seq == 0 {
		return false
	}
	own, found := f.first(ctx, audit.Query{After: f.at.Seq - 1, Before: f.at.Seq + 1})
	return (found && own.Hash != f.at.Hash) || f.log.Stats().Last < f.at.Seq
}

func (f *forwarder) first(ctx context.Context, q audit.Query) (audit.Record, bool) {
	q.Limit, q.Brief = 1, true
	for record, err := range f.log.List(ctx, q) {
		return record, err == nil
	}
	return audit.Record{}, false
}

// sendNew sends the records after f.read, in as few messages as fit. The log goes at least to last.
func (f *forwarder) sendNew(ctx context.Context, last uint64, progress func(uint64)) error {
	var lines []byte
	var end audit.Record
	for record, err := range f.log.List(ctx, audit.Query{After: f.read, Brief: true}) {
		if _, broken := errors.AsType[*audit.BrokenError](err); broken {
			f.damage = err
			break
		} else if err != nil {
			return err
		}
		if len(lines)+len(record.Raw) >= f.broker.room() {
			if err := f.send(ctx, lines, &end); err != nil {
				return err
			}
			lines = nil
			progress(f.read)
		}
		lines, end = append(append(lines, record.Raw...), '\n'), record
	}
	if err := f.send(ctx, lines, &end); err != nil {
		return err
	}
	f.read = max(f.read, last)
	return nil
}

// send stores lines that close with the record end. Only a single line can be too long for a message.
func (f *forwarder) send(ctx context.Context, lines []byte, end *audit.Record) error {
	offset := 0
	for piece := range slices.Chunk(lines, f.broker.room()) {
		next := f.at
		next.Version, next.Offset = markVersion, offset
		if offset += len(piece); offset == len(lines) {
			next.Seq, next.Hash, next.Time = end.Seq, end.Hash, end.Time
		}
		header, err := stablejson.Marshal(next)
		if err != nil {
			return err
		}
		tip, err := f.broker.put(ctx, message{subject: f.subject(), header: nats.Header{markHeader: {string(header)}}, data: piece}, &f.tip)
		if err != nil {
			return err
		}
		if f.at, f.tip, f.checked = next, tip, time.Now(); offset == len(lines) {
			f.at.Fork, f.read = false, end.Seq
		}
	}
	return nil
}
