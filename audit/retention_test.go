package audit

import (
	"errors"
	"iter"
	"os"
	"testing"
	"time"
)

func TestRetentionBySizeFreesTheDisk(t *testing.T) {
	const limit = 256 << 10
	dir := t.TempDir()
	l, _ := openLog(t, dir, nil)
	l.SetRetention(0, limit)
	for range 12 {
		recordCalls(t, l, 250)
	}
	must(t, l.Flush(t.Context()))
	if report, stats := verify(t, l), l.Stats(); report.First == 1 || report.Records < 300 || stats.Bytes > limit || stats.First != report.First {
		t.Errorf("%+v, %+v", report, stats)
	}
	must(t, l.Close())

	var used int64
	for _, path := range glob(t, dir, "*") {
		info, err := os.Stat(path)
		must(t, err)
		used += info.Size()
	}
	if used > limit {
		t.Errorf("%d bytes on disk", used)
	}

	// What retention did does not excuse a further cut.
	oldest := segmentsOf(t, dir)[0]
	must(t, os.RemoveAll(oldest.path))
	_, err := openCopy(t, dir).Verify(t.Context(), "")
	expectBroken(t, err, oldest.first, "retention did not remove")
}

func TestRetentionByAge(t *testing.T) {
	const day = 24 * time.Hour
	l, machine := openLog(t, t.TempDir(), nil)
	for range 3 {
		recordCalls(t, l, 2)
		machine.advance(10 * day)
		must(t, l.Flush(t.Context()))
	}
	for _, c := range []struct {
		maxAge      time.Duration
		first, last uint64
	}{{31 * day, 1, 6}, {29 * day, 3, 7}, {day, 7, 8}} {
		l.SetRetention(c.maxAge, 0)
		if report := verify(t, l); report.First != c.first || report.Last != c.last {
			t.Errorf("keeping %v: %+v", c.maxAge, report)
		}
	}
	machine.advance(2 * day) // the records of retention expire too
	if records := list(t, l, Query{}); len(records) != 1 || records[0].Type != Pruned || verify(t, l).First != 9 {
		t.Errorf("at last: %v", numbers(records))
	}
}

func TestAReaderThatRetentionOvertakesFails(t *testing.T) {
	l, machine := openLog(t, closedLog(t, 1, 1), nil)
	next, stop := iter.Pull2(l.List(t.Context(), Query{}))
	defer stop()
	_, err, _ := next()
	must(t, err)
	machine.advance(time.Hour)
	l.SetRetention(time.Minute, 0)
	must(t, l.Flush(t.Context()))
	if _, err, _ := next(); !errors.Is(err, errPrunedMeanwhile) {
		t.Errorf("got %v", err)
	}
}
