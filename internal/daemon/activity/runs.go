// Package activity reads from the audit log what became of calls, and sums them up.
package activity

import (
	"cmp"
	"context"
	"iter"
	"path"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Log is somewhere that records are read from.
type Log interface {
	List(context.Context, audit.Query) iter.Seq2[audit.Record, error]
}

// Caller names the agent that made a call, and its project: "codex in shop".
func Caller(call *audit.Record) string {
	if call.Agent == "" || call.Project == "" {
		return call.Agent
	}
	return call.Agent + " in " + path.Base(call.Project)
}

// Runs joins calls to their agents' later reports that they ran. It reads the log only as far back
// as the calls that it is asked about. A nil Runs knows of no outcome.
type Runs struct {
	log Log
	ran map[string]bool
	// from is the time since which reports have been read, and reach how much further the next read goes.
	from  time.Time
	reach time.Duration
	err   error
}

// NewRuns reads nothing yet.
func NewRuns(log Log) *Runs { return &Runs{log: log, ran: map[string]bool{}, reach: time.Minute} }

// Ran reports whether a call's agent said that it ran the call.
func (r *Runs) Ran(ctx context.Context, call *audit.Record) bool {
	if call.Call == "" || call.Decision == nil || call.Decision.Verdict == sdk.Deny {
		return false
	}
	if r.from.IsZero() || call.Time.Before(r.from) {
		q := audit.Query{Types: []audit.Type{audit.CallRan}, Since: call.Time.Add(-r.reach), Until: r.from}
		for report, err := range r.log.List(ctx, q) {
			r.ran[report.Call], r.err = true, cmp.Or(r.err, err)
		}
		r.from, r.reach = q.Since, 2*r.reach // so that a list that goes backwards makes few reads
	}
	return r.ran[call.Call]
}

// Outcome says in a few words what became of a call, beyond its verdict. It may be empty.
func (r *Runs) Outcome(ctx context.Context, call *audit.Record) string {
	if r == nil || call.Decision == nil {
		return ""
	}
	asked := call.Handled() == audit.Asked
	switch ran := r.Ran(ctx, call); {
	case ran && asked:
		return "approved and ran"
	case ran:
		return "ran"
	case call.Type == audit.PermissionGranted:
		return "approved"
	case call.Type == audit.PermissionTimeout:
		return "timed out"
	case call.Decision.Permission == string(permission.Cancelled):
		return "withdrawn"
	case asked && call.Type == audit.PermissionDenied:
		return "refused"
	case asked && call.Call != "":
		return "not seen to run" // No agent reports a refusal at its own prompt.
	}
	return ""
}

// Err says why reports may have been missed.
func (r *Runs) Err() error {
	if r == nil {
		return nil
	}
	return r.err
}
