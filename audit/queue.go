package audit

import (
	"sync"
	"time"
)

const (
	// maxQueueBytes bounds the events that wait for the writer: over ten thousand ordinary calls.
	maxQueueBytes = 16 << 20
	// eventOverhead is charged for each event, and so bounds their number too.
	eventOverhead = 512
)

// stamped is an event and when it happened.
type stamped struct {
	Event
	at time.Time
}

// queued is an event that waits for the writer.
type queued struct {
	stamped
	size int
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

// put returns the event's done channel, or nil if it was dropped. It takes an event of any size
// while there is any room, so that a call cannot stay out of the log by being large.
func (q *queue) put(e stamped) (done chan struct{}, open bool) {
	size := e.size()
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
	done = make(chan struct{})
	q.events, q.bytes = append(q.events, queued{e, size, done}), q.bytes+size
	return done, true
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
		q.bytes -= e.size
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

// size estimates the memory that e holds.
func (e *Event) size() int {
	const item = 64
	size := eventOverhead + len(e.Session) + len(e.Tool) + len(e.Actor) + len(e.Message)
	for name, value := range e.Details {
		size += item + len(name) + len(value)
	}
	if e.Decision != nil {
		size += len(e.Decision.Reason)
		for _, f := range e.Decision.Findings {
			size += item + len(f.Reason) + len(f.Hint) + len(f.Path)
		}
	}
	if e.Effects == nil {
		return size
	}
	size += len(e.Effects.Args) + item*len(e.Effects.Hosts)
	for _, access := range e.Effects.Accesses {
		size += item + len(access.Path) + len(access.Resolved)
	}
	for _, command := range e.Effects.Commands {
		size += item
		for _, word := range command.Argv {
			size += item/4 + len(word)
		}
	}
	for _, unknown := range e.Effects.Unknowns {
		size += item + len(unknown.Text)
	}
	return size
}
