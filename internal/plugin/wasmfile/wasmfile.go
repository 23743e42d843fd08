// Package wasmfile reads and writes the outer layer of a WebAssembly module: its sections.
package wasmfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// Header starts every module: a magic number, then version 1.
const Header = magic + "\x01\x00\x00\x00"

const magic = "\x00asm"

// MaxSections bounds the sections of a module. Toolchains write about twenty.
const MaxSections = 1024

// ID says what a section holds.
type ID byte

// The sections of WebAssembly 2.0.
const (
	Custom ID = iota
	Type
	Import
	Function
	Table
	Memory
	Global
	Export
	Start
	Element
	Code
	Data
	DataCount
)

var sectionNames = [...]string{
	"custom", "type", "import", "function", "table", "memory", "global",
	"export", "start", "element", "code", "data", "data count",
}

func (id ID) String() string {
	if int(id) < len(sectionNames) {
		return sectionNames[id]
	}
	return fmt.Sprintf("unknown (%d)", byte(id))
}

// Section is one section of a module.
type Section struct {
	ID ID
	// Name is set for a custom section.
	Name string
	// Payload is the contents, after any name. It shares the module's bytes.
	Payload []byte
	// Start and End bound the whole section in the module, its ID and size included.
	Start, End int
}

// Sections splits a module into its sections, without looking inside them.
func Sections(wasm []byte) ([]Section, error) {
	if err := checkHeader(wasm); err != nil {
		return nil, err
	}
	var sections []Section
	r := NewReader(wasm)
	r.Bytes(uint32(len(Header)))
	for r.More() {
		if len(sections) == MaxSections {
			return nil, fmt.Errorf("the module has more than %d sections", MaxSections)
		}
		section := Section{Start: r.Offset(), ID: ID(r.Byte())}
		contents := NewReader(r.Sized())
		if section.ID == Custom {
			section.Name = contents.Name()
		}
		if err := r.Err(); errors.Is(err, errShort) {
			return nil, fmt.Errorf("the module is truncated in its %s section: copy or download it again", section.ID)
		}
		if err := cmp.Or(r.Err(), contents.Err()); err != nil {
			return nil, fmt.Errorf("the module is damaged at byte %d: %w", section.Start, err)
		}
		section.Payload, section.End = contents.Rest(), r.Offset()
		sections = append(sections, section)
	}
	return sections, nil
}

func checkHeader(wasm []byte) error {
	switch {
	case bytes.HasPrefix(wasm, []byte(Header)):
		return nil
	case len(wasm) == 0:
		return errors.New("not a WebAssembly (WASM) module: the file is empty")
	case bytes.HasPrefix([]byte(Header), wasm):
		return errors.New("the module is truncated in its header: copy or download it again")
	case bytes.HasPrefix(wasm, []byte(magic)):
		return errors.New("not a WebAssembly (WASM) core module of version 1: components are not supported")
	}
	return fmt.Errorf("not a WebAssembly (WASM) module: it starts with %q", wasm[:min(len(wasm), 16)])
}

// AppendCustom returns a copy of wasm with a custom section at its end.
func AppendCustom(wasm []byte, name string, payload []byte) []byte {
	return AppendSection(slices.Clip(wasm), Custom, append(AppendSized(nil, name), payload...))
}

// AppendSection appends a section to dst.
func AppendSection(dst []byte, id ID, payload []byte) []byte {
	return AppendSized(append(dst, byte(id)), payload)
}

// AppendSized appends data after its length, as names and function bodies are stored.
func AppendSized[T string | []byte](dst []byte, data T) []byte {
	return append(AppendUint(dst, uint32(len(data))), data...)
}

// AppendUint appends n in unsigned LEB128.
func AppendUint(dst []byte, n uint32) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendInt appends n in signed LEB128.
func AppendInt(dst []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}

// Vector joins encoded items after their count, as most sections are stored.
func Vector(items ...[]byte) []byte {
	return append(AppendUint(nil, uint32(len(items))), slices.Concat(items...)...)
}
