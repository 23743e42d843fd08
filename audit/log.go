package audit

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
)

const (
	// maxRecordWait leaves a late timer room within the 50 ms that [Log.Record] promises.
	maxRecordWait = 40 * time.Millisecond
	// stalledAfter is how long an event may wait before [Stats] calls that an error.
	stalledAfter = 2 * time.Second
)

var errClosed = errors.New("the audit log is closed")

// Stats describes a [Log] at one moment.
type Stats struct {
	// Log is the identity that each record carries.
	Log string `json:"log"`
	// First and Last number the oldest and newest record, and Head is the hash of the newest.
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
	Head  string `json:"head"`
	// Bytes is the size that counts towards the limit of [Log.SetRetention].
	Bytes int64 `json:"bytes"`
	// Queued events wait to be written, or are being written.
	Queued int `json:"queued"`
	// Dropped counts the events lost since the log was opened, and Failures the writes that failed.
	// Stored records that are found missing count as lost, as do those that the last run could not report.
	Dropped  uint64 `json:"dropped"`
	Failures uint64 `json:"failures"`
	// Error says why the log cannot be written. It is empty while all is well.
	Error string `json:"error,omitempty"`
}

// Log is a [Sink] that stores events in a folder. It is safe for concurrent use.
type Log struct {
	Reader
	writer *writer
	close  func() error
}

// Open opens or begins the log in dir, which only one process may do at a time. A full disk or a
// damaged file is no error: the log counts what it loses, and goes on as soon as it can. The logger,
// which may be nil, hears of that. All records are kept, until [Log.SetRetention] says otherwise.
func Open(dir string, logger hclog.Logger) (*Log, error) {
	return open(dir, logger, machine{now: time.Now, freeSpace: freeSpace})
}

// machine is the clock and the measure of free space, which tests replace.
type machine struct {
	now       func() time.Time
	freeSpace func(dir string) (uint64, error)
}

func open(dir string, logger hclog.Logger, m machine) (*Log, error) {
	w, err := startWriter(dir, logger, m)
	if err != nil {
		return nil, fmt.Errorf("open the audit log: %w", err)
	}
	latest := func() *snapshot { return &w.published.Load().snapshot }
	return &Log{Reader{latest, w.catchUp}, w, sync.OnceValue(w.stop)}, nil
}

// Record returns once the operating system has e, so that e outlives the process. On a stalled disk
// it returns within 50 ms, and leaves e queued. An event that is lost is counted in a [Gap] record.
func (l *Log) Record(e Event) {
	done, open := l.writer.queue.put(e, l.writer.now())
	if !open {
		l.writer.logger.Warn("an event came after the audit log was closed", "type", e.Type)
	}
	// A review is followed by its call's own record, and a call waits only once.
	if done != nil && e.Type != GuardianReview {
		select {
		case <-done:
		case <-time.After(maxRecordWait):
		}
	}
}

// Flush waits until each event recorded so far is on disk, or counted in a [Gap] record that is.
// It fails while the log cannot be written.
func (l *Log) Flush(ctx context.Context) error {
	if err := l.catchUp(ctx); err != nil {
		return err
	}
	return l.writer.published.Load().failure()
}

// Follow is [Reader.List], oldest first, and then waits for further records. Unless q.Limit is
// reached, it ends with an error: that of ctx, or one that says that the log is closed.
func (l *Log) Follow(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		q, sent, wanted := q, 0, true
		send := func(record Record) bool {
			sent++
			wanted = yield(record, nil) && sent != q.Limit
			return wanted
		}
		err := l.catchUp(ctx)
		for err == nil {
			state := l.writer.published.Load()
			q.Newest, q.Before = false, state.head.seq+1
			if err = l.list(ctx, q, send); !wanted {
				return
			} else if err == nil {
				q.After, q.Tail = max(q.After, state.head.seq), 0
				err = l.writer.await(ctx, state.outdated)
			}
		}
		yield(Record{}, err)
	}
}

// Stats never waits for the disk.
func (l *Log) Stats() Stats {
	waiting, dropped := l.writer.queue.peek() // First, so that an event written meanwhile shows in one of the two.
	now := l.writer.published.Load()
	stats := now.stats()
	stats.Queued, stats.Dropped, stats.Failures = len(waiting), now.lost+dropped, now.failures
	if now.err != nil {
		stats.Error = now.err.Error()
	} else if len(waiting) > 0 && l.writer.now().Sub(waiting[0].at) > stalledAfter {
		stats.Error = "the disk that holds " + l.writer.folder.dir + " is not answering; events are waiting in memory"
	}
	return stats
}

// SetRetention bounds what is kept; zero sets no bound. Records go oldest first, and many at a time:
// up to a quarter of maxBytes, and up to an eighth of maxAge after they are due.
func (l *Log) SetRetention(maxAge time.Duration, maxBytes int64) {
	l.writer.retention.Store(&retention{maxAge, maxBytes})
	signal(l.writer.queue.filled)
}

// KeepUntilExported, while on, stops retention from removing any record after the one given to [Log.Exported].
func (l *Log) KeepUntilExported(on bool) { l.writer.awaitExport.Store(on) }

// Exported says that the records up to seq have been copied elsewhere. When a log is opened, none have.
func (l *Log) Exported(seq uint64) { l.writer.exported.Store(seq) }

// Close writes what is queued and releases the folder.
func (l *Log) Close() error { return l.close() }
