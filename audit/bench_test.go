package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func timed(f func()) float64 {
	start := time.Now()
	f()
	return float64(time.Since(start))
}

// BenchmarkWrite compares recording events one at a time with only encoding them.
func BenchmarkWrite(b *testing.B) {
	const batch = 500
	l, _ := openLog(b, b.TempDir(), nil)
	event := call(0)
	var encoding, recording float64
	for b.Loop() {
		encoding += timed(func() {
			for range batch {
				_, _ = json.Marshal(event)
			}
		})
		recording += timed(func() {
			for range batch {
				l.Record(event)
			}
		})
	}
	b.ReportMetric(recording/encoding, "record/encode")
	b.ReportMetric(recording/float64(b.N*batch), "ns/record")
}

// BenchmarkGrowth compares a log of a million records with one of a tenth of that.
func BenchmarkGrowth(b *testing.B) {
	const records, rounds = 100_000, 10
	for b.Loop() {
		small, _ := openLog(b, b.TempDir(), nil)
		recordCalls(b, small, records)
		verify(b, small)
		memory := peakMegabytes()
		must(b, small.Close())
		large, _ := openLog(b, b.TempDir(), nil)
		recordCalls(b, large, 10*records)
		verifyLarge := timed(func() { verify(b, large) })
		if memory > 0 {
			b.ReportMetric(peakMegabytes()/memory, "memory-10x/1x")
			b.ReportMetric(peakMegabytes(), "peak-MB")
		}

		small, _ = openLog(b, small.writer.folder.dir, nil)
		recordCalls(b, small, 100)
		recordCalls(b, large, 100)
		var verifySmall, recentSmall, recentLarge float64
		for range rounds {
			verifySmall += timed(func() { verify(b, small) }) / rounds
			for range 100 {
				recentSmall += timed(func() { list(b, small, Query{Tail: 50}) })
				recentLarge += timed(func() { list(b, large, Query{Tail: 50}) })
			}
		}
		b.ReportMetric(recentLarge/recentSmall, "recent-10x/1x")
		b.ReportMetric(verifyLarge/verifySmall, "verify-10x/1x")
		b.ReportMetric(float64(len(list(b, large, Query{Tail: 1})[0].Raw)), "B/record")
		b.ReportMetric(float64(large.Stats().Bytes)/(10*records), "disk-B/record")
	}
}

// peakMegabytes is the most resident memory so far, mapped files included. It is zero off Linux.
func peakMegabytes() (megabytes float64) {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &megabytes)
	return megabytes / 1024
}
