package config

import (
	"cmp"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/undo"
)

// Undo is the [undo] section.
type Undo struct {
	Enabled *bool    `toml:"enabled"`
	MaxAge  Duration `toml:"max_age"`
	MaxSize Size     `toml:"max_size"`
	MaxCall Size     `toml:"max_call"`
}

// Keeps reports whether calls' copies are kept.
func (u Undo) Keeps() bool { return u.Enabled == nil || *u.Enabled }

// Limits returns the bounds, with their defaults.
func (u Undo) Limits() undo.Limits {
	size := cmp.Or(u.MaxSize.Bytes, 1e9)
	return undo.Limits{Age: cmp.Or(u.MaxAge.Duration, 7*24*time.Hour), Size: size, Call: min(size, cmp.Or(u.MaxCall.Bytes, 250e6))}
}
