package host

import (
	"io"
	"sync"
	"sync/atomic"
)

// Slot holds a value, such as a set of plugins, that can be replaced while it is in use. Each
// caller sees one value from start to end, and a replaced value is closed when its last caller
// leaves. The zero Slot is empty. It is safe for concurrent use.
type Slot[T io.Closer] struct {
	mu      sync.Mutex
	current *counted[T]
	closed  bool
}

// counted is a value and its users, of whom the slot is one while the value is current.
type counted[T io.Closer] struct {
	value T
	users references
}

func (h *counted[T]) release() error {
	if h != nil && h.users.drop() {
		return h.value.Close()
	}
	return nil
}

// Acquire returns the current value, which stays open until release is called, once. If the slot
// is empty or closed, ok is false and release does nothing.
func (s *Slot[T]) Acquire() (value T, release func(), ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.current
	if h == nil {
		return value, func() {}, false
	}
	h.users.add()
	return h.value, func() { _ = h.release() }, true
}

// Swap makes value current, and takes over the duty to close it; a closed slot does so at once.
// It does not wait for the old value's callers, and so does not report an error from closing it.
func (s *Slot[T]) Swap(value T) {
	h := &counted[T]{value: value}
	h.users.count.Store(1)
	s.mu.Lock()
	if !s.closed {
		s.current, h = h, s.current
	}
	s.mu.Unlock()
	_ = h.release()
}

// Close empties the slot for good. If nobody is using the value, it returns the error from closing that.
func (s *Slot[T]) Close() error {
	s.mu.Lock()
	h := s.current
	s.current, s.closed = nil, true
	s.mu.Unlock()
	return h.release()
}

// references is a count that stays at zero once it gets there.
type references struct{ count atomic.Int64 }

// add reports whether it was in time.
func (r *references) add() bool { return r.change(+1) > 0 }

// drop reports whether it dropped the last reference.
func (r *references) drop() bool { return r.change(-1) == 1 }

func (r *references) change(by int64) (before int64) {
	for {
		if n := r.count.Load(); n == 0 || r.count.CompareAndSwap(n, n+by) {
			return n
		}
	}
}
