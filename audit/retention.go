package audit

import (
	"fmt"
	"strconv"
	"time"
)

// Further limits of a segment. Retention removes whole segments, so a tight one makes them smaller.
const (
	minSegmentBytes = 64 << 10
	maxSegmentAge   = 24 * time.Hour
)

// throughDetail is the detail of a Pruned record that numbers the last record removed.
const throughDetail = "through"

type retention struct {
	maxAge   time.Duration
	maxBytes int64
}

// isDue reports whether the active segment, which may be nil, should be sealed.
func (r *retention) isDue(active *activeSegment, now time.Time) bool {
	bytes, age := int64(maxSegmentBytes), maxSegmentAge
	if r.maxBytes > 0 {
		bytes = min(bytes, max(r.maxBytes/4, minSegmentBytes))
	}
	if r.maxAge > 0 {
		age = min(age, r.maxAge/8)
	}
	return active != nil && (active.bytes >= bytes || now.Sub(active.begun) > age)
}

// expired counts the oldest segments that must go, from a log of the given size.
func (r *retention) expired(sealed []segment, bytes int64, now time.Time) int {
	for i, s := range sealed {
		tooOld := r.maxAge > 0 && now.Sub(s.newest) > r.maxAge
		tooMuch := r.maxBytes > 0 && bytes > max(r.maxBytes, 4*minSegmentBytes)
		if !tooOld && !tooMuch {
			return i
		}
		bytes -= s.bytes
	}
	return len(sealed)
}

// prune removes expired segments. It says so in the chain first, which is how a verifier tells
// retention from a beginning that somebody cut off.
func (w *writer) prune() error {
	r, now := w.retention.Load(), w.now()
	if r.isDue(w.store.active, now) {
		if err := w.store.seal(); err != nil {
			return err
		}
	}
	count := r.expired(w.store.sealed, w.store.stats().Bytes, now)
	if count == 0 {
		return nil
	}
	first, last := w.store.sealed[0].first, w.store.sealed[count-1].last
	if last > w.prunedThrough { // else an earlier removal failed, and is on record
		if _, err := w.store.append([]stamped{{Event{
			Type:    Pruned,
			Message: fmt.Sprintf("retention removed records %d to %d", first, last),
			Details: map[string]string{throughDetail: strconv.FormatUint(last, 10)},
		}, now}}); err != nil {
			return err
		}
		w.prunedThrough = last
	}
	return w.store.removeOldest(count)
}
