package meter

import "github.com/elfhost/elfhost/internal/plugin/wasmfile"

// Sections that need no change are still read to their end, because wazero allocates whatever a
// count claims before it looks for the items.

const hasMaximum = 1

// readLimits reads the least and greatest size of a table or memory.
func readLimits(r *wasmfile.Reader) (least, greatest uint32) {
	flags := r.Byte()
	if flags > hasMaximum {
		unsupported(r, "shared or 64-bit memory flag", uint32(flags))
	}
	least, greatest = r.Uint(), 1<<32-1
	if flags == hasMaximum {
		greatest = r.Uint()
	}
	return least, greatest
}

// rewriteTables gives every table a maximum, sharing out the entries that none starts with.
func (w *rewriter) rewriteTables(r *wasmfile.Reader) {
	type table struct {
		element         byte
		least, greatest uint32
	}
	var tables []table
	spare := w.TableEntries
	r.Each(func() {
		t := table{element: readValueType(r, referenceTypes)}
		if t.least, t.greatest = readLimits(r); t.least > spare {
			r.Failf("more than %d table entries", w.TableEntries)
			return
		}
		spare -= t.least
		tables = append(tables, t)
		atMost(r, len(tables), maxTables, "tables")
	})
	for _, t := range tables {
		greatest := min(t.greatest, t.least+spare/uint32(len(tables)))
		w.out[wasmfile.Table].add(wasmfile.AppendUint(code{t.element}.indexed(hasMaximum, t.least), greatest))
	}
}

func (w *rewriter) copyMemory(r *wasmfile.Reader) {
	start := r.Offset()
	readLimits(r)
	w.out[wasmfile.Memory].add(r.Since(start))
}

func (w *rewriter) rewriteGlobal(r *wasmfile.Reader) {
	w.out[wasmfile.Global].add(w.rewriteConstant(code{r.Byte(), r.Byte()}, r))
}

func (w *rewriter) rewriteExport(r *wasmfile.Reader) {
	name, kind, index := r.Sized(), r.Byte(), r.Uint()
	if kind == kindFunction {
		index = w.function(index)
	}
	w.out[wasmfile.Export].add(code(wasmfile.AppendSized(nil, name)).indexed(kind, index))
}

// The bits of a segment's first number.
const (
	segmentInactive    = 1 << iota // it has no offset
	segmentHasIndex                // if active, it names its table or memory
	segmentExpressions             // its items are constant expressions, not function indexes
	segmentFlagsEnd
)

// rewriteSegmentHead copies what element and data segments both start with.
func (w *rewriter) rewriteSegmentHead(r *wasmfile.Reader, highestFlags uint32) (out code, flags uint32) {
	if flags = r.Uint(); flags > highestFlags {
		unsupported(r, "segment kind", flags)
	}
	out = wasmfile.AppendUint(nil, flags)
	if flags&segmentInactive != 0 {
		return out, flags
	}
	if flags&segmentHasIndex != 0 {
		out = wasmfile.AppendUint(out, r.Uint())
	}
	return w.rewriteConstant(out, r), flags
}

func (w *rewriter) rewriteElement(r *wasmfile.Reader) {
	out, flags := w.rewriteSegmentHead(r, segmentFlagsEnd-1)
	rewriteItem, itemTypes := w.rewriteFunctionIndex, "\x00"
	if flags&segmentExpressions != 0 {
		rewriteItem, itemTypes = w.rewriteConstant, referenceTypes
	}
	if flags&(segmentInactive|segmentHasIndex) != 0 {
		out = append(out, readValueType(r, itemTypes))
	}
	var items list
	r.Each(func() {
		items.count++
		items.items = rewriteItem(items.items, r)
	})
	w.out[wasmfile.Element].add(append(wasmfile.AppendUint(out, items.count), items.items...))
	w.totalElements += 1 + int(items.count)
	atMost(r, w.totalElements, int(w.TableEntries), "table entries")
}

func (w *rewriter) copyData(r *wasmfile.Reader) {
	head, _ := w.rewriteSegmentHead(r, segmentHasIndex)
	segments := &w.out[wasmfile.Data]
	segments.add(head)
	segments.items = wasmfile.AppendSized(segments.items, r.Sized())
	atMost(r, int(segments.count), maxDataSegments, "data segments")
}

func (w *rewriter) rewriteConstant(out code, r *wasmfile.Reader) code {
	return w.write(out, w.readConstant(r)).op(opEnd)
}

func (w *rewriter) rewriteFunctionIndex(out code, r *wasmfile.Reader) code {
	return wasmfile.AppendUint(out, w.function(readIndex(r, len(w.functions), "function")))
}
