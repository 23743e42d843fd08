package meter

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
)

const testTableEntries = 1000

func rewrite(wasm []byte) ([]byte, error) {
	module, err := Parse(wasm)
	if err != nil {
		return nil, err
	}
	bind := func(Import) (Binding, error) { return Binding{}, nil }
	return module.Rewrite(Config{StackBytes: 1 << 20, TableEntries: testTableEntries, Bind: bind})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// machine runs modules, and gives the meter no fuel in advance, so that spent is exact.
type machine struct {
	wazero.Runtime
	spent, limit int64
	stopped      bool
}

func newMachine(t *testing.T, config wazero.RuntimeConfig, limit int64) *machine {
	m := &machine{Runtime: wazero.NewRuntimeWithConfig(t.Context(), config.WithMemoryLimitPages(8)), limit: limit}
	t.Cleanup(func() { _ = m.Close(context.Background()) })
	refuel := func(fuel, stack int64) int64 {
		if m.spent -= fuel; m.spent > m.limit || stack < 0 {
			m.stopped = true
			panic("stopped by the meter")
		}
		return 0
	}
	twice := func(n int32) int32 { return 2 * n }
	must(m.NewHostModuleBuilder(Refuel.Module).NewFunctionBuilder().WithFunc(refuel).Export(Refuel.Name).Instantiate(t.Context()))
	must(m.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(twice).Export("twice").Instantiate(t.Context()))
	return m
}

func (m *machine) start(t *testing.T, wasm []byte) (api.Module, error) {
	return m.InstantiateWithConfig(t.Context(), wasm, wazero.NewModuleConfig().WithName("").WithStartFunctions())
}

// outcomes calls each export that takes an i32, and lists the results, the traps and the final memory.
func outcomes(t *testing.T, module api.Module, exports map[string]Signature) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(exports)) {
		// wazero cannot call an import that is exported again, and references are addresses.
		if exports[name] != (Signature{I32, I32}) || name == "reexported" {
			continue
		}
		for _, argument := range []int32{0, 1, 2, 3, 4, 5, 6, 7, 11, -1, 1 << 20} {
			results, err := module.ExportedFunction(name).Call(t.Context(), api.EncodeI32(argument))
			outcome, _, _ := strings.Cut(fmt.Sprint(err), "\n")
			if err == nil {
				outcome = fmt.Sprint(api.DecodeI32(results[0]))
			}
			list = append(list, fmt.Sprintf("%s(%d) = %s", name, argument, outcome))
		}
	}
	if memory := module.ExportedMemory("memory"); memory != nil {
		contents, _ := memory.Read(0, min(memory.Size(), 512))
		list = append(list, fmt.Sprintf("memory = %x", contents))
	}
	return list
}

// mayPadVectorOpcode reports whether a module may spell a vector opcode with more bytes than it
// needs. wazero misreads that, so its run of the original is no reference.
func mayPadVectorOpcode(wasm []byte) bool {
	for i := range len(wasm) - 2 {
		if wasm[i] == opVector && wasm[i+1] >= 0x80 && wasm[i+2] != 0x01 {
			return true
		}
	}
	return false
}

// compare runs a module with and without the meter, and returns how many outcomes it compared.
func compare(t *testing.T, config wazero.RuntimeConfig, original []byte) int {
	metered, err := rewrite(original)
	if err != nil {
		return 0
	}
	m := newMachine(t, config, 100_000)
	if _, err := m.CompileModule(t.Context(), original); err != nil {
		return 0
	}
	hasReference := !mayPadVectorOpcode(original)
	if _, err := m.CompileModule(t.Context(), metered); err != nil && hasReference {
		t.Fatalf("a valid module became invalid: %v", err)
	}
	after, err := m.start(t, metered)
	if err != nil {
		return 0
	}
	exports := must(Parse(original)).Exports
	got := outcomes(t, after, exports)
	if m.stopped || !hasReference {
		return 0 // the original might never end, or be misread
	}
	want := outcomes(t, must(m.start(t, original)), exports)
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("with the meter %s, without it %s", got[i], want[i])
		}
	}
	return len(want)
}

