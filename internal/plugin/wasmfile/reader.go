package wasmfile

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

var errShort = errors.New("it ends too early")

// Reader reads the binary format's basic values. After the first error it is at its end and
// returns zeros, so that a caller checks Err once.
type Reader struct {
	data   []byte
	offset int
	err    error
}

// NewReader returns a Reader of data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Failf records an error, unless there is one already.
func (r *Reader) Failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.offset = len(r.data)
}

// More reports whether anything is left to read.
func (r *Reader) More() bool { return r.offset < len(r.data) }

// Len returns how many bytes are left.
func (r *Reader) Len() int { return len(r.data) - r.offset }

// Offset returns how many bytes have been read.
func (r *Reader) Offset() int { return r.offset }

// Since returns what has been read since an earlier Offset.
func (r *Reader) Since(offset int) []byte { return r.data[offset:r.offset] }

// Peek returns all that is left, without reading it.
func (r *Reader) Peek() []byte { return r.data[r.offset:] }

// Rest reads all that is left.
func (r *Reader) Rest() []byte { return r.Bytes(uint32(r.Len())) }

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if !r.More() {
		r.fail(errShort)
		return 0
	}
	r.offset++
	return r.data[r.offset-1]
}

// Bytes reads n bytes, without copying them.
func (r *Reader) Bytes(n uint32) []byte {
	if uint64(n) > uint64(r.Len()) {
		r.fail(errShort)
		return nil
	}
	start := r.offset
	r.offset += int(n)
	return r.data[start:r.offset:r.offset]
}

// Sized reads a length and that many bytes.
func (r *Reader) Sized() []byte { return r.Bytes(r.Uint()) }

// Name reads a length and that many bytes of UTF-8.
func (r *Reader) Name() string {
	name := r.Sized()
	if !utf8.Valid(name) {
		r.Failf("a name is not UTF-8")
	}
	return string(name)
}

// Uint reads 32 bits in unsigned LEB128.
func (r *Reader) Uint() uint32 {
	var n uint64
	for shift := 0; shift < 32; shift += 7 {
		b := r.Byte()
		n |= uint64(b&0x7f) << shift
		if b < 0x80 && n <= math.MaxUint32 {
			return uint32(n)
		}
	}
	r.Failf("a number is too large")
	return 0
}

// Int reads signed LEB128 that is no longer than a number of so many bits needs.
func (r *Reader) Int(bits int) int64 {
	var n int64
	for shift := 0; shift < bits; shift += 7 {
		b := r.Byte()
		if b < 0x80 {
			return n | int64(int8(b<<1)>>1)<<shift
		}
		n |= int64(b&0x7f) << shift
	}
	r.Failf("a number is too large")
	return 0
}

// Each reads a count and calls item that many times. It stops at the first error, so a false
// count costs no more than the bytes that are really there.
func (r *Reader) Each(item func()) {
	for n := r.Uint(); n > 0 && r.err == nil; n-- {
		item()
	}
}
