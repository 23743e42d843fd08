package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

const (
	// syncInterval is the pause after a write, in which further records gather to share its sync.
	syncInterval = 50 * time.Millisecond
	// idleInterval is how often an idle writer checks its folder, retries and applies retention.
	idleInterval = time.Second
)

var errNoRoom = errors.New("no database has room for the record")

// writer is the one goroutine that changes a log. It hands each event to the operating system at
// once, and leaves all that waits for the disk to [writer.inBackground].
type writer struct {
	queue      queue
	logger     hclog.Logger
	now        func() time.Time
	retention  atomic.Pointer[retention]
	published  atomic.Pointer[published]
	requests   chan chan struct{}
	quit, done chan struct{}

	// While awaitExport is set, retention spares the records after exported.
	awaitExport atomic.Bool
	exported    atomic.Uint64

	// The rest belongs to the writer's goroutine.
	folder folder
	log    snapshot
	health
	database      *database  // of the active segment; nil if there is none
	begun         time.Time  // when the active segment got its first record
	saved         checkpoint // what the checkpoint file holds
	listed        time.Time  // the folder's modification time when its segments were listed
	keepDatabases bool       // those of the last run could not be read, and are set aside instead of removed
	unreported    loss
	overflowed    uint64 // how many of the events that the queue dropped are accounted for
	prunedThrough uint64
}

// health is what has gone wrong since the log was opened. err is the latest step's.
type health struct {
	lost     uint64 // apart from what the queue dropped
	failures uint64
	err      error
}

func (h health) failure() error {
	if h.err != nil {
		return fmt.Errorf("write the audit log: %w", h.err)
	}
	return nil
}

// published is what other goroutines may know of the writer.
type published struct {
	snapshot
	health
	outdated chan struct{} // closed when there is a newer one
}

func startWriter(dir string, logger hclog.Logger, m machine) (*writer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	w := &writer{
		queue: queue{filled: make(chan struct{}, 1)}, logger: cmp.Or(logger, hclog.NewNullLogger()), now: m.now,
		requests: make(chan chan struct{}), quit: make(chan struct{}), done: make(chan struct{}),
		folder: folder{dir: dir, freeSpace: m.freeSpace, parent: state.Remember(filepath.Dir(filepath.Clean(dir)))},
	}
	w.retention.Store(&retention{})
	w.published.Store(&published{outdated: make(chan struct{})})
	if err := w.load(); err != nil {
		return nil, err
	}
	w.step()
	go w.run()
	return w, nil
}

func (w *writer) run() {
	defer close(w.done)
	timer := time.NewTimer(idleInterval)
	defer timer.Stop()
	for syncDue := false; ; {
		select {
		case <-w.queue.filled:
			if w.writeQueued() != nil {
				w.step()
			}
		case <-timer.C:
			w.step()
			timer.Reset(idleInterval)
			syncDue = false
		case waiter := <-w.requests:
			w.step()
			close(waiter)
		case <-w.quit:
			return
		}
		if !syncDue && w.err == nil && w.saved.Seq != w.log.head.seq {
			timer.Reset(syncInterval)
			syncDue = true
		}
	}
}

