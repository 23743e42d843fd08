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

// loss counts events that were not stored.
type loss struct {
	count uint64
	until time.Time // when the last of them happened
	cause string
}

func (l *loss) add(other loss) {
	switch {
	case l.cause == "":
		l.cause = other.cause
	case l.count == 0: // an uncounted loss is not explained by the counted one
		l.cause = other.cause + "; before that, " + l.cause
	}
	l.count, l.until = l.count+other.count, other.until
}

// queue passes events to the writer, and drops them rather than wait for it.
type queue struct {
	// filled is signalled when the queue stops being empty, and crowded when it should be emptied at once.
	filled, crowded chan struct{}

	mu      sync.Mutex
	events  []stamped
	bytes   int
	taken   int // events that the writer has, and has not yet accounted for
	dropped loss
	closed  bool
}

func newQueue() *queue {
	return &queue{filled: make(chan struct{}, 1), crowded: make(chan struct{}, 1)}
}

// put reports whether the queue is still open. It takes an event of any size while there is any
// room, so that a call cannot stay out of the log by being large.
func (q *queue) put(e stamped) bool {
	size := e.size()
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return false
	case q.bytes >= maxQueueBytes:
		q.dropped.add(loss{1, e.at, "events came faster than they could be written"})
		return true
	case q.bytes == 0:
		signal(q.filled)
	}
	q.events, q.bytes = append(q.events, e), q.bytes+size
	if q.bytes >= maxQueueBytes/8 {
		signal(q.crowded)
	}
	return true
}

// take empties the queue. What was dropped came after the events.
func (q *queue) take() ([]stamped, loss) {
	q.mu.Lock()
	defer q.mu.Unlock()
	events, dropped := q.events, q.dropped
	q.events, q.bytes, q.taken, q.dropped = make([]stamped, 0, len(events)), 0, len(events), loss{}
	return events, dropped
}

// settle says that the writer's state now shows what became of the events taken.
func (q *queue) settle() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.taken = 0
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
}

func (q *queue) counts() (waiting int, dropped uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.events) + q.taken, q.dropped.count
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
