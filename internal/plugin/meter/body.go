package meter

import "github.com/elfhost/elfhost/internal/plugin/wasmfile"

// One unit of fuel pays for entering a function, for one turn of a loop, or for a run of at most
// maxRun instructions. The other prices make a unit take about as long whatever it is spent on.
const (
	maxRun = 100
	// CallPrice is the fuel for leaving compiled code to call the host.
	CallPrice = 32
	// BytesPerUnit is how many bytes one unit copies or clears.
	BytesPerUnit = 1 << bytesShift

	bytesShift = 5
	// wazero allocates for each ref.func, and frees nothing until the instance is closed.
	refFuncPrice = 1024
)

// frameBytes estimates the native stack that one call of a function takes. The compiler can
// spill any local, and any value that an instruction produces.
func frameBytes(locals, bodyBytes int) int64 {
	return int64(64 + 16*locals + min(2*bodyBytes, 256<<10))
}

// rewriteBody meters one function. Its instructions are wrapped in a block, which every way out
// then leaves through, so that the stack is given back in one place.
func (w *rewriter) rewriteBody(out code, r *wasmfile.Reader, signature Signature) code {
	size := r.Len()
	locals := len(signature.Params) + w.readLocals(r)
	frame := frameBytes(locals, size)
	out = append(out, r.Since(0)...)
	out = w.add(out, w.stackGlobal(), -frame)
	out = w.add(out, w.fuelGlobal(), -1)
	out = out.indexed(opGlobalGet, w.fuelGlobal()).indexed(opGlobalGet, w.stackGlobal()).op(opI64Or)
	out = w.refuelIfNegative(out)
	out = wasmfile.AppendInt(out.op(opBlock), int64(w.typeIndex(Signature{Results: signature.Results})))
	out = w.rewriteInstructions(out, r)
	if r.More() {
		r.Failf("bytes follow its end")
	}
	return w.add(out, w.stackGlobal(), frame).op(opEnd)
}

func (w *rewriter) readLocals(r *wasmfile.Reader) (locals int) {
	r.Each(func() {
		locals += int(min(r.Uint(), maxLocals+1))
		readValueType(r, valueTypes)
		atMost(r, locals, maxLocals, "locals")
	})
	w.totalLocals += locals
	atMost(r, w.totalLocals, maxTotalLocals, "locals in all")
	return locals
}

// runs follows how many instructions can have run since fuel was last charged. It takes the worst
// of all paths, so that jumping over a charge gains nothing.
type runs struct {
	current int
	// blocks holds, for each open block, the longest run that jumps to its end.
	blocks []int
}

func (s *runs) follow(r *wasmfile.Reader, in instruction) {
	s.current++
	last := len(s.blocks) - 1
	switch in.op {
	case opBlock, opLoop:
		s.blocks = append(s.blocks, 0)
	case opIf:
		s.blocks = append(s.blocks, s.current)
	case opElse:
		s.current = max(s.current, s.blocks[last])
		s.blocks[last] = s.current
	case opEnd:
		s.current = max(s.current, s.blocks[last])
		s.blocks = s.blocks[:last]
	case opBr, opBrIf, opBrTable:
		labels := wasmfile.NewReader(in.rest)
		if in.op == opBrTable {
			labels.Uint() // the count
		}
		for labels.More() {
			label := labels.Uint()
			if uint64(label) > uint64(last) {
				r.Failf("label %d does not exist", label)
				return
			}
			s.blocks[last-int(label)] = max(s.blocks[last-int(label)], s.current)
		}
	}
}

// rewriteInstructions copies instructions up to the function's end, and adds the charges.
func (w *rewriter) rewriteInstructions(out code, r *wasmfile.Reader) code {
	run := runs{blocks: make([]int, 1, 64)}
	var jumps dispatch
	for len(run.blocks) > 0 && r.Err() == nil {
		size, count := w.shortForms.measure(r.Peek(), maxRun-1-run.current)
		out = append(out, r.Bytes(uint32(size))...)
		run.current += count

		in := w.readInstruction(r)
		run.follow(r, in)
		jumps.follow(in, r.Peek(), len(run.blocks))
		switch in.op {
		case opI32Const:
			out = w.write(out, in)
			if direct, ok := jumps.shorten(in, r, len(run.blocks)); ok {
				for _, in := range direct {
					run.follow(r, in)
					out = w.write(out, in)
				}
			}
		case opBrTable:
			out = w.write(jumps.enter(out), in)
		case opReturn:
			out = out.indexed(opBr, uint32(len(run.blocks)-1))
		case opRefFunc, opMemoryGrow, opBulk:
			out = w.write(w.chargeFor(out, in), in)
		default:
			out = w.write(out, in)
		}
		if in.op == opLoop || run.current >= maxRun {
			out, run.current = append(out, w.chargeOne...), 0
		}
	}
	return out
}

// chargeFor charges in advance for an instruction that is not done in constant time, or not in
// compiled code. A length is always the last operand.
func (w *rewriter) chargeFor(out code, in instruction) code {
	switch in.op {
	case opRefFunc:
		return w.charge(out, refFuncPrice)
	case opMemoryGrow: // growth itself is bounded by the memory limit
		return w.charge(out, CallPrice)
	}
	switch in.index {
	case bulkMemoryInit, bulkMemoryCopy, bulkMemoryFill:
		return out.indexed(opCall, w.helper(helpBytes))
	case bulkTableGrow:
		return w.charge(out, CallPrice) // bounded by the table limit
	case bulkTableInit, bulkTableCopy, bulkTableFill:
		return out.indexed(opCall, w.helper(helpEntries))
	}
	return out
}

// write encodes an instruction, with its function renumbered. A second opcode is written in its
// shortest form, the only one that wazero reads correctly.
func (w *rewriter) write(out code, in instruction) code {
	switch in.op {
	case opCall, opRefFunc:
		out = out.indexed(in.op, w.function(in.index))
	case opBulk, opVector:
		out = out.indexed(in.op, in.index)
	default:
		out = append(out, in.op)
	}
	return append(out, in.rest...)
}

func (w *rewriter) add(out code, global uint32, n int64) code {
	return out.indexed(opGlobalGet, global).i64(n).op(opI64Add).indexed(opGlobalSet, global)
}

func (w *rewriter) charge(out code, fuel int64) code {
	return w.refuelIfNegative(w.add(out, w.fuelGlobal(), -fuel).indexed(opGlobalGet, w.fuelGlobal()))
}

// chargeBy charges price for each 2^shift of the i32 in a local.
func (w *rewriter) chargeBy(out code, local uint32, price, shift int64) code {
	out = out.indexed(opGlobalGet, w.fuelGlobal())
	out = out.indexed(opLocalGet, local).op(opI64ExtendI32U).i64(shift).op(opI64ShrU).i64(price).op(opI64Mul)
	return w.charge(out.op(opI64Sub).indexed(opGlobalSet, w.fuelGlobal()), 1)
}

func (w *rewriter) refuelIfNegative(out code) code {
	return out.i64(0).op(opI64LtS, opIf, noResults).indexed(opCall, w.helper(helpRefuel)).op(opEnd)
}
