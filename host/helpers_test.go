package host

import (
	"os"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

const passing = `{"findings":[]}`

// unruly returns testdata/unruly.wat with new exports: each key names the function that had the
// value's name. The key "start" makes a start section.
func unruly(tb testing.TB, roles map[string]string) []byte {
	tb.Helper()
	original, err := os.ReadFile("testdata/unruly.wasm")
	noError(tb, err)
	sections, err := wasmfile.Sections(original)
	noError(tb, err)
	wasm := []byte(wasmfile.Header)
	for _, section := range sections {
		if section.ID != wasmfile.Export {
			wasm = append(wasm, original[section.Start:section.End]...)
			continue
		}
		indexes := map[string][]byte{}
		var exports [][]byte
		export := func(name string, index []byte) {
			exports = append(exports, append(append(wasmfile.AppendSized(nil, name), 0), index...))
		}
		r := wasmfile.NewReader(section.Payload)
		r.Each(func() {
			name, _ := r.Name(), r.Byte()
			if indexes[name] = wasmfile.AppendUint(nil, r.Uint()); roles[name] == "" {
				export(name, indexes[name])
			}
		})
		for role, name := range roles {
			export(role, indexes[name])
		}
		wasm = wasmfile.AppendSection(wasm, wasmfile.Export, wasmfile.Vector(exports...))
		if name, ok := roles["start"]; ok {
			wasm = wasmfile.AppendSection(wasm, wasmfile.Start, indexes[name])
		}
	}
	return wasm
}

// checking loads the unruly module with one of its functions as check.
func checking(tb testing.TB, function string, options Options) *Plugin {
	tb.Helper()
	return load(tb, unruly(tb, map[string]string{"check": function}), options)
}

func load(tb testing.TB, wasm []byte, options Options) *Plugin {
	tb.Helper()
	plugin, err := Load(tb.Context(), wasm, options)
	noError(tb, err)
	tb.Cleanup(func() { noError(tb, plugin.Close()) })
	return plugin
}

func cached() Options { return Options{CacheDir: wasmtest.CacheDir()} }

// try returns only a check's error.
func try(tb testing.TB, plugin *Plugin, input string) error {
	_, err := plugin.Check(tb.Context(), []byte(input))
	return err
}

func noError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(tb testing.TB, err error, want string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		tb.Errorf("got error %v, want one with %q", err, want)
	}
}
