package audit

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Query selects records. The zero value selects all, oldest first; each field that is set narrows it.
type Query struct {
	Types      []Type
	Severities []Severity
	Session    string
	Tool       string
	// Verdict selects the records of calls that ended so, or for Advise those that a rule advised on.
	Verdict sdk.Verdict
	// Since is the earliest time wanted, and Until the first that is not.
	Since, Until time.Time
	// After and Before are sequence numbers, themselves left out.
	After, Before uint64
	// Tail keeps only the newest so many of the records that match.
	Tail int
	// Newest puts the newest record first.
	Newest bool
	// Limit ends the list after so many records.
	Limit int
	// Brief leaves Effects nil, which makes reading several times faster. Raw is whole regardless.
	Brief bool
}

func (q *Query) span() span {
	// A Before of zero wraps around to the highest number.
	return span{low: min(q.After, math.MaxUint64-1) + 1, high: q.Before - 1, since: q.Since, reverse: q.Newest}
}

// Matches reports whether r passes the filters of q: all but Tail and Limit.
func (q *Query) Matches(r *Record) bool {
	return (len(q.Types) == 0 || slices.Contains(q.Types, r.Type)) &&
		(len(q.Severities) == 0 || slices.Contains(q.Severities, r.Severity)) &&
		(q.Session == "" || q.Session == r.Session) &&
		(q.Tool == "" || q.Tool == r.Tool) &&
		(q.Verdict == "" || r.Decision != nil && r.Decision.has(q.Verdict)) &&
		r.Seq > q.After && (q.Before == 0 || r.Seq < q.Before) && q.covers(r.Time)
}

func (d *Decision) has(verdict sdk.Verdict) bool {
	return verdict == d.Verdict || verdict == sdk.Advise && slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Verdict == verdict })
}

func (q *Query) covers(at time.Time) bool {
	return !at.Before(q.Since) && (q.Until.IsZero() || at.Before(q.Until))
}

// prefilter returns a test that rules out most lines that do not match, without decoding them.
func (q *Query) prefilter() func(line []byte) bool {
	wanted := [][][]byte{
		members("type", q.Types...), members("severity", q.Severities...),
		members("session", q.Session), members("tool", q.Tool), members("verdict", q.Verdict),
	}
	timed := !q.Since.IsZero() || !q.Until.IsZero()
	return func(line []byte) bool {
		for _, choices := range wanted {
			if len(choices) > 0 && !slices.ContainsFunc(choices, func(m []byte) bool { return bytes.Contains(line, m) }) {
				return false
			}
		}
		return !timed || q.covers(timeOf(line))
	}
}

// members spells each value as a stored line would. An empty one is no filter.
func members[S ~string](name string, values ...S) (spelled [][]byte) {
	for _, value := range values {
		if value != "" {
			spelled = append(spelled, []byte(name+`":`+redact.Encode(value)))
		}
	}
	return spelled
}
