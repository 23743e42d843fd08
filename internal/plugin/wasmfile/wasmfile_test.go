package wasmfile_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func TestAppendedSectionIsFoundAndCanBeCutOut(t *testing.T) {
	original := append(make([]byte, 0, 1<<16), wasmtest.Firewall("a", "1.0.0")...)
	signed := wasmfile.AppendCustom(original, "signature", []byte("first"))
	wasmfile.AppendCustom(original, "signature", []byte("other")) // must not share bytes with signed
	sections, err := wasmfile.Sections(signed)
	if err != nil {
		t.Fatal(err)
	}
	last := sections[len(sections)-1]
	if last.ID != wasmfile.Custom || last.Name != "signature" || string(last.Payload) != "first" {
		t.Errorf("last section = %+v", last)
	}
	if !bytes.Equal(signed[:last.Start], original) || last.End != len(signed) {
		t.Errorf("the section spans %d to %d, want %d to %d", last.Start, last.End, len(original), len(signed))
	}
}

func TestSectionsNamesTheFault(t *testing.T) {
	const emptyCustom = "\x00\x01\x00"
	for _, c := range []struct{ wasm, want string }{
		{"", "the file is empty"},
		{"<!DOCTYPE html>", `it starts with "<!DOCTYPE html>"`},
		{"\x00as", "truncated in its header"},
		{"\x00asm\x0d\x00\x01\x00", "components are not supported"},
		{wasmfile.Header + "\x0a", "truncated in its code section"},
		{wasmfile.Header + "\x0b\x05abc", "truncated in its data section"},
		{wasmfile.Header + "\x01\xff\xff\xff\xff\x7f", "a number is too large"},
		{wasmfile.Header + "\x00\x02\x01\xff", "a name is not UTF-8"},
		{wasmfile.Header + strings.Repeat(emptyCustom, wasmfile.MaxSections+1), "more than 1024 sections"},
	} {
		if _, err := wasmfile.Sections([]byte(c.wasm)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Sections(%.40q) = %v, want %q", c.wasm, err, c.want)
		}
	}
	if _, err := wasmfile.Sections([]byte(wasmfile.Header + strings.Repeat(emptyCustom, wasmfile.MaxSections))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}

func FuzzNumbersReadBack(f *testing.F) {
	for _, n := range []int64{0, -1, 63, 64, -64, -65, math.MaxUint32, math.MinInt64, math.MaxInt64} {
		f.Add(n)
	}
	f.Fuzz(func(t *testing.T, n int64) {
		r := wasmfile.NewReader(wasmfile.AppendUint(wasmfile.AppendInt(nil, n), uint32(n)))
		if signed, unsigned := r.Int(64), r.Uint(); signed != n || unsigned != uint32(n) || r.More() || r.Err() != nil {
			t.Errorf("%d read back as %d and %d, error %v", n, signed, unsigned, r.Err())
		}
	})
}

// A signature covers all but its own section, so no byte may lie outside the sections.
func FuzzSectionsCoverTheFile(f *testing.F) {
	f.Add(wasmfile.AppendCustom(wasmtest.Looping("a"), "name", []byte("payload")))
	f.Fuzz(func(t *testing.T, wasm []byte) {
		sections, err := wasmfile.Sections(wasm)
		if err != nil {
			return
		}
		end := len(wasmfile.Header)
		for _, section := range sections {
			if section.Start != end || !bytes.HasSuffix(wasm[section.Start:section.End], section.Payload) {
				t.Fatalf("section %+v does not follow byte %d", section, end)
			}
			end = section.End
		}
		if end != len(wasm) {
			t.Fatalf("the sections end at %d of %d bytes", end, len(wasm))
		}
	})
}
