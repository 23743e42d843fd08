// Package supervise runs a process tree on a [floor.Floor], where it can change nothing by itself.
// Each change is trapped and judged, and then this process makes it, on the very path that was
// judged. So it gains a program nothing to swap a path, or to find a system call that is not trapped.
package supervise

import (
	"context"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Act is what one system call does.
type Act struct {
	sdk.Observed
	// Process is the first words of the program's command line.
	Process string
}

// Judge returns nil if an act may go ahead, or else the reason to give the program. It may wait for a person.
type Judge func(context.Context, *Act) error

// helperName is the first argument of this program when it is started to become the confined one.
const helperName = "elfhost-confine"
