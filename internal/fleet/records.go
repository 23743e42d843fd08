package fleet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

// clockSkew is how far ahead of the broker's clock a node's can be, with a search by time still finding its records.
const clockSkew = 24 * time.Hour

// Audit reads the records that nodes have forwarded, in the order in which they arrived.
type Audit struct {
	*Operator
	// Node, unless empty, is the only one to read.
	Node string
}

// Chain is the outcome of verifying one log of one node.
type Chain struct {
	Node string `json:"node"`
	OK   bool   `json:"ok"`
	audit.Report
	Broken *audit.BrokenError `json:"broken,omitempty"`
}

// logCopy puts one log's messages together again.
type logCopy struct {
	node, log string
	partial   []byte
	last      uint64
}

// arrival is a record, or what is wrong with one.
type arrival struct {
	from   *logCopy
	record audit.Record
	fault  error
}

func (c *logCopy) add(m message) (arrivals []arrival) {
	at, err := markOf(m)
	switch {
	case err != nil:
		return []arrival{{from: c, fault: err}}
	case at.Offset == 0:
		c.partial = nil // A record that was cut off is sent again.
	case at.Offset != len(c.partial):
		return nil // Its start is beyond the stream's retention, or it will show as missing.
	}
	if at.Fork {
		c.last = 0
	}
	lines := append(c.partial, m.data...)
	end := bytes.LastIndexByte(lines, '\n') + 1
	for line := range bytes.Lines(lines[:end]) {
		record, err := audit.Parse(bytes.TrimSpace(line))
		if err == nil && record.Seq <= c.last {
			continue
		}
		c.last, arrivals = max(c.last, record.Seq), append(arrivals, arrival{c, record, err})
	}
	if c.partial = nil; len(lines)-end > audit.MaxRecordBytes {
		return append(arrivals, arrival{from: c, fault: errors.New("a record is too long")})
	} else if end < len(lines) {
		c.partial = lines[end:]
	}
	return arrivals
}

// arrivals yields each record once. The subject says whose it is, and only that node can write there.
func (a Audit) arrivals(ctx context.Context, since time.Time, follow bool) iter.Seq2[arrival, error] {
	s := selection{stream: auditStream, subjects: auditSubject + cmp.Or(a.Node, "*") + ".*", follow: follow}
	if !since.IsZero() {
		s.since = since.Add(-clockSkew)
	}
	return func(yield func(arrival, error) bool) {
		copies := map[string]*logCopy{}
		for m, err := range a.broker.scan(ctx, s) {
			if err != nil {
				yield(arrival{}, err)
				return
			}
			if copies[m.subject] == nil {
				node, log, _ := strings.Cut(strings.TrimPrefix(m.subject, auditSubject), ".")
				copies[m.subject] = &logCopy{node: node, log: log}
			}
			for _, next := range copies[m.subject].add(m) {
				if !yield(next, nil) {
					return
				}
			}
		}
	}
}

// List is like [audit.Log.List]. It sets each record's Node, and adds that to Raw as the last
// member. It warns of what it cannot read, so that one node cannot spoil the list for all.
func (a Audit) List(ctx context.Context, q audit.Query) iter.Seq2[audit.Record, error] {
	records := a.matching(ctx, q, false)
	if q.Tail == 0 && !q.Newest {
		return records
	}
	return func(yield func(audit.Record, error) bool) {
		var tail []audit.Record
		for record, err := range records {
			if err != nil {
				yield(record, err)
				return
			}
			if tail = append(tail, record); q.Tail > 0 && len(tail) > q.Tail {
				tail = tail[1:]
			}
		}
		if q.Newest {
			slices.Reverse(tail)
		}
		for _, record := range tail {
			if !yield(record, nil) {
				return
			}
		}
	}
}

// Follow is List, without q.Tail and q.Newest, and then waits for further records.
func (a Audit) Follow(ctx context.Context, q audit.Query) iter.Seq2[audit.Record, error] {
	return a.matching(ctx, q, true)
}

func (a Audit) matching(ctx context.Context, q audit.Query, follow bool) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		for next, err := range a.arrivals(ctx, q.Since, follow) {
			switch record := next.record; {
			case err != nil:
				yield(record, err)
			case next.fault != nil:
				a.Warn(fmt.Errorf("passed over a record of %s: %w", next.from.node, next.fault))
			case q.Matches(&record):
				name, _ := stablejson.Marshal(next.from.node) // A string always encodes.
				record.Node, record.Raw = next.from.node, fmt.Appendf(nil, `%s,"node":%s}`, record.Raw[:len(record.Raw)-1], name)
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

// Verify checks each chain. Unless head is empty, one of them must hold a record with that hash.
func (a Audit) Verify(ctx context.Context, head string) ([]Chain, error) {
	verifiers, faults, sawHead := map[*logCopy]*audit.Verifier{}, map[*logCopy]error{}, false
	for next, err := range a.arrivals(ctx, time.Time{}, false) {
		if err != nil {
			return nil, err
		}
		c := next.from
		if verifiers[c] == nil {
			verifiers[c] = &audit.Verifier{Partial: true}
		}
		if faults[c] == nil {
			if faults[c] = next.fault; next.fault == nil {
				faults[c] = verifiers[c].Add(next.record.Raw)
			}
			sawHead = sawHead || (faults[c] == nil && strings.EqualFold(next.record.Hash, head))
		}
	}
	var chains []Chain
	for c, verifier := range verifiers {
		chains = append(chains, chainOf(c, verifier, faults[c]))
	}
	slices.SortFunc(chains, func(a, b Chain) int { return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Log, b.Log)) })
	if head != "" && !sawHead {
		return chains, errors.New("no intact record has the given head hash: its chain was cut short or rewritten, or it is older than those kept")
	}
	return chains, nil
}

func chainOf(c *logCopy, verifier *audit.Verifier, fault error) Chain {
	report, err := verifier.Finish()
	report.Log, fault = c.log, cmp.Or(fault, err)
	chain := Chain{Node: c.node, OK: fault == nil, Report: report}
	if !chain.OK && !errors.As(fault, &chain.Broken) {
		chain.Broken = &audit.BrokenError{Seq: report.Last + 1, Reason: fault.Error()}
	}
	return chain
}
