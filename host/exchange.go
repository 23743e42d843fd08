package host

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// exchange is the memory through which host and guest pass bytes during one call. It stands in
// for Extism's kernel, which cannot be metered, and which keeps its list of blocks where a guest
// can overwrite it: one stray store makes the kernel loop for ever.
type exchange struct {
	memory []byte
	// blocks is sorted by offset.
	blocks      []block
	limit       uint64
	outputLimit uint64

	input, answer block
	errorOffset   uint64

	vars     map[string]string
	varBytes int
}

type block struct{ offset, length uint64 }

// word is the gap before and after each block. It keeps offset 0 to mean "none", and lets a
// guest move a block's last bytes as a whole word.
const word = 8

// scratchBytes is the room for settings, variables and log lines, beside the input and the output.
const scratchBytes = 8 << 20

func (e *exchange) reset(input []byte, outputLimit int) {
	*e = exchange{
		memory:      append(e.memory[:0], make([]byte, word)...),
		blocks:      e.blocks[:0],
		limit:       uint64(len(input)) + uint64(outputLimit) + scratchBytes,
		outputLimit: uint64(outputLimit),
	}
	e.input = block{put(e, input), uint64(len(input))}
}

// alloc returns the offset of a new, zeroed block.
func (e *exchange) alloc(length uint64) uint64 {
	if length == 0 {
		return 0
	}
	offset := uint64(len(e.memory))
	if length > e.limit || offset+length > e.limit {
		stop("it asked for more than %d MiB of Extism memory", e.limit>>20)
	}
	if len(e.blocks) == maxBlocks {
		stop("it holds more than %d blocks of Extism memory", maxBlocks)
	}
	e.memory = append(e.memory, make([]byte, length+word)...)
	e.blocks = append(e.blocks, block{offset, length})
	return offset
}

// put copies data to a new block.
func put[T string | []byte](e *exchange, data T) uint64 {
	offset := e.alloc(uint64(len(data)))
	copy(e.memory[offset:], data)
	return offset
}

// free takes back a block's room if it is the newest. The rest comes back when the call ends.
func (e *exchange) free(offset uint64) {
	last := len(e.blocks) - 1
	inUse := offset <= e.input.offset || offset == e.errorOffset || offset < e.answer.offset+e.answer.length
	if last >= 0 && e.blocks[last].offset == offset && !inUse {
		e.memory, e.blocks = e.memory[:offset], e.blocks[:last]
	}
}

// length returns the length of the block that starts at offset, or 0 if none does.
func (e *exchange) length(offset uint64) uint64 {
	at, found := slices.BinarySearchFunc(e.blocks, offset, func(b block, offset uint64) int { return cmp.Compare(b.offset, offset) })
	if !found {
		return 0
	}
	return e.blocks[at].length
}

func (e *exchange) bytes(offset, length uint64) []byte {
	if size := uint64(len(e.memory)); offset > size || length > size-offset {
		stop("it used Extism memory that is out of range, at offset %d", offset)
	}
	return e.memory[offset : offset+length]
}

func (e *exchange) block(offset uint64) []byte { return e.bytes(offset, e.length(offset)) }

// inputWord returns eight bytes of the input. Past its end they are zero, as in Extism.
func (e *exchange) inputWord(at uint64) uint64 {
	if at >= e.input.length {
		return 0
	}
	return binary.LittleEndian.Uint64(e.bytes(e.input.offset+at, word))
}

func (e *exchange) setOutput(offset, length uint64) {
	if length > e.outputLimit {
		stop("its output is larger than %d bytes", e.outputLimit)
	}
	e.bytes(offset, length)
	e.answer = block{offset, length}
}

func (e *exchange) output() []byte { return e.memory[e.answer.offset:][:e.answer.length] }

// failure returns the error that the guest reported, if any.
func (e *exchange) failure() string {
	if length := e.length(e.errorOffset); length > 0 {
		return string(e.memory[e.errorOffset:][:min(length, maxLogBytes)])
	}
	return ""
}

// setVar sets one of Extism's variables; an empty value removes it.
func (e *exchange) setVar(name, value string) {
	const overhead = 64 // of a map's entry
	if old, ok := e.vars[name]; ok {
		e.varBytes -= overhead + len(name) + len(old)
		delete(e.vars, name)
	}
	if value == "" {
		return
	}
	if e.varBytes += overhead + len(name) + len(value); e.varBytes > maxVarBytes {
		stop("its variables take more than %d MiB", maxVarBytes>>20)
	}
	if e.vars == nil {
		e.vars = map[string]string{}
	}
	e.vars[name] = value
}
