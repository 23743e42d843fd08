package signing_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"testing"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
)

func module() []byte {
	return wasmfile.AppendCustom([]byte("\x00asm\x01\x00\x00\x00"), "notes", []byte("a module"))
}

func newKey(t testing.TB, plugins ...string) (signing.Key, minisign.PrivateKey) {
	t.Helper()
	public, secret, err := minisign.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return signing.Key{Public: public, Plugins: plugins}, secret
}

func sign(t testing.TB, wasm []byte, key minisign.PrivateKey, name, version string) []byte {
	t.Helper()
	signed, err := signing.Sign(wasm, key, name, version)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

func TestVerify(t *testing.T) {
	acme, acmeSecret := newKey(t, "acme")
	other, otherSecret := newKey(t, "other")
	_, strangerSecret := newKey(t)
	keys := []signing.Key{other, acme, {Public: acme.Public, Plugins: []string{"acme-extra"}}}
	good := sign(t, module(), acmeSecret, "acme", "1.2.0")
	for name, test := range map[string]struct {
		wasm []byte
		want error
	}{
		"signed":              {good, nil},
		"key listed twice":    {sign(t, module(), acmeSecret, "acme-extra", "1.0.0"), nil},
		"unsigned":            {module(), signing.ErrUnsigned},
		"changed body":        {bytes.Replace(good, []byte("a module"), []byte("b module"), 1), signing.ErrAltered},
		"changed version":     {bytes.Replace(good, []byte("1.2.0"), []byte("9.2.0"), 1), signing.ErrAltered},
		"section added":       {wasmfile.AppendCustom(slices.Clone(good), "more", nil), signing.ErrAltered},
		"unknown key":         {sign(t, module(), strangerSecret, "acme", "1.2.0"), signing.ErrUnknownKey},
		"another vendor's":    {sign(t, module(), otherSecret, "acme", "1.2.0"), signing.ErrWrongKey},
		"the built-in's name": {sign(t, module(), acmeSecret, "firewall-rules", "9.0.0"), signing.ErrWrongKey},
	} {
		t.Run(name, func(t *testing.T) {
			signature, err := signing.Verify(test.wasm, keys)
			if !errors.Is(err, test.want) || (signature == nil) != (err != nil) {
				t.Errorf("got %v, %v; want error %v", signature, err, test.want)
			}
		})
	}
}

func TestEveryByteCounts(t *testing.T) {
	key, secret := newKey(t, "acme")
	good := sign(t, module(), secret, "acme", "1.2.0")
	for at := range good {
		flipped := slices.Clone(good)
		flipped[at] ^= 1
		for change, wasm := range map[string][]byte{"flipping": flipped, "cutting at": good[:at]} {
			if _, err := signing.Verify(wasm, []signing.Key{key}); err == nil {
				t.Errorf("%s byte %d went unnoticed", change, at)
			}
		}
	}
	if _, err := signing.ReadSignature(append(good, 0)); err == nil {
		t.Error("a byte after the signature went unnoticed")
	}
}

func TestSigningAgainReplaces(t *testing.T) {
	_, first := newKey(t)
	_, second := newKey(t)
	once := sign(t, module(), first, "acme", "1.0.0")
	want := sign(t, module(), second, "acme", "2.0.0")
	if got := sign(t, once, second, "acme", "2.0.0"); !bytes.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !bytes.Equal(once, sign(t, module(), first, "acme", "1.0.0")) {
		t.Error("Sign changed its input")
	}
}

func TestSignRefuses(t *testing.T) {
	_, secret := newKey(t)
	for _, claim := range [][2]string{{"", "1.0.0"}, {"acme", ""}, {"acme 2.0.0", "1.0.0"}, {"acme", "1.0.0\nx"}} {
		if _, err := signing.Sign(module(), secret, claim[0], claim[1]); err == nil {
			t.Errorf("signed as %q", claim)
		}
	}
	if _, err := signing.Sign([]byte("#!/bin/sh\n"), secret, "acme", "1.0.0"); err == nil {
		t.Error("signed a file that is no module")
	}
}

// The fixture's key and signature were made by the minisign tool.
func TestFormatVersion1(t *testing.T) {
	wasm, err := os.ReadFile("testdata/signed-v1.wasm")
	if err != nil {
		t.Fatal(err)
	}
	public, err := signing.ReadPublicKey("testdata/signed-v1.pub")
	if err != nil {
		t.Fatal(err)
	}
	signature, err := signing.Verify(wasm, []signing.Key{{Public: public, Plugins: []string{"acme"}}})
	if err != nil {
		t.Fatal(err)
	}
	if err := signature.Covers("acme", "1.2.0"); err != nil {
		t.Error(err)
	}
	if signature.Covers("acme", "1.3.0") == nil || signature.Covers("firewall-rules", "1.2.0") == nil {
		t.Error("the signature covers another name or version")
	}
}

func TestOlder(t *testing.T) {
	ascending := []string{"latest", "1.2.3.9", "1.2.3.10", "2026.01.05", "2026.02.01", "0.9.0", "1.0.0-rc.2", "1.0.0-rc.10", "1.0.0", "v1.2.0", "1.10.0+build.5"}
	for i, a := range ascending {
		for j, b := range ascending {
			if got := signing.Older(a, b); got != (i < j) {
				t.Errorf("Older(%q, %q) = %v", a, b, got)
			}
		}
	}
}

func FuzzVerify(f *testing.F) {
	public, secret, err := minisign.GenerateKey(bytes.NewReader(make([]byte, 32)))
	if err != nil {
		f.Fatal(err)
	}
	good := sign(f, module(), secret, "acme", "1.2.0")
	f.Add(good)
	f.Fuzz(func(t *testing.T, wasm []byte) {
		_, err := signing.Verify(wasm, []signing.Key{{Public: public, Plugins: []string{"acme"}}})
		if (err == nil) != bytes.Equal(wasm, good) {
			t.Errorf("Verify(%q) = %v", wasm, err)
		}
	})
}
