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
	"github.com/elfhost/elfhost/internal/export"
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
	// Mark is of the last record that is whole with this message.
	export.Mark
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
	cursor export.Cursor

	// at is how far the broker's copy goes, as of its message number tip.
	at  mark
	tip uint64
	// checked is when the broker last confirmed that. It is zero while in doubt.
	checked time.Time
}

func (f *forwarder) subject() string { return auditSubject + f.node + "." + f.cursor.Log.Stats().Log }

// catchUp forwards every record written so far.
func (f *forwarder) catchUp(ctx context.Context, progress func(through uint64)) error {
	if stats := f.cursor.Log.Stats(); stats.Last == 0 && stats.Queued == 0 {
		return nil
	}
	var err error
	if time.Since(f.checked) > recheck {
		err = f.resume(ctx)
	}
	if err == nil {
		err = f.cursor.Advance(ctx, f.broker.room(), func(batch []audit.Record) error {
			progress(f.cursor.Read)
			return f.send(ctx, batch)
		})
	}
	if err != nil {
		f.checked = time.Time{}
	}
	if progress(f.cursor.Read); errors.Is(err, errConflict) {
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
	f.tip, f.checked = last.seq, time.Now()
	f.at.Fork = f.cursor.Resume(ctx, f.at.Mark)
	return ctx.Err()
}

// send stores a batch in one message, or a single record that is too long for one in several.
func (f *forwarder) send(ctx context.Context, batch []audit.Record) error {
	var lines []byte
	for i := range batch {
		lines = append(append(lines, batch[i].Raw...), '\n')
	}
	offset := 0
	for piece := range slices.Chunk(lines, f.broker.room()) {
		next := f.at
		next.Version, next.Offset = markVersion, offset
		if offset += len(piece); offset == len(lines) {
			next.Mark = export.MarkOf(&batch[len(batch)-1])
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
			f.at.Fork = false
		}
	}
	return nil
}
