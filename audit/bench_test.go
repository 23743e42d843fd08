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

// BenchmarkWrite compares storing an event, synced, with only encoding it.
func BenchmarkWrite(b *testing.B) {
	const batch = 500
	l, _ := openLog(b, b.TempDir(), Options{})
	event := call(0)
	var encoding, recording, storing float64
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
		storing += timed(func() { must(b, l.Flush(b.Context())) })
	}
	b.ReportMetric(recording/encoding, "record/encode")
	b.ReportMetric(storing/encoding, "store/encode")
	b.ReportMetric(storing/float64(b.N*batch), "ns/record")
}

// BenchmarkGrowth compares a log of a million records with one of a tenth of that.
func BenchmarkGrowth(b *testing.B) {
	const small, large = 100_000, 1_000_000
	for b.Loop() {
		l, _ := openLog(b, b.TempDir(), Options{})
		measure := func(more int) (recent, verifying, memory float64) {
			recordCalls(b, l, more)
			recent = timed(func() {
				for range 100 {
					list(b, l, Query{Newest: true, Limit: 50})
				}
			})
			return recent, timed(func() { verify(b, l) }), peakMegabytes()
		}
		recent, verifying, memory := measure(small)
		recentLater, verifyingLater, memoryLater := measure(large - small)
		b.ReportMetric(recentLater/recent, "recent-10x/1x")
		b.ReportMetric(verifyingLater/verifying, "verify-10x/1x")
		if memory > 0 {
			b.ReportMetric(memoryLater/memory, "memory-10x/1x")
			b.ReportMetric(memoryLater, "peak-MB")
		}
		b.ReportMetric(float64(len(list(b, l, Query{Tail: 1})[0].Raw)), "B/record")
		b.ReportMetric(float64(l.Stats().Bytes)/large, "disk-B/record")
	}
}

// peakMegabytes is the most resident memory so far, mapped files included. It is zero off Linux.
func peakMegabytes() (megabytes float64) {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &megabytes)
	return megabytes / 1024
}
