package exception

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/activity"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// Log is an audit log that is being written.
type Log interface {
	activity.Log
	Stats() audit.Stats
}

// Find reads the record with this number or, for "last", that of the newest call that was stopped.
func Find(ctx context.Context, log Log, name string) (audit.Record, error) {
	if name == "last" {
		return lastStop(ctx, log)
	}
	seq, err := strconv.ParseUint(name, 10, 63)
	if err != nil || seq == 0 {
		return audit.Record{}, fmt.Errorf(`%q is not "last", a record's number or %s; `+"`elfhost audit list` gives the numbers", name, config.SystemInfo)
	}
	for r, err := range log.List(ctx, audit.Query{Newest: true, After: seq - 1, Before: seq + 1}) {
		return r, err
	}
	return audit.Record{}, fmt.Errorf("the log has no record %d", seq)
}

// lastStop fails where events are known to be lost, since an earlier stop would be taken for the one that the user saw.
func lastStop(ctx context.Context, log Log) (audit.Record, error) {
	const unknown = "the last stop may not be on record; give a number from `elfhost audit list --verdict deny`, or "
	for r, err := range log.List(ctx, audit.Query{Newest: true, Brief: true}) {
		switch cause := log.Stats().Error; {
		case err != nil:
			return r, err
		case cause != "":
			return r, errors.New(unknown + "mend the log and have the call repeated: " + cause)
		case r.Type == audit.Gap && r.Severity == audit.Critical: // The other kind follows a kill, which loses no call.
			return r, errors.New(unknown + "have the call repeated: " + r.Message)
		case r.Decision != nil && r.Decision.Verdict.Stops() && r.Session != activity.CanarySession:
			return audit.Parse(r.Raw)
		}
	}
	return audit.Record{}, errors.New("no call has been stopped yet")
}
