package host

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

type closeCounter struct{ closes int }

func (c *closeCounter) Close() error {
	c.closes++
	return nil
}

func TestSlotClosesAValueOnceItsLastCallerLeaves(t *testing.T) {
	var slot Slot[*closeCounter]
	var first, second, late closeCounter
	want := func(closes [3]int) {
		t.Helper()
		if got := [3]int{first.closes, second.closes, late.closes}; got != closes {
			t.Errorf("closed %v times, want %v", got, closes)
		}
	}
	if _, _, ok := slot.Acquire(); ok {
		t.Error("an empty slot has a value")
	}
	slot.Swap(&first)
	_, release, _ := slot.Acquire()
	slot.Swap(&second)
	want([3]int{0, 0, 0})
	release()
	want([3]int{1, 0, 0})
	noError(t, slot.Close())
	slot.Swap(&late)
	noError(t, slot.Close())
	want([3]int{1, 1, 1})
	if _, _, ok := slot.Acquire(); ok {
		t.Error("a closed slot has a value")
	}
}

func TestSwapsUnderLoad(t *testing.T) {
	var slot Slot[*Plugin]
	swap := func(generation int) {
		version := strconv.Itoa(generation)
		plugin, err := Load(t.Context(), wasmtest.Firewall("a", version, sdk.Finding{Verdict: sdk.Deny, Rule: version}), Options{})
		noError(t, err)
		slot.Swap(plugin)
	}
	swap(0)
	var done atomic.Bool
	var calls atomic.Int64
	var callers sync.WaitGroup
	stopCallers := func() {
		done.Store(true)
		callers.Wait()
	}
	defer stopCallers()
	for range 3 {
		callers.Go(func() {
			for !done.Load() {
				plugin, release, _ := slot.Acquire()
				findings, err := plugin.Check(t.Context(), []byte("{}"))
				if version := plugin.Description().Version; err != nil || len(findings) != 1 || findings[0].Rule != version {
					t.Errorf("version %s answered %v, %v", version, findings, err)
					done.Store(true)
				}
				release()
				calls.Add(1)
				runtime.Gosched()
			}
		})
	}
	heapBefore, codeBefore := footprint()
	swaps := 200
	if testing.Short() {
		swaps = 20
	}
	for generation := range swaps {
		swap(generation + 1)
	}
	stopCallers()
	// A generation that stayed would hold over 1 MiB of heap, and several pages of code.
	heap, code := footprint()
	if heap-heapBefore > 16<<20 || code-codeBefore > 200<<12 || calls.Load() == 0 {
		t.Errorf("after %d calls the heap has grown by %d bytes, and code by %d", calls.Load(), heap-heapBefore, code-codeBefore)
	}
	noError(t, slot.Close())
}

// footprint returns the bytes of live heap and, on Linux, of executable memory.
func footprint() (heap, code int64) {
	for range 5 { // wazero unmaps code in finalizers, some of which wait for others
		runtime.GC()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	status, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(status)) {
		if fields := strings.Fields(line); strings.Contains(fields[1], "x") {
			from, to, _ := strings.Cut(fields[0], "-")
			start, _ := strconv.ParseUint(from, 16, 64)
			end, _ := strconv.ParseUint(to, 16, 64)
			code += int64(end - start)
		}
	}
	return int64(stats.HeapAlloc), code
}
