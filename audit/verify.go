package audit

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// BrokenError says where a chain stops holding.
type BrokenError struct {
	// Seq numbers the first record that is bad or missing.
	Seq    uint64 `json:"seq"`
	Reason string `json:"reason"`
}

func (e *BrokenError) Error() string {
	return fmt.Sprintf("the audit log is broken at record %d: %s", e.Seq, e.Reason)
}

func isBroken(err error) bool {
	_, ok := errors.AsType[*BrokenError](err)
	return ok
}

// Report describes the records that were found good.
type Report struct {
	// Log is the identity that the records carry.
	Log     string `json:"log"`
	Records uint64 `json:"records"`
	First   uint64 `json:"first"`
	Last    uint64 `json:"last"`
	// Head is the hash of the last record. Kept elsewhere, it later shows a log that was cut short or rewritten.
	Head string `json:"head"`
	// Gaps counts the [Gap] records, which stand for events that never reached the chain.
	Gaps uint64 `json:"gaps"`
}

// Verifier checks the chain of one log, a record at a time. The zero value is ready to use.
type Verifier struct {
	// Head, unless empty, is a hash that the chain must hold.
	Head string
	// Partial allows a chain that begins later than the log's own retention explains, as does a
	// forwarded copy with a retention of its own.
	Partial bool

	report        Report
	knowsNext     bool // the number of the next record is known
	sawHead       bool
	prunedThrough uint64
}

// Add checks the Raw of the next record. Its error is a [BrokenError].
func (v *Verifier) Add(line []byte) error {
	want := v.report.Last + 1
	r, err := parse(line, true)
	begun := v.report.Records > 0
	if !v.knowsNext && err == nil {
		want = r.Seq
	}
	switch {
	case err != nil:
		return &BrokenError{want, err.Error()}
	case !hashMatches(line):
		return &BrokenError{want, "it was edited: its hash does not match its contents"}
	case begun && r.Log != v.report.Log:
		return &BrokenError{want, "it belongs to another log, " + strconv.Quote(r.Log)}
	case r.Seq != want:
		return &BrokenError{want, fmt.Sprintf("it was removed or moved: record %d stands in its place", r.Seq)}
	case begun && r.Prev != v.report.Head:
		return &BrokenError{want - 1, "it or the next was rewritten: the next does not hold its hash"}
	case r.Seq == 1 && r.Prev != "":
		return &BrokenError{want, "it was renumbered: it follows another record"}
	}
	if !begun {
		v.report.Log, v.report.First = r.Log, r.Seq
	}
	v.report.Records++
	v.report.Last, v.report.Head, v.knowsNext = r.Seq, r.Hash, true
	v.sawHead = v.sawHead || strings.EqualFold(v.Head, r.Hash) || strings.EqualFold(v.Head, r.Prev)
	switch r.Type {
	case Gap:
		v.report.Gaps++
	case Pruned:
		through, _ := strconv.ParseUint(r.Details[throughDetail], 10, 64) // if it is no number, it explains nothing
		v.prunedThrough = max(v.prunedThrough, through)
	}
	return nil
}

// Finish checks both ends of the chain, once every record has been added.
func (v *Verifier) Finish() (Report, error) {
	if !v.Partial && v.report.First > v.prunedThrough+1 {
		reason := fmt.Sprintf("it is missing: the log begins at record %d, and retention did not remove those before", v.report.First)
		return v.report, &BrokenError{v.prunedThrough + 1, reason}
	}
	if v.Head != "" && !v.sawHead {
		reason := "no record has the given head hash, so the log was cut short or rewritten"
		if v.report.First > 1 {
			reason += ", unless that record is older than those kept"
		}
		return v.report, &BrokenError{v.report.Last + 1, reason}
	}
	return v.report, nil
}
