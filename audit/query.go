package audit

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Query selects records. The zero value selects all, oldest first; each field that is set narrows it.
type Query struct {
	Types      []Type
	Severities []Severity
	Session    string
	Tool       string
	// Verdict selects the records of calls that ended so.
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
	part := span{low: min(q.After, math.MaxUint64-1) + 1, high: q.Before - 1, since: q.Since, reverse: q.Newest}
	if q.Before == 0 {
		part.high = math.MaxUint64
	}
	return part
}

// Matches reports whether r passes the filters of q: all but Tail and Limit.
func (q *Query) Matches(r *Record) bool {
	return (len(q.Types) == 0 || slices.Contains(q.Types, r.Type)) &&
		(len(q.Severities) == 0 || slices.Contains(q.Severities, r.Severity)) &&
		(q.Session == "" || q.Session == r.Session) &&
		(q.Tool == "" || q.Tool == r.Tool) &&
		(q.Verdict == "" || r.Decision != nil && q.Verdict == r.Decision.Verdict) &&
		r.Seq > q.After && (q.Before == 0 || r.Seq < q.Before) && q.covers(r.Time)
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
			spelled = append(spelled, []byte(name+`":`+marshal(value)))
		}
	}
	return spelled
}

func (latest reader) list(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		q, err := latest.resolveTail(ctx, q)
		wanted := true
		if err == nil || isBroken(err) {
			err = cmp.Or(err, latest.each(ctx, q, func(r Record) bool {
				wanted = yield(r, nil)
				return wanted
			}))
		}
		if err != nil && wanted {
			yield(Record{}, err)
		}
	}
}

// resolveTail turns q.Tail into a range of numbers, so that no records need be held.
func (latest reader) resolveTail(ctx context.Context, q Query) (Query, error) {
	if q.Tail <= 0 {
		return q, nil
	}
	search := q
	search.Newest, search.Brief, search.Limit = true, true, q.Tail
	var newest, oldest uint64
	err := latest.each(ctx, search, func(r Record) bool {
		newest, oldest = cmp.Or(newest, r.Seq), r.Seq
		return true
	})
	if newest == 0 {
		q.Before = 1
		return q, err
	}
	q.After, q.Before = oldest-1, newest+1
	return q, err
}

// each visits the records that q selects, until visit returns false, and returns the first error met.
func (latest reader) each(ctx context.Context, q Query, visit func(Record) bool) (firstErr error) {
	mayMatch, count := q.prefilter(), 0
	for found, err := range latest.scan(ctx, q.span()) {
		if err != nil || !mayMatch(found.line) {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		record, err := parse(found.line, q.Brief)
		if err != nil {
			firstErr = cmp.Or(firstErr, error(&BrokenError{found.seq, err.Error()}))
			continue
		}
		if !q.Matches(&record) {
			continue
		}
		if count++; !visit(record) || count == q.Limit {
			break
		}
	}
	return firstErr
}
