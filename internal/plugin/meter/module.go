// Package meter rewrites a WebAssembly 2.0 module so that it counts its own work and stack, and
// calls the host whenever either runs out.
//
// The counters are globals and functions added after the module's own. Every index that the
// module uses is checked against what it declared, so it cannot name them. Type checking is left
// to the runtime, which validates the result.
package meter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
)

// Bounds on what a module declares. Each costs the compiler far more memory than it takes in the file.
const (
	maxLocals       = 50_000 // in one function, as in browsers
	maxTotalLocals  = 4_000_000
	maxArity        = 1_000 // parameters, or results, of one type
	maxTypes        = 100_000
	maxFunctions    = 100_000
	maxImports      = 1_000
	maxGlobals      = 10_000
	maxTables       = 100
	maxDataSegments = 200_000 // Go writes up to 100,000
)

// The value types, as a [Signature] spells them.
const (
	I32 = "\x7f"
	I64 = "\x7e"

	valueTypes     = I32 + I64 + "\x7d\x7c\x7b" + referenceTypes
	referenceTypes = "\x70\x6f"
)

// Signature is a function's type, with one byte for each value.
type Signature struct{ Params, Results string }

// Import is a function that a module needs from its host.
type Import struct {
	Module, Name string
	Signature
}

func (i Import) String() string { return i.Module + "." + i.Name }

// Module is a module whose declarations have been read.
type Module struct {
	Imports []Import
	// Exports holds the exported functions.
	Exports map[string]Signature

	sections  [wasmfile.DataCount + 1][]byte
	types     []Signature
	functions []uint32 // the type of each function, imported ones first
	globals   uint32
}

// sectionOrder is the order that the format prescribes.
var sectionOrder = []wasmfile.ID{
	wasmfile.Type, wasmfile.Import, wasmfile.Function, wasmfile.Table, wasmfile.Memory, wasmfile.Global,
	wasmfile.Export, wasmfile.Start, wasmfile.Element, wasmfile.DataCount, wasmfile.Code, wasmfile.Data,
}

// The kinds of import and export that matter here.
const (
	kindFunction = 0
	kindGlobal   = 3
)

const functionType = 0x60

// Parse reads a module's types, imports and exports. Custom sections are dropped: the indexes
// and offsets in them would be wrong after rewriting.
func Parse(wasm []byte) (*Module, error) {
	sections, err := wasmfile.Sections(wasm)
	if err != nil {
		return nil, err
	}
	m := &Module{Exports: map[string]Signature{}}
	allowed := sectionOrder
	for _, section := range sections {
		if section.ID == wasmfile.Custom {
			continue
		}
		at := slices.Index(allowed, section.ID)
		if at < 0 {
			return nil, fmt.Errorf("the %s section is repeated, out of order or not part of WebAssembly 2.0", section.ID)
		}
		allowed = allowed[at+1:]
		m.sections[section.ID] = section.Payload
	}
	err = cmp.Or(
		m.each(wasmfile.Type, m.readType),
		m.each(wasmfile.Import, m.readImport),
		m.each(wasmfile.Function, m.readFunction),
		m.each(wasmfile.Global, m.readGlobal),
		m.each(wasmfile.Export, m.readExport),
	)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// read hands a section, if the module has it, to a function that must read all of it.
func (m *Module) read(id wasmfile.ID, contents func(*wasmfile.Reader)) error {
	if m.sections[id] == nil {
		return nil
	}
	r := wasmfile.NewReader(m.sections[id])
	if contents(r); r.More() {
		r.Failf("bytes are left over")
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("in the %s section: %w", id, err)
	}
	return nil
}

// each is read for a section that is a list.
func (m *Module) each(id wasmfile.ID, item func(*wasmfile.Reader)) error {
	return m.read(id, func(r *wasmfile.Reader) { r.Each(func() { item(r) }) })
}

func (m *Module) readType(r *wasmfile.Reader) {
	if form := r.Byte(); form != functionType {
		unsupported(r, "type", uint32(form))
	}
	m.types = append(m.types, Signature{Params: readValueTypes(r), Results: readValueTypes(r)})
	atMost(r, len(m.types), maxTypes, "types")
}

func (m *Module) readImport(r *wasmfile.Reader) {
	imported := Import{Module: r.Name(), Name: r.Name()}
	if r.Byte() != kindFunction {
		r.Failf("unknown import %.200q: only functions can be imported", imported)
	}
	if m.readFunction(r); r.Err() == nil {
		imported.Signature = m.signature(uint32(len(m.Imports)))
		m.Imports = append(m.Imports, imported)
	}
	atMost(r, len(m.Imports), maxImports, "imports")
}

func (m *Module) readFunction(r *wasmfile.Reader) {
	if index := readIndex(r, len(m.types), "type"); r.Err() == nil {
		m.functions = append(m.functions, index)
	}
	atMost(r, len(m.functions), maxFunctions, "functions")
}

func (m *Module) readGlobal(r *wasmfile.Reader) {
	readValueType(r, valueTypes)
	r.Byte() // whether it is mutable
	m.readConstant(r)
	m.globals++
	atMost(r, int(m.globals), maxGlobals, "globals")
}

func (m *Module) readExport(r *wasmfile.Reader) {
	switch name := r.Name(); r.Byte() {
	case kindFunction:
		if index := readIndex(r, len(m.functions), "function"); r.Err() == nil {
			m.Exports[name] = m.signature(index)
		}
	case kindGlobal:
		readIndex(r, int(m.globals), "global")
	default:
		r.Uint()
	}
}

func (m *Module) signature(function uint32) Signature { return m.types[m.functions[function]] }

func readValueTypes(r *wasmfile.Reader) string {
	var types []byte
	r.Each(func() {
		types = append(types, readValueType(r, valueTypes))
		atMost(r, len(types), maxArity, "parameters or results")
	})
	return string(types)
}

func readValueType(r *wasmfile.Reader, allowed string) byte {
	b := r.Byte()
	if strings.IndexByte(allowed, b) < 0 {
		unsupported(r, "value type", uint32(b))
	}
	return b
}

// readIndex reads the index of one of count things.
func readIndex(r *wasmfile.Reader, count int, what string) uint32 {
	index := r.Uint()
	if uint64(index) >= uint64(count) {
		r.Failf("%s %d does not exist", what, index)
		return 0
	}
	return index
}

func atMost(r *wasmfile.Reader, n, limit int, what string) {
	if n > limit {
		r.Failf("more than %d %s", limit, what)
	}
}

func unsupported(r *wasmfile.Reader, what string, code uint32) {
	r.Failf("%s %#x is not part of WebAssembly 2.0", what, code)
}
