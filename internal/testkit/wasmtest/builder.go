package wasmtest

import "github.com/elfhost/elfhost/internal/plugin/wasmfile"

// Encoded instructions and types.
const (
	unreachable = "\x00"
	loop        = "\x03\x40"
	ifThen      = "\x04\x40"
	orElse      = "\x05"
	end         = "\x0b"
	br          = "\x0c"
	ret         = "\x0f"
	load8       = "\x2d\x00\x00"
	equal       = "\x46"
	less        = "\x49"
	greater     = "\x4b"
	add         = "\x6a"
	add64       = "\x7c"
	narrow      = "\xa7"
	widen       = "\xad"

	i32 = "\x7f"
	i64 = "\x7e"
)

// Calls to the functions of every module built here, in the order of their indexes.
const (
	callAlloc       = "\x10\x00"
	callStore       = "\x10\x01"
	callOutputSet   = "\x10\x02"
	callInputLength = "\x10\x03"
	callInputLoad   = "\x10\x04"
	callOutput      = "\x10\x05"
	callInputHolds  = "\x10\x06"
)

// The locals of the two helpers, which both take a text in the module's memory.
const (
	getText, getLength = "\x20\x00", "\x20\x01"
	getIndex, setIndex = "\x20\x02", "\x21\x02"
	getStart, setStart = "\x20\x03", "\x21\x03"
	getBlock, setBlock = "\x20\x04", "\x21\x04"

	helperLocals = "\x02\x02" + i32 + "\x01" + i64
	zero, one    = "\x41\x00", "\x41\x01"
	textByte     = getText + getIndex + add + load8
	nextIndex    = getIndex + one + add + setIndex
)

// outputBody copies the text to a new block, and makes that the output.
const outputBody = helperLocals +
	getLength + widen + callAlloc + setBlock +
	loop + getIndex + getLength + less + ifThen +
	getBlock + getIndex + widen + add64 + textByte + callStore + nextIndex + br + "\x01" +
	end + end +
	getBlock + getLength + widen + callOutputSet + end

// inputHoldsBody looks for the text at each start in the input.
const inputHoldsBody = helperLocals + loop +
	getIndex + getLength + equal + ifThen + one + ret + end +
	getStart + getLength + add + callInputLength + narrow + greater + ifThen + zero + ret + end +
	getStart + getIndex + add + widen + callInputLoad + textByte + equal +
	ifThen + nextIndex + orElse + zero + setIndex + getStart + one + add + setStart + end +
	br + "\x00" + end + unreachable + end

// builder collects the texts that a module's code refers to.
type builder struct{ data []byte }

func (b *builder) output(text string) string     { return b.text(text) + callOutput }
func (b *builder) inputHolds(text string) string { return b.text(text) + callInputHolds }

// text stores a text, and returns code that pushes its address and length.
func (b *builder) text(text string) string {
	address := len(b.data)
	b.data = append(b.data, text...)
	return constant(address) + constant(len(text))
}

func constant(n int) string { return string(wasmfile.AppendInt([]byte{0x41}, int64(n))) }

func ifElse(condition, yes, no string) string { return condition + ifThen + yes + orElse + no + end }

// module returns a plugin whose second export runs the instructions.
func (b *builder) module(description, export, instructions string) []byte {
	exportBody := func(instructions string) string { return "\x00" + instructions + zero + end }
	functions := []struct{ imported, exported, params, results, body string }{
		{imported: "alloc", params: i64, results: i64},
		{imported: "store_u8", params: i64 + i32},
		{imported: "output_set", params: i64 + i64},
		{imported: "input_length", results: i64},
		{imported: "input_load_u8", params: i64, results: i32},
		{params: i32 + i32, body: outputBody},
		{params: i32 + i32, results: i32, body: inputHoldsBody},
		{exported: "describe", results: i32, body: exportBody(b.output(description))},
		{exported: export, results: i32, body: exportBody(instructions)},
	}
	sized := wasmfile.AppendSized[string]
	var sections [wasmfile.Data + 1][][]byte
	put := func(id wasmfile.ID, item []byte) { sections[id] = append(sections[id], item) }
	for index, f := range functions {
		put(wasmfile.Type, sized(sized([]byte{0x60}, f.params), f.results))
		if f.imported != "" {
			put(wasmfile.Import, append(sized(sized(nil, "extism:host/env"), f.imported), 0, byte(index)))
			continue
		}
		put(wasmfile.Function, []byte{byte(index)})
		put(wasmfile.Code, sized(nil, f.body))
		if f.exported != "" {
			put(wasmfile.Export, append(sized(nil, f.exported), 0, byte(index)))
		}
	}
	put(wasmfile.Memory, wasmfile.AppendUint([]byte{0}, uint32(len(b.data)>>16+1)))
	put(wasmfile.Data, wasmfile.AppendSized([]byte("\x00"+zero+end), b.data))

	wasm := []byte(wasmfile.Header)
	for id, items := range sections {
		if len(items) > 0 {
			wasm = wasmfile.AppendSection(wasm, wasmfile.ID(id), wasmfile.Vector(items...))
		}
	}
	return wasm
}
