package audit

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Query selects records. The zero value selects all, oldest first; each field that is set narrows it.
type Query struct {
	// Types are the types wanted, and Except those that are not.
	Types, Except []Type
	Severities    []Severity
	Session       string
	Tool          string
	Agent         string
	// Rule is one of [Record.Rules], or its group: "secret" or "secret.*".
	Rule string
	// Project is a workspace's path, or its folder's name.
	Project string
	// Text is to be found in the call or in what was said of it, in any letter case.
	Text string
	// Loose is for a search box. A type, session, tool, agent, rule or project then matches in any letter
	// case and by any part, and Text word by word. A value in double quotes is taken as without Loose.
	Loose bool
	// Handled selects the records of calls that were handled so.
	Handled Handling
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
	return (len(q.Types) == 0 || slices.ContainsFunc(q.Types, func(t Type) bool { return q.names(string(t), string(r.Type), equal) })) &&
		!slices.Contains(q.Except, r.Type) &&
		(len(q.Severities) == 0 || slices.Contains(q.Severities, r.Severity)) &&
		q.names(q.Session, r.Session, equal) && q.names(q.Tool, r.Tool, equal) && q.names(q.Agent, r.Agent, equal) &&
		q.names(q.Project, r.Project, isFolder) &&
		(q.Rule == "" || slices.ContainsFunc(r.Rules(), func(rule string) bool { return q.names(q.Rule, rule, inGroup) })) &&
		(q.Verdict == "" || r.Decision != nil && r.Decision.has(q.Verdict)) &&
		(q.Handled == "" || q.Handled == r.Handled()) &&
		r.Seq > q.After && (q.Before == 0 || r.Seq < q.Before) && q.covers(r.Time) &&
		(q.Text == "" || holdsAll(r.text(), q.phrases()))
}

func (d *Decision) has(verdict sdk.Verdict) bool {
	return verdict == d.Verdict || verdict == sdk.Advise && slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Verdict == verdict })
}

func (q *Query) covers(at time.Time) bool {
	return !at.Before(q.Since) && (q.Until.IsZero() || at.Before(q.Until))
}

// prefilter returns a test that rules out most lines that do not match, without decoding them.
func (q *Query) prefilter() func(line []byte) bool {
	wanted := [][][]byte{members("severity", q.Severities...), members("verdict", q.Verdict)}
	if !q.Loose {
		wanted = append(wanted, members("type", q.Types...), members("session", q.Session), members("tool", q.Tool), members("agent", q.Agent))
	}
	// Only a phrase of plain characters is sure to be stored as it is spelled.
	phrases := slices.DeleteFunc(q.phrases(), func(phrase string) bool {
		return strings.ContainsFunc(phrase, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) })
	})
	timed := !q.Since.IsZero() || !q.Until.IsZero()
	return func(line []byte) bool {
		for _, choices := range wanted {
			if len(choices) > 0 && !slices.ContainsFunc(choices, func(m []byte) bool { return bytes.Contains(line, m) }) {
				return false
			}
		}
		return (!timed || q.covers(timeOf(line))) && (len(phrases) == 0 || holdsAll(string(line), phrases))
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