func TestRewritingPreservesBehaviour(t *testing.T) {
	if n := compare(t, wazero.NewRuntimeConfig(), must(os.ReadFile("testdata/tour.wasm"))); n != 8*11+1 {
		t.Errorf("compared %d outcomes, want those of 8 exports and the memory", n)
	}
}

// Any input is refused or rewritten; what was valid stays valid, ends, and does the same.
func FuzzRewrite(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/tour.wasm")))
	f.Fuzz(func(t *testing.T, wasm []byte) {
		// Custom sections are not the meter's to check, and wazero trusts the counts in them.
		sections, _ := wasmfile.Sections(wasm)
		if !slices.ContainsFunc(sections, func(s wasmfile.Section) bool { return s.ID == wasmfile.Custom }) {
			compare(t, wazero.NewRuntimeConfigInterpreter(), wasm)
		}
	})
}

// FuzzRewriteBody reaches instructions more often than FuzzRewrite, whose mutations break sizes.
func FuzzRewriteBody(f *testing.F) {
	f.Add("\x03\x40\x0c\x00\x0b")
	f.Add(dispatching(jump(2, 2), jump(0, 1), ""))
	f.Add("\x20\x00\x04\x40\x41\x07\x0f\x05\x20\x00\x24\x00\x0b")
	f.Add("\x02\x40\x20\x00\x0e\x01\x00\x00\x0b\x41\x00\x20\x00\x41\x09\xfc\x0b\x00")
	f.Add("\x20\x00\xfd\x11\xfd\xa0\x01\xfd\x1b\x02\x21\x00")
	f.Fuzz(func(t *testing.T, instructions string) {
		compare(t, wazero.NewRuntimeConfigInterpreter(), withBody(noLocals, instructions).encode())
	})
}

// sections is a module, as the payload of each section.
type sections map[wasmfile.ID]string

const noLocals = "\x00"

// withBody returns a module with a memory, a global and the export "run", which runs the
// instructions and returns its parameter.
func withBody(locals, instructions string) sections {
	return sections{
		wasmfile.Type:     "\x01\x60\x01\x7f\x01\x7f",
		wasmfile.Function: "\x01\x00",
		wasmfile.Memory:   "\x01\x00\x01",
		wasmfile.Global:   "\x01\x7f\x01\x41\x00\x0b",
		wasmfile.Export:   "\x01\x03run\x00\x00",
		wasmfile.Code:     string(wasmfile.AppendSized([]byte{1}, locals+instructions+"\x20\x00\x0b")),
	}
}

func (s sections) with(id wasmfile.ID, payload string) sections {
	changed := maps.Clone(s)
	changed[id] = payload
	return changed
}

func (s sections) encode() []byte {
	wasm := []byte(wasmfile.Header)
	for _, id := range sectionOrder {
		if payload, ok := s[id]; ok {
			wasm = wasmfile.AppendSection(wasm, id, []byte(payload))
		}
	}
	return wasm
}

func number(n int) string { return string(wasmfile.AppendUint(nil, uint32(n))) }

func repeated(n int, item string) string { return number(n) + strings.Repeat(item, n) }

