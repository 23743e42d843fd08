package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

// endless leaves only cancellation to stop a guest.
var endless = Limits{Fuel: 1 << 60, Timeout: time.Hour}

func TestMisbehaviourIsAnErrorThatNamesIt(t *testing.T) {
	for function, want := range map[string]string{
		"spin":             "out of fuel",
		"fork":             "out of fuel",
		"hoard_references": "out of fuel",
		"recurse":          "nest too deeply",
		"hoard_bytes":      "more than 16 MiB of Extism memory",
		"alloc_all":        "more than 16 MiB of Extism memory",
		"hoard_blocks":     "more than 65536 blocks",
		"hoard_vars":       "variables take more than 1 MiB",
		"silent":           "the output is empty",
		"trap":             "check failed: trap: unreachable",
		"exit":             "exited with status 0",
		"status":           "failed with status 7",
		"error":            `check failed: no \x1b[2J`,
		"wild_output":      "out of range",
		"wrapped_output":   "out of range",
	} {
		t.Run(function, func(t *testing.T) {
			plugin := checking(t, function, Options{Limits: Limits{Fuel: 5_000_000}})
			wantError(t, try(t, plugin, "no \x1b[2J\nsecond line"), want)
		})
	}
}

func TestHarmlessOutcomes(t *testing.T) {
	for _, function := range []string{"grow_memory", "grow_table", "recurse_10000", "corrupt_blocks", "sleep", "remember"} {
		t.Run(function, func(t *testing.T) {
			plugin := checking(t, function, Options{Limits: Limits{MemoryBytes: 4 << 20}})
			for range 3 {
				noError(t, try(t, plugin, "{}"))
			}
		})
	}
}

func TestBulkWorkIsChargedByItsSize(t *testing.T) {
	scarce := Options{Limits: Limits{Fuel: fuelSlice}}
	noError(t, try(t, checking(t, "pass", scarce), ""))
	for _, function := range []string{"fill", "copy", "fill_table", "random", "random_indirectly", "poll", "write_many", "alloc_large"} {
		t.Run(function, func(t *testing.T) {
			noError(t, try(t, checking(t, function, Options{}), ""))
			wantError(t, try(t, checking(t, function, scarce), ""), "out of fuel")
		})
	}
}

func TestLoadingIsMetered(t *testing.T) {
	for _, role := range []string{"start", "_initialize", "describe"} {
		_, err := Load(t.Context(), unruly(t, map[string]string{"check": "pass", role: "spin"}), Options{})
		wantError(t, err, "out of fuel")
	}
	// A start section is valid, and may call the host.
	noError(t, try(t, load(t, unruly(t, map[string]string{"check": "pass", "start": "pass"}), Options{}), ""))
}

func TestFuelGrowsWithTheInput(t *testing.T) {
	large := strings.Repeat(" ", 1<<20)
	noError(t, try(t, checking(t, "read_input", Options{Limits: Limits{Fuel: fuelSlice}}), large))
	wantError(t, try(t, checking(t, "read_input", Options{Limits: Limits{Fuel: fuelSlice, FuelPerByte: 1}}), large), "out of fuel")
}

func TestInputAndOutputLimits(t *testing.T) {
	padded := func(n int) string { return passing + strings.Repeat(" ", n-len(passing)) }
	echo := checking(t, "echo", Options{Limits: Limits{OutputBytes: 100}})
	noError(t, try(t, echo, padded(100)))
	wantError(t, try(t, echo, padded(101)), "output is larger than 100 bytes")

	pass := checking(t, "pass", Options{})
	noError(t, try(t, pass, padded(maxInputBytes)))
	wantError(t, try(t, pass, padded(maxInputBytes+1)), "input is larger than 16 MiB")
}

func TestDeadlineStopsAGuestThatHasFuel(t *testing.T) {
	plugin := checking(t, "fork", Options{Limits: Limits{Fuel: endless.Fuel, Timeout: time.Millisecond}})
	wantError(t, try(t, plugin, ""), "past its deadline of 1ms")
}

// signal is a log that reports each write.
type signal chan struct{}

func (s signal) Write(text []byte) (int, error) {
	s <- struct{}{}
	return len(text), nil
}

func TestSpinningGuestHoldsUpNobody(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	spinning, limits := make(signal, 1), endless
	limits.Instances = 1
	hanging := checking(t, "log_then_spin", Options{Limits: limits, Logger: hclog.New(&hclog.LoggerOptions{Output: spinning})})
	ctx, cancel := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	hang := func() {
		if _, err := hanging.Check(ctx, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want a cancellation", err)
		}
	}
	calls.Go(hang)
	<-spinning
	calls.Go(hang) // waits for the only instance

	runtime.GC()
	noError(t, try(t, checking(t, "pass", Options{}), ""))
	cancel()
	calls.Wait()
}

func TestNoNetwork(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the plugin reached the server") }))
	defer server.Close()
	wantError(t, try(t, checking(t, "http", Options{}), fmt.Sprintf(`{"url":%q}`, server.URL)), "plugins have no network")
}

func logTo(buffer *bytes.Buffer) Options {
	return Options{Logger: hclog.New(&hclog.LoggerOptions{Output: buffer, Level: hclog.Debug})}
}

func TestPrintingNeverReachesOurOutput(t *testing.T) {
	t.Setenv("EXTISM_ENABLE_WASI_OUTPUT", "1")
	ours, err := os.Create(filepath.Join(t.TempDir(), "output"))
	noError(t, err)
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	os.Stdout, os.Stderr = ours, ours

	var log bytes.Buffer
	noError(t, try(t, checking(t, "print", logTo(&log)), ""))
	noError(t, ours.Close())
	if leaked, err := os.ReadFile(ours.Name()); err != nil || len(leaked) > 0 {
		t.Errorf("our output holds %q, error %v", leaked, err)
	}
	if !strings.Contains(log.String(), "plugin=unruly text=keykey") {
		t.Errorf("the log holds %q", log.String())
	}
}

func TestLogIsBoundedAndEscaped(t *testing.T) {
	var log bytes.Buffer
	noError(t, try(t, checking(t, "log_input_often", logTo(&log)), "one\n[ERROR] forged \x1b[2J\u202e"+strings.Repeat("x", 10*maxLogBytes)))
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	if len(lines) != maxLogLines+1 || !strings.Contains(lines[maxLogLines], "logs too much") {
		t.Fatalf("%d lines, the last being %.200q", len(lines), lines[len(lines)-1])
	}
	if first := lines[0]; len(first) > maxLogBytes+200 || strings.ContainsAny(first, "\x1b\u202e") || !strings.Contains(first, "[WARN]") {
		t.Errorf("the first line has %d bytes: %.200q", len(first), first)
	}
}

func TestGoGuest(t *testing.T) {
	t.Setenv("SECRET", "not for plugins")
	secret := filepath.Join(t.TempDir(), "secret")
	noError(t, os.WriteFile(secret, []byte("not for plugins"), 0o600))
	options := cached()
	options.Limits.MemoryBytes = 32 << 20
	plugin := load(t, wasmtest.BuildGo(t, "./testdata/goguest"), options)

	for input, want := range map[string]string{"panic": "panic: on purpose", "exit": "exited with status 0", "hoard": "out of memory"} {
		wantError(t, try(t, plugin, input), want)
		noError(t, try(t, plugin, "snoop "+secret))
	}
	for range 2000 { // four times its memory, so its collector must be running
		noError(t, try(t, plugin, "litter"))
	}
}