// catchUp waits until the writer has dealt with every event queued so far.
func (w *writer) catchUp(ctx context.Context) error {
	waiter := make(chan struct{})
	select {
	case w.requests <- waiter:
		return w.await(ctx, waiter)
	case <-w.done:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// await waits until a channel is closed, unless ctx ends or the writer stops first.
func (w *writer) await(ctx context.Context, closed <-chan struct{}) error {
	select {
	case <-closed:
		return nil
	case <-w.done:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) stop() error {
	w.queue.close()
	close(w.quit)
	<-w.done
	w.step()
	err := w.failure()
	if w.folder.isLocked() {
		// What cannot be sealed stays in its database, for the next run to recover.
		w.replaceDatabase(nil)
		err = cmp.Or(err, w.sealAll())
		if w.unreported.isEmpty() {
			err = cmp.Or(err, os.RemoveAll(w.folder.marker))
		}
	}
	return cmp.Or(err, w.folder.unlock())
}

// step repairs the folder, writes or gives up what is queued, syncs, and applies retention.
func (w *writer) step() {
	err, writeErr := w.prepare(), w.writeQueued()
	for err == nil && (errors.Is(writeErr, errNoRoom) || errors.Is(writeErr, errJournalChanged)) {
		err, writeErr = w.prepare(), w.writeQueued()
	}
	err = cmp.Or(err, writeErr)
	var unwritten []queued
	if writeErr != nil {
		if unwritten, _ = w.queue.peek(); len(unwritten) > 0 {
			w.lose(uint64(len(unwritten)), err.Error())
		}
	}
	if w.folder.isLocked() && len(unwritten) == 0 {
		err = cmp.Or(err, w.sync())
	}
	if err == nil {
		err = w.prune()
	}
	w.report(err)
	w.queue.remove(len(unwritten))
}

// inBackground runs work that waits for the disk, and goes on writing events until it ends. The
// work must leave the writer's own fields alone. Events that cannot be written stay queued.
func (w *writer) inBackground(work func() error) error {
	done := make(chan error)
	go func() { done <- work() }()
	for filled := w.queue.filled; ; {
		select {
		case err := <-done:
			if filled == nil {
				signal(w.queue.filled)
			}
			return err
		case <-filled:
			if w.writeQueued() != nil {
				filled = nil
			}
		}
	}
}

// writeQueued writes the events that wait, with a gap record wherever one is due.
func (w *writer) writeQueued() error {
	runtime.Gosched() // Calls that are about to finish can then share one transaction.
	events, dropped := w.queue.peek()
	err := w.writeGap()
	for err == nil && len(events) > 0 {
		var count int
		count, err = w.append(events)
		w.queue.remove(count)
		events = events[count:]
	}
	if count := dropped - w.overflowed; count > 0 {
		w.logger.Warn("audit events came faster than they could be written", "dropped", count)
		w.overflowed = dropped
		w.unreported.add(count, w.now(), "events came faster than they could be written")
		w.folder.setMarker(w.unreported.count)
	}
	if err != nil {
		return err
	}
	return w.writeGap()
}

func (w *writer) writeGap() error {
	if w.unreported.isEmpty() {
		return nil
	}
	err := w.appendOwn(w.unreported.event())
	if err == nil {
		w.unreported = loss{}
		w.folder.setMarker(0)
	}
	return err
}

// appendOwn stores an event about the log itself, past the queue.
func (w *writer) appendOwn(e Event) error {
	_, err := w.append([]queued{{body: encodeBody(e), at: w.now()}})
	return err
}

// append stores as many of events as one transaction holds, and returns their number.
func (w *writer) append(events []queued) (int, error) {
	if w.database == nil || w.log.active.bytes+batchBytes >= journalBytes {
		return 0, errNoRoom
	}
	if err := cmp.Or(w.folder.needRoom(spareBytes), w.database.journal.probe(w.log.active.bytes)); err != nil {
		return 0, err
	}
	var lines [][]byte
	head, active := w.log.head, w.log.active
	for _, e := range events {
		line, next := head.extend(e.body, e.at)
		if active.bytes-w.log.active.bytes+int64(len(line))+recordOverhead > batchBytes {
			break
		}
		lines, head = append(lines, line), next
		active.add(head.seq, line)
	}
	if err := w.database.write(w.log.head.seq+1, lines); err != nil {
		return 0, err
	}
	if w.log.active.bytes == 0 {
		w.begun = events[0].at
	}
	w.log.head, w.log.active = head, active
	w.publish()
	return len(lines), nil
}

// lose counts events that are not in the log. A count of zero means that some may not be.
func (w *writer) lose(count uint64, cause string) {
	w.lost += count
	w.unreported.add(count, w.now(), cause)
	w.folder.setMarker(w.unreported.count)
}

// report publishes the outcome of a step, and logs it if it has changed.
func (w *writer) report(err error) {
	if err != nil {
		w.failures++
	}
	if err != nil && (w.err == nil || w.err.Error() != err.Error()) {
		w.logger.Error("cannot write the audit log", "error", err)
	} else if err == nil && w.err != nil {
		w.logger.Info("the audit log is being written again", "dropped", w.lost)
	}
	w.err = err
	w.publish()
}

func (w *writer) publish() {
	close(w.published.Swap(&published{w.log, w.health, make(chan struct{})}).outdated)
}
