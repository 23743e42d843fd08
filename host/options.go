package host

import (
	"cmp"
	"errors"
	"runtime"
	"time"

	"github.com/hashicorp/go-hclog"
)

// Options says how to load a plugin. The zero value is ready to use.
type Options struct {
	// CacheDir is a folder of its own for compiled code, which is made private to the user.
	// If it is empty or cannot be written, every load compiles.
	CacheDir string
	// Logger receives the plugin's log lines. The default discards them.
	Logger hclog.Logger
	Limits Limits
	// Settings returns the settings, which Extism calls config, of the plugin with this name.
	Settings func(name string) map[string]string
}

// MaxModuleBytes is the size of the largest module that loads. A plugin in Go takes 2 to 4 MB.
const MaxModuleBytes = 32 << 20

// Limits bounds what a plugin may use. A field left at zero takes its default.
type Limits struct {
	// Fuel is the work that one call may do. A unit pays for a function call, a turn of a loop or
	// a run of up to 100 instructions. The default, 50 million, lasts a fraction of a second.
	Fuel int64
	// FuelPerByte is added to Fuel for each byte of input, so that large calls are judged too.
	// The default is 500.
	FuelPerByte int64
	// Timeout ends a call that still has fuel. The default, 10 seconds, is far more than the fuel
	// for an everyday call lasts, so that a busy machine does not change a verdict.
	Timeout time.Duration
	// MemoryBytes bounds an instance's memory. The default, 128 MiB, lets a plugin in Go decode
	// the largest input.
	MemoryBytes int
	// OutputBytes bounds an answer. The default, 8 MiB, holds tens of thousands of findings.
	OutputBytes int
	// Instances is how many calls to the plugin run at once; others wait. The default is the
	// number of processors, at least 2 and at most 8.
	Instances int
	// Calls is how many calls an instance serves before it is replaced. The default is 50,000.
	Calls int
}

// Limits that no plugin has a reason to change.
const (
	maxInputBytes   = 16 << 20
	maxStackBytes   = 8 << 20 // by the meter's estimate: thousands of calls deep
	maxTableEntries = 1 << 18 // Go takes one for each function
	maxBlocks       = 1 << 16 // of Extism's memory, in one call
	maxVarBytes     = 1 << 20
	maxLogLines     = 32 // in one call
	maxLogBytes     = 1024

	pageBytes = 64 << 10
	minPages  = 16 // what Extism itself starts with
	maxPages  = 1 << 16
)

func (l Limits) withDefaults() (Limits, error) {
	if min(l.Fuel, l.FuelPerByte, int64(l.Timeout), int64(min(l.MemoryBytes, l.OutputBytes, l.Instances, l.Calls))) < 0 {
		return l, errors.New("a plugin limit is negative")
	}
	return Limits{
		// The caps only keep the sum from overflowing.
		Fuel:        min(cmp.Or(l.Fuel, 50_000_000), 1<<60),
		FuelPerByte: min(cmp.Or(l.FuelPerByte, 500), 1<<32),
		Timeout:     cmp.Or(l.Timeout, 10*time.Second),
		MemoryBytes: cmp.Or(l.MemoryBytes, 128<<20),
		OutputBytes: cmp.Or(l.OutputBytes, 8<<20),
		Instances:   cmp.Or(l.Instances, min(max(runtime.GOMAXPROCS(0), 2), 8)),
		Calls:       cmp.Or(l.Calls, 50_000),
	}, nil
}

func (l Limits) memoryPages() uint32 {
	return uint32(min(max(l.MemoryBytes/pageBytes, minPages), maxPages))
}
