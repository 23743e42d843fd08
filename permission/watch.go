package permission

import (
	"context"
	"slices"
)

// Change is a request that became pending or, if it has a Result, stopped being so.
type Change struct {
	Pending
	Result *Result `json:"result,omitempty"`
}

// Watch reports the requests that are pending now, then every change, until ctx ends or the
// manager closes. While a watch is open, an approver counts as present.
//
// A slow reader holds nobody up. It only misses requests that came and went in the meantime.
func (m *Manager) Watch(ctx context.Context) <-chan Change {
	changes := make(chan Change)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		close(changes)
		return changes
	}
	m.watchers++
	m.workers.Go(func() {
		defer close(changes)
		m.report(ctx, changes)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.watchers--
	})
	return changes
}

// report sends, after every change, the difference between what a watcher was last told and what is pending.
func (m *Manager) report(ctx context.Context, changes chan<- Change) {
	var told []*waiter
	for {
		m.mu.Lock()
		current, closed, changed := slices.Clone(m.waiting), m.closed, m.changed
		m.mu.Unlock()
		for _, change := range difference(told, current) {
			select {
			case changes <- change:
			case <-ctx.Done():
				return
			case <-m.ctx.Done():
				return
			}
		}
		if closed {
			return
		}
		told = current
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// difference relies on both lists being oldest first, and on new requests joining at the end.
func difference(before, after []*waiter) []Change {
	var changes []Change
	for _, w := range before {
		if len(after) > 0 && after[0] == w {
			after = after[1:]
		} else {
			changes = append(changes, Change{Pending: w.Pending, Result: new(w.result)})
		}
	}
	for _, w := range after {
		changes = append(changes, Change{Pending: w.Pending})
	}
	return changes
}

// wakeWatchers needs m.mu.
func (m *Manager) wakeWatchers() {
	close(m.changed)
	m.changed = make(chan struct{})
}
