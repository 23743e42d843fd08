// Package signing signs plugins and verifies them.
//
// A signed plugin is still one WebAssembly module. Its last section is a custom section that
// holds a minisign signature of all the bytes before it, with the plugin's name and version in
// the trusted comment.
package signing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
)

const (
	sectionName = "elfhost.signature"
	// claimFormat is the trusted comment. Its second word is the version of this format.
	claimFormat = "elfhost-plugin v1 %s %s"
	// untrustedComment is the minisign tool's default. No signature covers it, so no other is accepted.
	untrustedComment = "signature from minisign secret key"
)

// The reasons for which a module is not trusted.
var (
	ErrUnsigned   = errors.New("the module is not signed")
	ErrAltered    = errors.New("the module was altered after it was signed")
	ErrUnknownKey = errors.New("the module is signed with an unknown key")
	ErrWrongKey   = errors.New("the module's key is not trusted for this plugin")
)

// Signature is what a signature says about its module.
type Signature struct {
	KeyID   KeyID  `json:"key_id"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Covers fails unless the signature was made for this name and version. Call it with what the
// module says of itself: a key trusted for one name could otherwise sign a module that takes another.
func (s *Signature) Covers(name, version string) error {
	if s.Name != name || s.Version != version {
		return fmt.Errorf("the module calls itself %q %q but is signed as %q %q; sign it again", name, version, s.Name, s.Version)
	}
	return nil
}

// Key is a public key and the names of the plugins that it may sign.
type Key struct {
	Public  minisign.PublicKey
	Plugins []string
}

// Sign returns wasm with a signature, in place of any that it had.
func Sign(wasm []byte, key minisign.PrivateKey, name, version string) ([]byte, error) {
	claim := fmt.Sprintf(claimFormat, name, version)
	if _, _, ok := parseClaim(claim); !ok {
		return nil, fmt.Errorf("cannot sign as %q %q: the name and the version must be one word each", name, version)
	}
	body, err := withoutSignature(wasm)
	if err != nil {
		return nil, err
	}
	hashed := minisign.NewReader(bytes.NewReader(body))
	if _, err := io.Copy(io.Discard, hashed); err != nil {
		return nil, err
	}
	return wasmfile.AppendCustom(body, sectionName, hashed.SignWithComments(key, claim, untrustedComment)), nil
}

// ReadSignature returns what the module's signature claims, without verifying it.
func ReadSignature(wasm []byte) (*Signature, error) {
	module, err := split(wasm)
	if err != nil {
		return nil, err
	}
	return &module.claim, nil
}

// Verify returns the module's signature if one of keys made it and may sign the name in it.
func Verify(wasm []byte, keys []Key) (*Signature, error) {
	module, err := split(wasm)
	if err != nil {
		return nil, err
	}
	claim := &module.claim
	refusal := fmt.Errorf("%w (%s); add its public key to [trust] in config.toml if you trust it", ErrUnknownKey, claim.KeyID)
	for _, key := range keys {
		switch {
		case KeyID(key.Public.ID()) != claim.KeyID:
		case !minisign.Verify(key.Public, module.body, module.signature):
			refusal = fmt.Errorf("%w: the signature does not match; get a fresh copy", ErrAltered)
		case !slices.Contains(key.Plugins, claim.Name):
			refusal = fmt.Errorf("%w: key %s may sign %q, not %q", ErrWrongKey, claim.KeyID, key.Plugins, claim.Name)
		default:
			return claim, nil
		}
	}
	return nil, refusal
}

// signed is a signed module, taken apart.
type signed struct {
	body, signature []byte
	claim           Signature
}

func split(wasm []byte) (*signed, error) {
	sections, err := wasmfile.Sections(wasm)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(sections, isSignature)
	if at < 0 {
		return nil, ErrUnsigned
	}
	if at < len(sections)-1 {
		return nil, fmt.Errorf("%w: there are bytes after the signature", ErrAltered)
	}
	section := sections[at]
	var file minisign.Signature
	if err := file.UnmarshalText(section.Payload); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrAltered, err)
	}
	// With one spelling of the section, a signed release has one digest.
	file.UntrustedComment = untrustedComment
	if !bytes.Equal(wasm[section.Start:], wasmfile.AppendCustom(nil, sectionName, []byte(file.String()))) {
		return nil, fmt.Errorf("%w: the signature section was rewritten", ErrAltered)
	}
	name, version, ok := parseClaim(file.TrustedComment)
	if !ok {
		return nil, fmt.Errorf("%w, or signed by a newer elfhost: its trusted comment is %.80q", ErrAltered, file.TrustedComment)
	}
	return &signed{wasm[:section.Start], section.Payload, Signature{KeyID(file.KeyID), name, version}}, nil
}

func parseClaim(claim string) (name, version string, ok bool) {
	_, err := fmt.Sscanf(claim, claimFormat, &name, &version)
	return name, version, err == nil && claim == fmt.Sprintf(claimFormat, name, version)
}

func withoutSignature(wasm []byte) ([]byte, error) {
	sections, err := wasmfile.Sections(wasm)
	if err != nil {
		return nil, err
	}
	body := slices.Clone(wasm)
	for _, section := range slices.Backward(sections) {
		if isSignature(section) {
			body = slices.Delete(body, section.Start, section.End)
		}
	}
	return body, nil
}

func isSignature(section wasmfile.Section) bool {
	return section.ID == 0 && section.Name == sectionName
}
