package meter

import (
	"bytes"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
)

// dispatch is a function's first loop that starts with nothing but a jump table:
//
//	loop, block ... block, local.get X, br_table
//
// Go enters every function through one, and compiles every branch as "i32.const N, local.set X,
// br LOOP". Each would pay for a turn of the loop and an indirect jump, so the entry and the
// branches that lead forward go straight to their blocks. The zero value has found no such loop yet.
type dispatch struct {
	local uint32
	// loop is the loop's place among the open blocks, counted from the function's own.
	loop   int
	blocks int
	// labels holds the table's label for each value of the local.
	labels []uint32
	// open is how many blocks have stayed open ever since the table.
	open int
	// entered says that the table has been written.
	entered bool
}

// follow is told of each instruction once it is read, with the number of blocks then open.
func (d *dispatch) follow(in instruction, rest []byte, open int) {
	switch {
	case in.op == opLoop && d.loop == 0:
		d.read(in, rest, open-1)
	case in.op == opEnd:
		d.open = min(d.open, open)
	}
}

func (d *dispatch) read(loop instruction, body []byte, place int) {
	blocks := 0
	for ; bytes.HasPrefix(body, []byte{opBlock, noResults}); blocks++ {
		body = body[2:]
	}
	r := wasmfile.NewReader(body)
	if !bytes.Equal(loop.rest, []byte{noResults}) || r.Byte() != opLocalGet {
		return
	}
	if local := r.Uint(); r.Byte() == opBrTable {
		*d = dispatch{local: local, loop: place, blocks: blocks, open: place + 1 + blocks}
		r.Each(func() { d.labels = append(d.labels, r.Uint()) })
	}
}

// target returns the place of the block that a value leads to, if that is one of the loop's own.
func (d *dispatch) target(value int64) (place int, ok bool) {
	if value < 0 || value >= int64(len(d.labels)) || int64(d.labels[value]) >= int64(d.blocks) {
		return 0, false
	}
	return d.loop + d.blocks - int(d.labels[value]), true
}

// shorten looks at what follows an i32.const. If that is a branch through the table to a block
// ahead, it consumes the branch and returns its direct form.
func (d *dispatch) shorten(constant instruction, r *wasmfile.Reader, open int) (direct [2]instruction, ok bool) {
	ahead := wasmfile.NewReader(r.Peek())
	if d.open <= d.loop || ahead.Byte() != opLocalSet || ahead.Uint() != d.local {
		return direct, false
	}
	set := instruction{op: opLocalSet, rest: ahead.Since(1)}
	if ahead.Byte() != opBr || int64(ahead.Uint()) != int64(open-1-d.loop) || ahead.Err() != nil {
		return direct, false
	}
	value := wasmfile.NewReader(constant.rest).Int(32)
	place, ok := d.target(value)
	if !ok || place >= d.open {
		return direct, false
	}
	r.Bytes(uint32(ahead.Offset()))
	return [2]instruction{set, {op: opBr, rest: wasmfile.AppendUint(nil, uint32(open-1-place))}}, true
}

// enter is called before each br_table. In front of the loop's own, it takes the value 0 where the table would.
func (d *dispatch) enter(out code) code {
	if _, ok := d.target(0); !ok || d.entered {
		return out
	}
	d.entered = true
	return out.indexed(opLocalGet, d.local).op(opI32Eqz).indexed(opBrIf, d.labels[0])
}
