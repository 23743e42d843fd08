//go:build !linux

package trace

import (
	"context"

	"github.com/elfhost/elfhost/internal/confine"
)

// Helper does nothing here.
func Helper() {}

// Run runs nothing here.
func Run(context.Context, Options) (*Trace, error) { return nil, confine.Check() }