func TestLongCodeIsChargedByItsLength(t *testing.T) {
	const instructions = 10_000
	nops := strings.Repeat("\x01", 10)
	for name, piece := range map[string]string{
		"straight":                  nops,
		"jumping over dead code":    nops + "\x02\x40\x0c\x00" + strings.Repeat("\x01", maxRun) + "\x0b",
		"by a table over dead code": nops + "\x02\x40\x41\x00\x0e\x00\x00" + strings.Repeat("\x01", maxRun) + "\x0b",
		"past an if that is false":  nops + "\x41\x00\x04\x40" + strings.Repeat("\x01", maxRun) + "\x0b",
		"through an else":           "\x41\x00\x04\x40" + strings.Repeat("\x01", maxRun) + "\x05" + nops + "\x0b",
		"past an else":              "\x41\x01\x04\x40" + nops + "\x05" + strings.Repeat("\x01", maxRun) + "\x0b",
	} {
		m := newMachine(t, wazero.NewRuntimeConfigInterpreter(), 1<<40)
		module := must(m.start(t, must(rewrite(withBody(noLocals, strings.Repeat(piece, instructions/len(nops))).encode()))))
		must(module.ExportedFunction("run").Call(t.Context(), 0))
		if m.spent < instructions/maxRun {
			t.Errorf("%s: %d instructions cost %d units", name, instructions, m.spent)
		}
	}
}

