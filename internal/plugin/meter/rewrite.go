package meter

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
)

// Refuel is the function that a rewritten module imports. It is called with the fuel and the stack
// that are left, when either is negative. It returns the fuel to go on with, or traps.
var Refuel = Import{Module: "elfhost:meter", Name: "refuel", Signature: Signature{I64 + I64, I64}}

// Config says how to confine a module.
type Config struct {
	// StackBytes is the stack that calls in progress may take, by the meter's estimate.
	StackBytes int64
	// TableEntries bounds all tables together.
	TableEntries uint32
	// Bind says what becomes of an import, or why it is refused.
	Bind func(Import) (Binding, error)
}

// Binding says where calls to an import go, and what they cost beyond [CallPrice].
type Binding struct {
	// Module, if set, is the module to import the function from instead.
	Module string
	// ItemPrice, if set, is charged for each item that the i32 parameter at CountParam counts.
	ItemPrice  int64
	CountParam int
	// Errno, if set, is returned without calling the import, whose result must be an i32.
	Errno int32
}

// The functions that the meter adds for its own use.
const (
	helpRefuel = iota
	helpBytes
	helpEntries
	helpers
)

// rewriter builds the new module. Its functions are the module's imports, Refuel, the module's own
// functions, the helpers, then a stub for each import.
type rewriter struct {
	*Module
	Config
	out           [wasmfile.DataCount + 1]list
	typeIndexes   map[Signature]uint32
	shortForms    shortForms
	chargeOne     code
	totalLocals   int
	totalElements int
}

// list is a section in the making.
type list struct {
	count uint32
	items code
}

func (l *list) add(item []byte) {
	l.count++
	l.items = append(l.items, item...)
}

func (w *rewriter) fuelGlobal() uint32     { return w.globals }
func (w *rewriter) stackGlobal() uint32    { return w.globals + 1 }
func (w *rewriter) helper(n uint32) uint32 { return uint32(len(w.functions)) + 1 + n }

// function returns what stands for one of the module's functions. For an import that is its stub,
// so that it is paid for however it is reached: by a call, a table, an export or the start section.
func (w *rewriter) function(index uint32) uint32 {
	if int(index) < len(w.Imports) {
		return w.helper(helpers) + index
	}
	return index + 1
}

// Rewrite returns the metered module. It starts with no fuel.
func (m *Module) Rewrite(config Config) ([]byte, error) {
	w := &rewriter{Module: m, Config: config, typeIndexes: map[Signature]uint32{}, shortForms: newShortForms(m.globals)}
	w.chargeOne = w.charge(nil, 1)
	for id, section := range m.sections {
		w.out[id].items = make(code, 0, len(section)*5/4)
	}
	for _, signature := range m.types {
		w.addType(signature)
	}
	bindings, err := w.rewriteImports()
	if err != nil {
		return nil, err
	}
	var start []byte
	err = cmp.Or(
		m.read(wasmfile.Table, w.rewriteTables),
		m.each(wasmfile.Memory, w.copyMemory),
		m.each(wasmfile.Global, w.rewriteGlobal),
		m.each(wasmfile.Export, w.rewriteExport),
		m.read(wasmfile.Start, func(r *wasmfile.Reader) { start = w.rewriteFunctionIndex(nil, r) }),
		m.each(wasmfile.Element, w.rewriteElement),
		m.read(wasmfile.DataCount, func(r *wasmfile.Reader) { r.Uint() }),
		m.each(wasmfile.Data, w.copyData),
		w.rewriteCode(),
	)
	if err != nil {
		return nil, err
	}
	w.addCounters()
	for index, binding := range bindings {
		w.addStub(uint32(index), binding)
	}
	return w.encode(start), nil
}

func (w *rewriter) encode(start []byte) []byte {
	size := 0
	for _, section := range w.out {
		size += len(section.items) + 16
	}
	wasm := append(make([]byte, 0, size), wasmfile.Header...)
	for _, id := range sectionOrder {
		switch section := w.out[id]; {
		case id == wasmfile.Start && start != nil:
			wasm = wasmfile.AppendSection(wasm, id, start)
		case id == wasmfile.DataCount && w.sections[id] != nil:
			wasm = wasmfile.AppendSection(wasm, id, w.sections[id])
		case section.count > 0:
			count := wasmfile.AppendUint(nil, section.count)
			wasm = wasmfile.AppendUint(append(wasm, byte(id)), uint32(len(count)+len(section.items)))
			wasm = append(append(wasm, count...), section.items...)
		}
	}
	return wasm
}

