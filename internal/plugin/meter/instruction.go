package meter

import (
	"strings"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
)

// The opcodes that the meter looks at or writes.
const (
	opUnreachable   = 0x00
	opNop           = 0x01
	opBlock         = 0x02
	opLoop          = 0x03
	opIf            = 0x04
	opElse          = 0x05
	opEnd           = 0x0b
	opBr            = 0x0c
	opBrIf          = 0x0d
	opBrTable       = 0x0e
	opReturn        = 0x0f
	opCall          = 0x10
	opCallIndirect  = 0x11
	opDrop          = 0x1a
	opSelect        = 0x1b
	opSelectTyped   = 0x1c
	opLocalGet      = 0x20
	opLocalSet      = 0x21
	opLocalTee      = 0x22
	opGlobalGet     = 0x23
	opGlobalSet     = 0x24
	opTableGet      = 0x25
	opTableSet      = 0x26
	opFirstAccess   = 0x28 // i32.load
	opLastAccess    = 0x3e // i64.store32
	opMemorySize    = 0x3f
	opMemoryGrow    = 0x40
	opI32Const      = 0x41
	opI64Const      = 0x42
	opF32Const      = 0x43
	opF64Const      = 0x44
	opI32Eqz        = 0x45
	opFirstNumeric  = opI32Eqz
	opI64LtS        = 0x53
	opI64Add        = 0x7c
	opI64Sub        = 0x7d
	opI64Mul        = 0x7e
	opI64Or         = 0x84
	opI64ShrU       = 0x88
	opI64ExtendI32U = 0xad
	opLastNumeric   = 0xc4 // i64.extend32_s
	opRefNull       = 0xd0
	opRefIsNull     = 0xd1
	opRefFunc       = 0xd2
	opBulk          = 0xfc
	opVector        = 0xfd

	noResults = 0x40 // a block's type
)

// The instructions after opBulk. Those before bulkMemoryInit are conversions.
const (
	bulkMemoryInit = 8 + iota
	bulkDataDrop
	bulkMemoryCopy
	bulkMemoryFill
	bulkTableInit
	bulkElementDrop
	bulkTableCopy
	bulkTableGrow
	bulkTableSize
	bulkTableFill
)

// instruction is one decoded instruction.
type instruction struct {
	op byte
	// index is the function of a call or ref.func, or the second opcode after a prefix.
	index uint32
	// rest holds the immediates that follow, as they were written.
	rest []byte
}

// readInstruction refuses whatever it does not know: were it to measure an instruction otherwise
// than the runtime does, a loop could hide in the difference.
func (m *Module) readInstruction(r *wasmfile.Reader) instruction {
	in := instruction{op: r.Byte()}
	switch in.op {
	case opCall, opRefFunc:
		in.index = readIndex(r, len(m.functions), "function")
	case opBulk, opVector:
		in.index = r.Uint()
	}
	start := r.Offset()
	m.skipImmediates(r, in.op, in.index)
	in.rest = r.Since(start)
	return in
}

func (m *Module) skipImmediates(r *wasmfile.Reader, op byte, index uint32) {
	switch op {
	case opUnreachable, opNop, opElse, opEnd, opReturn, opCall, opDrop, opSelect, opRefIsNull, opRefFunc:
	case opBlock, opLoop, opIf:
		m.skipBlockType(r)
	case opBr, opBrIf, opLocalGet, opLocalSet, opLocalTee, opTableGet, opTableSet:
		r.Uint()
	case opBrTable:
		r.Each(func() { r.Uint() })
		r.Uint()
	case opCallIndirect:
		readIndex(r, len(m.types), "type")
		r.Uint()
	case opSelectTyped:
		expect(r, 1, "number of results")
		readValueType(r, valueTypes)
	case opGlobalGet, opGlobalSet:
		readIndex(r, int(m.globals), "global")
	case opMemorySize, opMemoryGrow:
		expect(r, 0, "memory")
	case opI32Const:
		r.Int(32)
	case opI64Const:
		r.Int(64)
	case opF32Const:
		r.Bytes(4)
	case opF64Const:
		r.Bytes(8)
	case opRefNull:
		readValueType(r, referenceTypes)
	case opBulk:
		skipBulk(r, index)
	case opVector:
		skipVector(r, index)
	default:
		if opFirstAccess <= op && op <= opLastAccess {
			skipAddress(r)
		} else if op < opFirstNumeric || op > opLastNumeric {
			unsupported(r, "instruction", uint32(op))
		}
	}
}

// skipBlockType reads a type's index, or one byte that would be a negative number.
func (m *Module) skipBlockType(r *wasmfile.Reader) {
	start := r.Offset()
	n := r.Int(33)
	if n >= int64(len(m.types)) {
		r.Failf("type %d does not exist", n)
	} else if text := r.Since(start); n < 0 && text[0] != noResults && strings.IndexByte(valueTypes, text[0]) < 0 {
		unsupported(r, "block type", uint32(text[0]))
	}
}

func skipBulk(r *wasmfile.Reader, op uint32) {
	switch op {
	case bulkMemoryInit:
		r.Uint()
		expect(r, 0, "memory")
	case bulkMemoryCopy:
		expect(r, 0, "memory")
		expect(r, 0, "memory")
	case bulkMemoryFill:
		expect(r, 0, "memory")
	case bulkTableInit, bulkTableCopy:
		r.Uint()
		r.Uint()
	case bulkDataDrop, bulkElementDrop, bulkTableGrow, bulkTableSize, bulkTableFill:
		r.Uint()
	default:
		if op > bulkTableFill {
			unsupported(r, "instruction 0xfc", op)
		}
	}
}

func skipVector(r *wasmfile.Reader, op uint32) {
	switch {
	case op <= 11, op == 92, op == 93: // loads and v128.store
		skipAddress(r)
	case op == 12, op == 13: // v128.const, i8x16.shuffle
		r.Bytes(16)
	case 21 <= op && op <= 34: // extract_lane, replace_lane
		r.Byte()
	case 84 <= op && op <= 91: // load_lane, store_lane
		skipAddress(r)
		r.Byte()
	case op > 255:
		unsupported(r, "instruction 0xfd", op)
	}
}

// widestAlignment stands for 2⁴ bytes. Higher bits would announce a further immediate.
const widestAlignment = 4

func skipAddress(r *wasmfile.Reader) {
	if alignment := r.Uint(); alignment > widestAlignment {
		unsupported(r, "alignment", alignment)
	}
	r.Uint()
}

func expect(r *wasmfile.Reader, want byte, what string) {
	if got := r.Byte(); got != want {
		unsupported(r, what, uint32(got))
	}
}

// readConstant reads a constant expression, which in WebAssembly 2.0 is one instruction.
func (m *Module) readConstant(r *wasmfile.Reader) instruction {
	in := m.readInstruction(r)
	expect(r, opEnd, "constant expression with instruction")
	return in
}

// code is encoded instructions.
type code []byte

func (c code) op(ops ...byte) code                { return append(c, ops...) }
func (c code) indexed(op byte, index uint32) code { return wasmfile.AppendUint(append(c, op), index) }
func (c code) i64(n int64) code                   { return wasmfile.AppendInt(append(c, opI64Const), n) }
