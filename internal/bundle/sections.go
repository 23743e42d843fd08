package bundle

import (
	"bytes"
	"encoding/binary"
	"errors"
)

type wasmSection struct {
	ID         byte
	Name       string
	Payload    []byte
	Start, End int
}

func wasmSections(wasm []byte) (sections []wasmSection, err error) {
	const header = "\x00asm\x01\x00\x00\x00"
	if !bytes.HasPrefix(wasm, []byte(header)) {
		return nil, errors.New("not a WebAssembly module")
	}
	for at := len(header); at < len(wasm); {
		payload, rest, ok := cutSized(wasm[at+1:])
		var name []byte
		if ok && wasm[at] == 0 {
			name, payload, ok = cutSized(payload)
		}
		if !ok {
			return nil, errors.New("the module is cut short")
		}
		sections = append(sections, wasmSection{wasm[at], string(name), payload, at, len(wasm) - len(rest)})
		at = len(wasm) - len(rest)
	}
	return sections, nil
}

func cutSized(data []byte) (item, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, false
	}
	return data[n:][:size], data[n:][size:], true
}

// AppendCustom appends a custom section.
func AppendCustom(wasm []byte, name string, payload []byte) []byte {
	body := append(append(binary.AppendUvarint(nil, uint64(len(name))), name...), payload...)
	return append(binary.AppendUvarint(append(wasm, 0), uint64(len(body))), body...)
}
