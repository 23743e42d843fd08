package exception_test

import (
	"testing"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/activity"
	"github.com/elfhost/elfhost/internal/policy/exception"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// failing is a log that gives this cause for not being writable.
type failing struct {
	*audit.Log
	cause string
}

func (f failing) Stats() audit.Stats { return audit.Stats{Error: f.cause} }

func TestLastIsNeverAnEarlierStopThanTheOneThatWasLost(t *testing.T) {
	log, err := audit.Open(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	stop := func(session string) audit.Event {
		return audit.Event{Type: audit.CommandBlocked, Session: session, Decision: &audit.Decision{Verdict: sdk.Deny}}
	}
	for i, c := range []struct {
		event audit.Event
		cause string
		want  uint64 // zero for an error
	}{
		{stop("a"), "", 1},
		{stop(activity.CanarySession), "", 1},
		{audit.Event{Type: audit.Gap, Severity: audit.Warn}, "", 1},
		{audit.Event{Type: audit.CallRan}, "the disk is full", 0},
		{audit.Event{Type: audit.Gap, Severity: audit.Critical}, "", 0},
		{stop("a"), "", 6},
	} {
		log.Record(c.event)
		if r, err := exception.Find(t.Context(), failing{log, c.cause}, "last"); (err != nil) != (c.want == 0) || err == nil && r.Seq != c.want {
			t.Errorf("after record %d: got %d (%v), want %d", i+1, r.Seq, err, c.want)
		}
		if r, err := exception.Find(t.Context(), failing{log, c.cause}, "1"); err != nil || r.Session != "a" {
			t.Errorf("after record %d, by its number: %+v, %v", i+1, r, err)
		}
	}
}
