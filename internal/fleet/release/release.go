// Package release defines the signed document by which a fleet's operator sets its nodes' rules.
//
// A signed release is one line of JSON, followed by a minisign signature of that line. It names
// its plugins by digest, so the signature covers them too.
package release

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"aead.dev/minisign"
	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

const (
	// MaxBytes bounds a signed release, without its modules.
	MaxBytes = 1 << 20
	// MaxPlugins bounds the modules that a node holds in memory while it tries a release.
	MaxPlugins = 32
	// claim is the trusted comment. It gives the format's version, and keeps a signature that
	// the same key made for anything else from passing.
	claim = "elfhost-release v1"
)

// Release is a complete set of plugins and rule settings.
type Release struct {
	Fleet    string `json:"fleet"`
	Sequence uint64 `json:"sequence"`
	Audience
	Time    time.Time `json:"time"`
	Plugins []Plugin  `json:"plugins,omitempty"`
	// Settings is written as config.toml is.
	Settings string `json:"settings,omitempty"`
	// Previous is the release that was published before in the same state, and not rolled back.
	// Being signed, this history is not the broker's to choose.
	Previous *Blob `json:"previous,omitempty"`
	// Restores, in a rollback, numbers the release that is signed again.
	Restores uint64 `json:"restores,omitempty"`
}

// Plugin is a module in a release.
type Plugin struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Blob
}

// Blob identifies a module or a signed release.
type Blob struct {
	Digest string `json:"digest"`
	Size   int    `json:"size"`
}

// BlobOf identifies data.
func BlobOf(data []byte) Blob {
	return Blob{fmt.Sprintf("sha256:%x", sha256.Sum256(data)), len(data)}
}

// Signed is a release whose signature has been made or verified.
type Signed struct {
	Release
	Key minisign.PublicKey
	// Text is the document as it travels.
	Text []byte
}

// Signer is the ID of the key that signed the release.
func (s *Signed) Signer() string { return signing.KeyID(s.Key.ID()).String() }

// Sign fails for a release that [Open] would refuse.
func Sign(r Release, key minisign.PrivateKey) (*Signed, error) {
	line, err := stablejson.Marshal(r)
	if err != nil {
		return nil, err
	}
	line = append(line, '\n')
	text := slices.Concat(line, minisign.SignWithComments(key, line, claim, "signature from minisign secret key"))
	return Open(text, r.Fleet, key.Public().(minisign.PublicKey))
}

// Open returns the release in text if one of the keys signed it for this fleet.
func Open(text []byte, fleet string, keys ...minisign.PublicKey) (*Signed, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("a release is at most %d MiB, not counting its modules", MaxBytes>>20)
	}
	line, key, err := verify(text, keys)
	if err != nil {
		return nil, err
	}
	s := &Signed{Key: key, Text: text}
	switch err := json.Unmarshal(line, &s.Release); {
	case err != nil:
		return nil, fmt.Errorf("it is no release: %w", err)
	case s.Fleet != fleet:
		return nil, fmt.Errorf("it is signed for the fleet %q, and this is %q", s.Fleet, fleet)
	case s.Sequence == 0:
		return nil, errors.New("it has no sequence number")
	case len(s.Plugins) > MaxPlugins:
		return nil, fmt.Errorf("a release holds at most %d plugins", MaxPlugins)
	}
	return s, nil
}

func verify(text []byte, keys []minisign.PublicKey) (line []byte, key minisign.PublicKey, err error) {
	end := bytes.IndexByte(text, '\n') + 1
	var signature minisign.Signature
	if signature.UnmarshalText(text[end:]) != nil {
		return nil, key, errors.New("it is not signed")
	}
	at := slices.IndexFunc(keys, func(key minisign.PublicKey) bool { return key.ID() == signature.KeyID })
	switch {
	case at < 0:
		return nil, key, fmt.Errorf("its key, %s, is not among the keys under [fleet]", signing.KeyID(signature.KeyID))
	case !minisign.Verify(keys[at], text[:end], text[end:]):
		return nil, key, errors.New("it was altered after it was signed")
	case signature.TrustedComment != claim:
		return nil, key, fmt.Errorf("it is signed as %.40q, and this elfhost reads %q", signature.TrustedComment, claim)
	}
	return text[:end], keys[at], nil
}

// Info identifies a release that a node has in force.
type Info struct {
	Sequence uint64 `json:"sequence"`
	Audience
	Digest string `json:"digest"`
	Signer string `json:"signer"`
}

// Info identifies the release.
func (s *Signed) Info() Info { return Info{s.Sequence, s.Audience, BlobOf(s.Text).Digest, s.Signer()} }

// InForce numbers the enforced or the shadow release among a node's. It is zero if there is none.
func InForce(releases []Info, shadow bool) uint64 {
	for _, r := range releases {
		if r.Shadow == shadow {
			return r.Sequence
		}
	}
	return 0
}
