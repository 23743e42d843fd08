package daemon

import (
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"time"
)

const (
	// The daemon is idle once it allocates less than idleBytes in an idlePeriod.
	idlePeriod = 2 * time.Second
	idleBytes  = 1 << 20
	// sweepBytes of allocation make a sweep worth its while.
	sweepBytes = 4 << 20
)

// returnMemory hands back what compiling or a burst of calls leaves behind, at the start and
// whenever the daemon falls idle. Go would otherwise keep it for minutes.
func (s *Server) returnMemory() {
	debug.FreeOSMemory()
	swept, last := allocated(), allocated()
	for tick := time.Tick(idlePeriod); ; {
		select {
		case <-tick:
		case <-s.stopping.Done():
			return
		}
		now := allocated()
		if now-last < idleBytes && now-swept > sweepBytes {
			debug.FreeOSMemory()
			swept = now
		}
		last = now
	}
}

func allocated() uint64 {
	sample := []runtimemetrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	runtimemetrics.Read(sample)
	return sample[0].Value.Uint64()
}
