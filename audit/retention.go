package audit

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
)

// The limits at which the active segment is sealed. Retention removes whole segments, so a tight
// one makes them smaller.
const (
	// maxSegmentBytes leaves half of the journal for what comes while the next database is made.
	maxSegmentBytes = journalBytes / 2
	minSegmentBytes = 64 << 10
	maxSegmentAge   = 24 * time.Hour
)

// throughDetail is the detail of a Pruned record that numbers the last record removed.
const throughDetail = "through"

type retention struct {
	maxAge   time.Duration
	maxBytes int64
}

// isDue reports whether the active segment should be sealed.
func (r *retention) isDue(activeBytes int64, activeAge time.Duration) bool {
	bytes, age := int64(maxSegmentBytes), maxSegmentAge
	if r.maxBytes > 0 {
		bytes = min(bytes, max(r.maxBytes/4, minSegmentBytes))
	}
	if r.maxAge > 0 {
		age = min(age, r.maxAge/8)
	}
	return activeBytes >= bytes || activeBytes > 0 && activeAge > age
}

// expired returns the oldest segments, which must go.
func (r *retention) expired(log *snapshot, now time.Time) []segment {
	// What the active segment holds beyond its share is about to be compressed, and displaces nothing.
	bytes := log.stats().Bytes - max(log.active.bytes-r.maxBytes/4, 0)
	for i, s := range log.segments {
		tooOld := r.maxAge > 0 && now.Sub(s.newest) > r.maxAge
		tooMuch := r.maxBytes > 0 && bytes > max(r.maxBytes, 4*minSegmentBytes)
		if !tooOld && !tooMuch {
			return log.segments[:i]
		}
		bytes -= s.bytes
	}
	return log.segments
}

// prune removes expired segments. It says so in the chain first, which is how a verifier tells
// retention from a beginning that somebody cut off.
func (w *writer) prune() error {
	expired := w.retention.Load().expired(&w.log, w.now())
	for w.awaitExport.Load() && len(expired) > 0 && expired[len(expired)-1].last > w.exported.Load() {
		expired = expired[:len(expired)-1]
	}
	if len(expired) == 0 {
		return nil
	}
	first, last := expired[0].first, expired[len(expired)-1].last
	if last > w.prunedThrough { // else an earlier removal failed, and is on record
		if err := w.appendOwn(Event{
			Type:    Pruned,
			Message: fmt.Sprintf("retention removed records %d to %d", first, last),
			Details: map[string]string{throughDetail: strconv.FormatUint(last, 10)},
		}); errors.Is(err, errNoRoom) {
			return nil // The next step makes room.
		} else if err != nil {
			return err
		}
		w.prunedThrough = last
	}
	w.log.segments = w.log.segments[len(expired):]
	w.log.explained = w.log.absent()
	w.listed = time.Time{} // The next listing brings back any file that is not removed.
	w.publish()
	if err := w.sync(); err != nil {
		return err
	}
	return w.inBackground(func() (err error) {
		for i := 0; i < len(expired) && err == nil; i++ {
			err = os.RemoveAll(expired[i].path)
		}
		return err
	})
}
