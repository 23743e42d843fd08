package undo

import (
	"slices"
	"time"
)

const (
	// maxEntries bounds the index, which is in memory.
	maxEntries = 5000
	// routineAfter is how often the same files can be overwritten before that counts as editing them.
	routineAfter = 3
	// Of a file that is changed again and again, the latest versions stay, and one for each interval before those.
	latestVersions  = 10
	versionInterval = 15 * time.Minute
)

// Limits bound the age of copies, the bytes of them all, and the bytes of one call's.
type Limits struct {
	Age        time.Duration
	Size, Call int64
}

// series is shared by the entries in which the same thing happened to the same files.
type series struct {
	kind Kind
	key  string
}

func (e Entry) series() series { return series{e.Kind, e.Key} }

// routine returns a test for the entries that come from everyday editing, and so matter least.
func routine(entries []Entry) func(Entry) bool {
	overwrites := map[string]int{}
	for _, e := range entries {
		if e.Kind == Overwritten {
			overwrites[e.Key]++
		}
	}
	return func(e Entry) bool {
		return e.Kind == Edited || e.Kind == Overwritten && overwrites[e.Key] > routineAfter
	}
}

// thin removes the versions of a file that lie close after an older one.
func (s *Store) thin(of series) {
	if of.kind != Edited && of.kind != Overwritten {
		return
	}
	left, kept := 0, time.Time{}
	for _, e := range s.entries {
		if e.series() == of {
			left++
		}
	}
	_ = s.remove(func(e Entry) bool {
		if e.series() != of {
			return false
		} else if left--; left >= latestVersions && e.Time.Sub(kept) < versionInterval {
			return true
		}
		kept = e.Time
		return false
	})
}

// Trim removes what is past the limits.
func (s *Store) Trim(limits Limits) {
	defer s.lock()()
	s.trim(limits)
}

// trim removes what is too old, then routine changes, then the rest, oldest first. What it cannot
// remove is tried again the next time.
func (s *Store) trim(limits Limits, spared ...int64) {
	count, size, oldest := len(s.entries), int64(0), time.Now().Add(-limits.Age)
	for _, e := range s.entries {
		size += e.stored
	}
	isFull, isRoutine := func() bool { return size > limits.Size || count > maxEntries }, routine(s.entries)
	for _, goes := range []func(Entry) bool{
		func(e Entry) bool { return e.Time.Before(oldest) },
		func(e Entry) bool { return isFull() && isRoutine(e) },
		func(Entry) bool { return isFull() },
	} {
		_ = s.remove(func(e Entry) bool {
			if !goes(e) || slices.Contains(spared, e.ID) {
				return false
			}
			count, size = count-1, size-e.stored
			return true
		})
	}
}

// WithFewEdits returns a list without the routine changes that come after the first few.
func WithFewEdits(entries []Entry, few int) []Entry {
	isRoutine := routine(entries)
	return slices.DeleteFunc(entries, func(e Entry) bool {
		if isRoutine(e) {
			few--
		}
		return isRoutine(e) && few < 0
	})
}
