package sdk

import (
	"encoding/binary"
	"runtime"
)

// Log sends a line to the host's log. Outside a module, as in a unit test, it goes to standard error.
func Log(message string) { extismLogInfo(store([]byte(message))) }

//go:wasmexport describe
func exportDescribe() int32 { return answer(served.describe) }

//go:wasmexport check
func exportCheck() int32 { return answer(served.check) }

//go:wasmexport parse_reply
func exportParseReply() int32 { return answer(served.parseReply) }

// Nothing but a yield gives the garbage collector's goroutines a turn, and a yield is dear.
const callsPerYield = 8

var calls uint

// answer runs an export on the call's input, and gives the host its output or its error.
func answer(export func(Settings, []byte) ([]byte, error)) int32 {
	if calls++; calls%callsPerYield == 0 {
		runtime.Gosched()
	}
	output, err := export(setting, load(0, extismInputLength(), extismInputLoad64, extismInputLoad8))
	if err != nil {
		extismErrorSet(store([]byte(err.Error())))
		return 1
	}
	extismOutputSet(store(output), uint64(len(output)))
	return 0
}

func setting(key string) string {
	block := extismConfigGet(store([]byte(key)))
	if block == 0 {
		return ""
	}
	return string(load(block, extismLength(block), extismLoad64, extismLoad8))
}

// word is the unit of copying. Each move is a call to the host, whatever its size, so the last
// word overlaps the one before it, and only a block shorter than a word goes byte by byte.
const word = 8

func load(block, size uint64, loadWord func(uint64) uint64, loadByte func(uint64) uint32) []byte {
	data := make([]byte, size)
	if size < word {
		for i := range size {
			data[i] = byte(loadByte(block + i))
		}
		return data
	}
	for i := uint64(0); i < size; i += word {
		at := min(i, size-word)
		binary.LittleEndian.PutUint64(data[at:], loadWord(block+at))
	}
	return data
}

func store(data []byte) (block uint64) {
	size := uint64(len(data))
	block = extismAlloc(size)
	if size < word {
		for i := range size {
			extismStore8(block+i, uint32(data[i]))
		}
		return block
	}
	for i := uint64(0); i < size; i += word {
		at := min(i, size-word)
		extismStore64(block+at, binary.LittleEndian.Uint64(data[at:]))
	}
	return block
}

//go:wasmimport extism:host/env input_length
func extismInputLength() uint64

//go:wasmimport extism:host/env input_load_u64
func extismInputLoad64(offset uint64) uint64

//go:wasmimport extism:host/env input_load_u8
func extismInputLoad8(offset uint64) uint32

//go:wasmimport extism:host/env alloc
func extismAlloc(size uint64) uint64

//go:wasmimport extism:host/env length
func extismLength(block uint64) uint64

//go:wasmimport extism:host/env load_u64
func extismLoad64(offset uint64) uint64

//go:wasmimport extism:host/env load_u8
func extismLoad8(offset uint64) uint32

//go:wasmimport extism:host/env store_u64
func extismStore64(offset, value uint64)

//go:wasmimport extism:host/env store_u8
func extismStore8(offset uint64, value uint32)

//go:wasmimport extism:host/env output_set
func extismOutputSet(block, size uint64)

//go:wasmimport extism:host/env error_set
func extismErrorSet(block uint64)

//go:wasmimport extism:host/env config_get
func extismConfigGet(key uint64) uint64

//go:wasmimport extism:host/env log_info
func extismLogInfo(block uint64)