func (w *rewriter) addType(signature Signature) {
	w.typeIndexes[signature] = w.out[wasmfile.Type].count
	params := wasmfile.AppendSized([]byte{functionType}, signature.Params)
	w.out[wasmfile.Type].add(wasmfile.AppendSized(params, signature.Results))
}

func (w *rewriter) typeIndex(signature Signature) uint32 {
	if _, ok := w.typeIndexes[signature]; !ok {
		w.addType(signature)
	}
	return w.typeIndexes[signature]
}

func (w *rewriter) rewriteImports() ([]Binding, error) {
	var bindings []Binding
	for _, imported := range w.Imports {
		binding, err := w.Bind(imported)
		if err != nil {
			return nil, err
		}
		imported.Module = cmp.Or(binding.Module, imported.Module)
		w.addImport(imported)
		bindings = append(bindings, binding)
	}
	w.addImport(Refuel)
	return bindings, nil
}

func (w *rewriter) addImport(imported Import) {
	names := wasmfile.AppendSized(wasmfile.AppendSized(nil, imported.Module), imported.Name)
	w.out[wasmfile.Import].add(code(names).indexed(kindFunction, w.typeIndex(imported.Signature)))
}

func (w *rewriter) rewriteCode() error {
	var body code
	next := len(w.Imports)
	err := w.each(wasmfile.Code, func(r *wasmfile.Reader) {
		if next == len(w.functions) {
			r.Failf("more bodies than functions")
			return
		}
		original := wasmfile.NewReader(r.Sized())
		body = w.rewriteBody(body[:0], original, w.signature(uint32(next)))
		if err := original.Err(); err != nil {
			r.Failf("function %d: %w", next, err)
		}
		w.addFunction(w.functions[next], body)
		next++
	})
	if err == nil && next < len(w.functions) {
		return fmt.Errorf("the module is truncated or damaged: function %d has no body", next)
	}
	return err
}

func (w *rewriter) addFunction(typeIndex uint32, body code) {
	w.out[wasmfile.Function].add(wasmfile.AppendUint(nil, typeIndex))
	bodies := &w.out[wasmfile.Code]
	bodies.count++
	bodies.items = wasmfile.AppendSized(bodies.items, []byte(body))
}

// addHelper adds a function without locals.
func (w *rewriter) addHelper(signature Signature, instructions code) {
	w.addFunction(w.typeIndex(signature), slices.Concat(code{0}, instructions, code{opEnd}))
}

// addCounters adds the two globals, and the helpers in the order of their constants.
func (w *rewriter) addCounters() {
	const mutable = 1
	for _, initial := range []int64{0, w.StackBytes} {
		w.out[wasmfile.Global].add(code{I64[0], mutable}.i64(initial).op(opEnd))
	}
	refuel := code{}.indexed(opGlobalGet, w.fuelGlobal()).indexed(opGlobalGet, w.stackGlobal())
	w.addHelper(Signature{}, refuel.indexed(opCall, uint32(len(w.Imports))).indexed(opGlobalSet, w.fuelGlobal()))
	w.addHelper(Signature{I32, I32}, w.chargeBy(nil, 0, 1, bytesShift).indexed(opLocalGet, 0))
	w.addHelper(Signature{I32, I32}, w.chargeBy(nil, 0, 1, 0).indexed(opLocalGet, 0))
}

// addStub adds the function that pays for an import and then calls it.
func (w *rewriter) addStub(index uint32, binding Binding) {
	signature := w.signature(index)
	stub := w.charge(nil, CallPrice)
	if binding.Errno != 0 {
		w.addHelper(signature, wasmfile.AppendInt(stub.op(opI32Const), int64(binding.Errno)))
		return
	}
	if binding.ItemPrice != 0 {
		stub = w.chargeBy(stub, uint32(binding.CountParam), binding.ItemPrice, 0)
	}
	for param := range len(signature.Params) {
		stub = stub.indexed(opLocalGet, uint32(param))
	}
	w.addHelper(signature, stub.indexed(opCall, index))
}