func TestEveryWayOutGivesTheStackBack(t *testing.T) {
	for name, way := range map[string]string{
		"end": "", "return": "\x02\x40\x20\x00\x0f\x0b", "br": "\x20\x00\x0c\x00", "br_table": "\x20\x00\x20\x00\x0e\x00\x00",
	} {
		m := newMachine(t, wazero.NewRuntimeConfigInterpreter(), 1<<40)
		// One frame with this many locals takes more than half of the stack.
		run := must(m.start(t, must(rewrite(withBody("\x01"+number(40_000)+I32, way).encode())))).ExportedFunction("run")
		for range 2 {
			if _, err := run.Call(t.Context(), 0); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

// wazero reads only the first byte of a vector opcode, and would run the rest as instructions.
func TestPaddedOpcodeCannotHideCode(t *testing.T) {
	vector := func(lane string) string { return strings.Repeat(lane, 16) }
	const keepFirstLane = "\xfd\x1b\x00\x21\x00"
	for name, padded := range map[string]string{
		"v128.const":            "\xfd\x8c\x00" + vector("\x03"),
		"v128.and":              "\xfd\x0c" + vector("\x07") + "\xfd\x0c" + vector("\x0b") + "\xfd\xce\x00",
		"i32x4.add, in 5 bytes": "\xfd\x0c" + vector("\x01") + "\xfd\x0c" + vector("\x02") + "\xfd\xae\x81\x80\x80\x00",
	} {
		original := withBody(noLocals, padded+keepFirstLane).encode()
		if !mayPadVectorOpcode(original) {
			t.Errorf("%s: the padding was not noticed", name)
		}
		m := newMachine(t, wazero.NewRuntimeConfig(), 100)
		module := must(m.start(t, must(rewrite(original))))
		if got := must(module.ExportedFunction("run").Call(t.Context(), 0)); got[0] != 0x03030303 {
			t.Errorf("%s: got %#x", name, got[0])
		}
	}
}

func TestRefusals(t *testing.T) {
	plain := withBody(noLocals, "")
	for _, c := range []struct {
		module sections
		want   string
	}{
		// Each of these would name a part of the meter.
		{withBody(noLocals, "\x42\x00\x24\x01"), "global 1 does not exist"},
		{withBody(noLocals, "\x10\x01"), "function 1 does not exist"},
		{withBody(noLocals, "\xd2\x01\x1a"), "function 1 does not exist"},
		{withBody(noLocals, "\x02\x01\x0b"), "type 1 does not exist"},
		{withBody(noLocals, "\x41\x00\x11\x01\x00"), "type 1 does not exist"},
		{withBody(noLocals, "\x20\x00\x0c\x01"), "label 1 does not exist"},
		{withBody(noLocals, "\x20\x00\x0b"), "bytes follow its end"},
		{plain.with(wasmfile.Export, "\x01\x01g\x03\x01"), "global 1 does not exist"},
		{plain.with(wasmfile.Export, "\x01\x01f\x00\x01"), "function 1 does not exist"},
		{plain.with(wasmfile.Start, "\x01"), "function 1 does not exist"},
		{plain.with(wasmfile.Element, "\x01\x01\x00\x01\x01"), "function 1 does not exist"},

		{withBody(noLocals, "\x12\x00"), "instruction 0x12 is not part of WebAssembly 2.0"}, // a tail call
		{withBody(noLocals, "\xfe\x03\x00"), "instruction 0xfe is not part"},                // an atomic
		{withBody(noLocals, "\xfd\x80\x02"), "instruction 0xfd 0x100 is not part"},          // relaxed SIMD
		{withBody(noLocals, "\x41\x00\x28\x42\x00\x00"), "alignment 0x42"},                  // a second memory
		{plain.with(wasmfile.Memory, "\x01\x03\x01\x01"), "shared or 64-bit memory"},
		{plain.with(wasmfile.Import, "\x01\x03env\x03mem\x02\x00\x01"), `unknown import "env.mem"`},
		{plain.with(wasmfile.Function, "\x02\x00\x00"), "function 1 has no body"},
		{plain.with(wasmfile.Data, number(1<<31-1)), "in the data section: it ends too early"},
		{plain.with(wasmfile.DataCount, "\x00\x00"), "in the data count section: bytes are left over"},
		{withBody("\x01"+number(3_000_000)+I64, ""), "more than 50000 locals"},
		{withBody("\x02\xff\xff\xff\xff\x0f"+I64+"\x02"+I64, ""), "more than 50000 locals"},
	} {
		if _, err := rewrite(c.module.encode()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestBoundsOnDeclarations(t *testing.T) {
	plain := withBody(noLocals, "").with(wasmfile.Export, "\x00")
	functions := func(n int, locals string) sections {
		body := string(wasmfile.AppendSized(nil, locals+"\x20\x00\x0b"))
		return plain.with(wasmfile.Function, repeated(n, "\x00")).with(wasmfile.Code, repeated(n, body))
	}
	listOf := func(id wasmfile.ID, item string) func(int) sections {
		return func(n int) sections { return plain.with(id, repeated(n, item)) }
	}
	for _, c := range []struct {
		what   string
		limit  int
		module func(n int) sections
	}{
		{"locals", maxLocals, func(n int) sections { return functions(1, "\x01"+number(n)+I32) }},
		{"locals in all", maxTotalLocals / maxLocals, func(n int) sections { return functions(n, "\x01"+number(maxLocals)+I32) }},
		{"functions", maxFunctions, func(n int) sections { return functions(n, noLocals) }},
		{"parameters or results", maxArity, func(n int) sections { return plain.with(wasmfile.Type, "\x01\x60"+repeated(n, I32)+"\x00") }},
		{"table entries", testTableEntries, func(n int) sections { return plain.with(wasmfile.Table, "\x01\x70\x00"+number(n)) }},
		{"table entries", testTableEntries - 1, func(n int) sections { return plain.with(wasmfile.Element, "\x01\x01\x00"+repeated(n, "\x00")) }},
		{"types", maxTypes, listOf(wasmfile.Type, "\x60\x00\x00")},
		{"imports", maxImports, listOf(wasmfile.Import, "\x01a\x01b\x00\x00")},
		{"globals", maxGlobals, listOf(wasmfile.Global, "\x7f\x00\x41\x00\x0b")},
		{"tables", maxTables, listOf(wasmfile.Table, "\x70\x00\x00")},
		{"data segments", maxDataSegments, listOf(wasmfile.Data, "\x01\x00")},
	} {
		if _, err := rewrite(c.module(c.limit).encode()); err != nil {
			t.Errorf("%s at the limit: %v", c.what, err)
		}
		if _, err := rewrite(c.module(c.limit + 1).encode()); err == nil || !strings.HasSuffix(err.Error(), c.what) {
			t.Errorf("%s past the limit: %v", c.what, err)
		}
	}
}
