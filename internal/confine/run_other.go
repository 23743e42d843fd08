//go:build !linux

package confine

import (
	"context"
	"errors"
	"runtime"
)

// Check says why no program can be confined here.
func Check() error { return errors.New("it needs Linux, and this is " + runtime.GOOS) }

// Helper does nothing here.
func Helper() {}

// Run runs nothing here.
func Run(context.Context, Options) (int, error) { return 0, Check() }
