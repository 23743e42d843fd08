package audit

import (
	"sync"
	"time"
)

// maxQueueBytes bounds the events that wait for the writer: over ten thousand ordinary calls.
const maxQueueBytes = 16 << 20

// queued is an event that waits for the writer.
type queued struct {
	body body
	at   time.Time
	// done is closed once the event is written, or counted as lost.
	done chan struct{}
}

// queue passes events to the writer, and drops them rather than grow without bound.
type queue struct {
	// filled is signalled for each event.
	filled chan struct{}

	mu      sync.Mutex
	events  []queued
	bytes   int
	dropped uint64 // since the queue was made
	closed  bool
}

// put returns the event's done channel, or nil if it was dropped. It encodes the event on the
// caller's goroutine, so that a large one holds up no other.
func (q *queue) put(e Event, at time.Time) (done chan struct{}, open bool) {
	item := queued{encodeBody(e), at, make(chan struct{})}
	defer signal(q.filled)
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return nil, false
	case q.bytes >= maxQueueBytes:
		q.dropped++
		return nil, true
	}
	q.events, q.bytes = append(q.events, item), q.bytes+item.body.size()+envelopeBytes
	return item.done, true
}

// peek returns the events that wait, and the count of those dropped so far.
func (q *queue) peek() (events []queued, dropped uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.events, q.dropped
}

// remove takes out the oldest events, and lets their callers go on.
func (q *queue) remove(count int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range q.events[:count] {
		q.bytes -= e.body.size() + envelopeBytes
		close(e.done)
	}
	if q.events = q.events[count:]; len(q.events) == 0 {
		q.events = nil
	}
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
