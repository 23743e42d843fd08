package audit

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/state"
)

const lockFile = "lock"

// ErrClosed is returned by a [Log] that has been closed.
var ErrClosed = errors.New("the audit log is closed")

// Options configures a [Log]. The zero value keeps everything and logs nothing.
type Options struct {
	// Logger hears of lost events and failed writes.
	Logger hclog.Logger
	// MaxAge and MaxBytes bound what is kept; zero sets no bound. Records go oldest first, and many
	// at a time: up to a quarter of MaxBytes, and up to an eighth of MaxAge after they are due.
	MaxAge   time.Duration
	MaxBytes int64
}

// Stats describes a [Log] at one moment.
type Stats struct {
	// Log is the identity that each record carries.
	Log string `json:"log"`
	// First and Last number the oldest and newest record, and Head is the hash of the newest.
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
	Head  string `json:"head"`
	// Bytes is the size that counts towards MaxBytes.
	Bytes int64 `json:"bytes"`
	// Queued events wait to be written, or are being written.
	Queued int `json:"queued"`
	// Dropped counts the events lost since the log was opened, and Failures the writes that failed.
	Dropped  uint64 `json:"dropped"`
	Failures uint64 `json:"failures"`
	// Error says why the log cannot be written. It is empty while all is well.
	Error string `json:"error,omitempty"`
}

// Log is a [Sink] that stores events in a folder. It is safe for concurrent use.
type Log struct {
	queue  *queue
	store  *store
	writer *writer
	close  func() error
}

// Open opens or begins the log in dir, which only one process may do at a time. A full disk is no
// error: the log counts what it loses, and writes again once there is room.
func Open(dir string, options Options) (*Log, error) {
	return open(dir, options, machine{now: time.Now, freeSpace: freeSpace})
}

// machine is what a log needs from its surroundings, apart from files.
type machine struct {
	now       func() time.Time
	freeSpace func(dir string) (uint64, error)
}

func open(dir string, options Options, m machine) (*Log, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("open the audit log: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the audit log: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("the audit log in %s is in use by another process; stop that one first", dir)
	}
	s, err := openStore(disk{dir, m.freeSpace, state.Remember(lock.Path())})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the audit log: %w", err), lock.Unlock())
	}
	l := &Log{queue: newQueue(), store: s}
	l.writer = startWriter(l.queue, s, options, m.now)
	l.close = sync.OnceValue(func() error { return errors.Join(l.writer.stop(), lock.Unlock()) })
	return l, nil
}

// Record queues e and returns. If the queue is full, e is counted in a [Gap] record instead.
func (l *Log) Record(e Event) {
	if !l.queue.put(stamped{e, l.writer.now()}) {
		l.writer.logger.Warn("an event came after the audit log was closed", "type", e.Type)
	}
}

// Flush waits until each event recorded so far is on disk, or counted in a [Gap] record that is.
// It fails while the log cannot be written.
func (l *Log) Flush(ctx context.Context) error {
	if err := l.writer.catchUp(ctx); err != nil {
		return err
	}
	return l.writer.state.Load().err
}

// List streams the records that q selects, including those of events recorded before the call.
// It passes over records that cannot be read, and then ends with a [BrokenError].
func (l *Log) List(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if err := l.writer.catchUp(ctx); err != nil {
			yield(Record{}, err)
			return
		}
		l.store.list(ctx, q)(yield)
	}
}

// Follow is [Log.List], oldest first, and then waits for further records. Unless q.Limit is
// reached, it ends with an error: that of ctx, or [ErrClosed].
func (l *Log) Follow(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if err := l.follow(ctx, q, func(r Record) bool { return yield(r, nil) }); err != nil {
			yield(Record{}, err)
		}
	}
}

func (l *Log) follow(ctx context.Context, q Query, yield func(Record) bool) error {
	if err := l.writer.catchUp(ctx); err != nil {
		return err
	}
	for sent := 0; ; {
		state := l.writer.state.Load()
		q.Newest, q.Before = false, state.stats.Last+1
		for record, err := range l.store.list(ctx, q) {
			if sent++; err != nil || !yield(record) || sent == q.Limit {
				return err
			}
		}
		q.After, q.Tail = max(q.After, state.stats.Last), 0
		select {
		case <-state.outdated:
		case <-l.writer.done:
			return ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Verify checks every record, and returns a [BrokenError] for the first bad one. Unless head is
// empty, it is the Head of an earlier [Report], and its record must still be there.
func (l *Log) Verify(ctx context.Context, head string) (Report, error) {
	if err := l.writer.catchUp(ctx); err != nil {
		return Report{}, err
	}
	return l.store.verify(ctx, head)
}

// Stats never waits for the disk.
func (l *Log) Stats() Stats {
	waiting, dropped := l.queue.counts() // First, so that an event written meanwhile shows in one of the two.
	stats := l.writer.state.Load().stats
	stats.Queued, stats.Dropped = waiting, stats.Dropped+dropped
	return stats
}

// SetRetention replaces the MaxAge and MaxBytes of [Options].
func (l *Log) SetRetention(maxAge time.Duration, maxBytes int64) {
	l.writer.retention.Store(&retention{maxAge, maxBytes})
	signal(l.queue.filled)
}

// Close writes what is queued and releases the folder.
func (l *Log) Close() error { return l.close() }
