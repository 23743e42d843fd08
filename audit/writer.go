package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
)

const (
	// batchInterval is the pause after a write, in which events gather to share the next sync.
	batchInterval = 50 * time.Millisecond
	// idleInterval is how often an idle writer retries after a failure and applies retention.
	idleInterval = time.Second
	// runningFile exists from Open until a Close that lost nothing. Being empty, it fits on a full disk.
	runningFile = "running"
)

// writer is the one goroutine that changes the store.
type writer struct {
	queue     *queue
	store     *store
	logger    hclog.Logger
	now       func() time.Time
	retention atomic.Pointer[retention]
	state     atomic.Pointer[writerState]

	requests   chan chan struct{}
	quit, done chan struct{}

	unreported        loss // not yet in a gap record
	dropped, failures uint64
	prunedThrough     uint64
}

// writerState is what others may know of the writer.
type writerState struct {
	stats    Stats
	err      error
	outdated chan struct{} // closed when there is a newer state
}

func startWriter(q *queue, s *store, options Options, now func() time.Time) *writer {
	w := &writer{
		queue: q, store: s, logger: options.Logger, now: now,
		requests: make(chan chan struct{}), quit: make(chan struct{}), done: make(chan struct{}),
	}
	if w.logger == nil {
		w.logger = hclog.NewNullLogger()
	}
	w.retention.Store(&retention{options.MaxAge, options.MaxBytes})
	w.state.Store(&writerState{outdated: make(chan struct{})})
	if _, err := os.Stat(w.runningPath()); err == nil {
		w.unreported.cause = "the last run ended before all its events were known to be written"
	}
	_ = os.WriteFile(w.runningPath(), nil, 0o600) // if this fails, so will the first write, which is reported
	w.step()
	go w.run()
	return w
}

func (w *writer) runningPath() string { return filepath.Join(w.store.dir, runningFile) }

func (w *writer) run() {
	defer close(w.done)
	timer := time.NewTimer(idleInterval)
	defer timer.Stop()
	for filled := w.queue.filled; ; {
		var waiter chan struct{}
		select {
		case <-filled:
		case <-w.queue.crowded:
		case <-timer.C:
		case waiter = <-w.requests:
		case <-w.quit:
			return
		}
		if busy := w.step(); busy {
			filled = nil
			timer.Reset(batchInterval)
		} else {
			filled = w.queue.filled
			timer.Reset(idleInterval)
		}
		if waiter != nil {
			close(waiter)
		}
	}
}

// catchUp waits until the writer has dealt with every event queued so far.
func (w *writer) catchUp(ctx context.Context) error {
	waiter := make(chan struct{})
	select {
	case w.requests <- waiter:
	case <-w.done:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-waiter:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) stop() error {
	w.queue.close()
	close(w.quit)
	<-w.done
	w.step()
	err := errors.Join(w.state.Load().err, w.store.close())
	if w.unreported.cause == "" && w.store.owned() == nil {
		err = errors.Join(err, os.Remove(w.runningPath()))
	}
	return err
}

// step writes what is queued and applies retention. It reports whether there were any events.
func (w *writer) step() bool {
	events, dropped := w.queue.take()
	err := w.write(events)
	if dropped.count > 0 {
		w.logger.Warn("audit events were dropped", "count", dropped.count, "cause", dropped.cause)
		w.lose(dropped)
	}
	if err == nil {
		err = w.write(nil)
	}
	if err == nil {
		err = w.prune()
	}
	w.publish(err)
	w.queue.settle()
	return len(events) > 0
}

// write stores a gap record, if one is due, and then events. What it cannot store is lost.
func (w *writer) write(events []stamped) error {
	err := w.store.recover()
	if err == nil && w.unreported.cause != "" {
		if _, err = w.append([]stamped{{w.unreported.event(), w.now()}}); err == nil {
			w.unreported = loss{}
		}
	}
	for err == nil && len(events) > 0 {
		var stored int
		stored, err = w.append(events)
		events = events[stored:]
	}
	if len(events) > 0 {
		w.lose(loss{uint64(len(events)), events[len(events)-1].at, err.Error()})
	}
	return err
}

// append stores one batch from the front of events, and returns its length.
func (w *writer) append(events []stamped) (int, error) {
	if w.retention.Load().isDue(w.store.active, w.now()) {
		if err := w.store.seal(); err != nil {
			return 0, err
		}
	}
	return w.store.append(events)
}

func (w *writer) lose(l loss) {
	w.unreported.add(l)
	w.dropped += l.count
}

func (w *writer) publish(err error) {
	old := w.state.Load()
	stats := w.store.stats()
	if err != nil {
		w.failures++
		stats.Error, err = err.Error(), fmt.Errorf("write the audit log: %w", err)
	}
	stats.Dropped, stats.Failures = w.dropped, w.failures
	if stats == old.stats {
		return
	}
	if err != nil && stats.Error != old.stats.Error {
		w.logger.Error("cannot write the audit log; events are being lost", "error", stats.Error)
	} else if err == nil && old.err != nil {
		w.logger.Info("the audit log is being written again", "dropped", w.dropped)
	}
	w.state.Store(&writerState{stats, err, make(chan struct{})})
	close(old.outdated)
}

func (l loss) event() Event {
	if l.count == 0 {
		return Event{Type: Gap, Severity: Warn, Message: "events may be missing: " + l.cause}
	}
	return Event{
		Type: Gap, Severity: Critical,
		Message: fmt.Sprintf("events are missing (%d counted): %s", l.count, l.cause),
		Details: map[string]string{
			"dropped": strconv.FormatUint(l.count, 10),
			"until":   l.until.UTC().Format(timeLayout),
		},
	}
}
