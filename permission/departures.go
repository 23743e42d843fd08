package permission

import (
	"slices"
	"time"
)

const (
	// typingTime is how long after a request has gone somebody may still be answering it.
	typingTime = 15 * time.Second
	// readingTime is the least in which somebody reads a request and types an answer.
	readingTime = 2 * time.Second
)

// departure is a request leaving a chat. A bare "y" that comes soon after may have been meant for it,
// and must not allow the next request.
type departure struct {
	chat Channel
	by   string
	at   time.Time
}

// noteArrival needs m.mu.
func (m *Manager) noteArrival(w *waiter) {
	for _, d := range m.departures {
		if w.shownTo(d.chat) && time.Since(d.at) < typingTime {
			w.othersLeft[d.by], w.followsAnother = d.at, true
		}
	}
}

// noteDeparture needs m.mu.
func (m *Manager) noteDeparture(w *waiter) {
	m.departures = slices.DeleteFunc(m.departures, func(d departure) bool { return time.Since(d.at) >= typingTime })
	if w.Channel == nil {
		return
	}
	d := departure{chat: *w.Channel, by: w.result.By, at: time.Now()}
	m.departures = append(m.departures, d)
	for _, other := range m.matching(func(other *waiter) bool { return other.shownTo(d.chat) }) {
		other.othersLeft[d.by] = d.at
	}
}

// mayMeanAnother reports whether a bare answer may have been meant for a request that has left the
// chat of w, which must have been posted. It goes by when the answer was written, not delivered.
func (m *Manager) mayMeanAnother(message Message, w *waiter) bool {
	age := time.Since(w.Created)
	if !message.Sent.IsZero() {
		age = message.Sent.Sub(w.posted.At) // both by the service's clock
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if w.followsAnother && age < readingTime { // as when "y" is sent twice
		return true
	}
	for by, at := range w.othersLeft {
		if by != message.From.User() && w.Created.Add(age).Sub(at) < typingTime {
			return true
		}
	}
	return false
}
