package wasmtest

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
)

//go:embed testdata/empty/main.go
var emptyGuest []byte

// BuildGo builds a Go package, or one file, as a plugin.
func BuildGo(tb testing.TB, target string) []byte {
	tb.Helper()
	output := filepath.Join(tb.TempDir(), "plugin.wasm")
	build := exec.CommandContext(tb.Context(), "go", "build",
		"-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-o", output, target)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if printed, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("building %s: %v\n%s", target, err, printed)
	}
	wasm, err := os.ReadFile(output)
	must(tb, err)
	return wasm
}

// EmptyCall returns the yardstick of the benchmarks: one call, through plain Extism with no meter,
// to a Go guest that reads nothing. The function is for one goroutine at a time.
func EmptyCall(tb testing.TB) func() {
	tb.Helper()
	source := filepath.Join(tb.TempDir(), "main.go")
	must(tb, os.WriteFile(source, emptyGuest, 0o600))
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: BuildGo(tb, source)}}}
	config := extism.PluginConfig{EnableWasi: true, ModuleConfig: wazero.NewModuleConfig().WithSysNanotime()}
	plugin, err := extism.NewPlugin(context.Background(), manifest, config, nil)
	must(tb, err)
	tb.Cleanup(func() { must(tb, plugin.Close(context.Background())) })
	call := func() {
		if _, _, err := plugin.Call("empty", nil); err != nil {
			tb.Fatal(err)
		}
	}
	call() // starts the guest's runtime
	return call
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
