// Package confine holds a running program to the rules, on Linux: elfhost run.
//
//	trap       stops system calls, and reads their arguments
//	floor      is what the kernel enforces
//	owner      knows which credentials are whose
//	supervise  judges each trapped call, and carries it out
//	trace      watches a program in a throwaway sandbox
//
// This package joins a supervisor to the daemon.
package confine

import "github.com/elfhost/elfhost/internal/daemon/state"

// Options says what to run, and where.
type Options struct {
	state.Place
	Workspace string
	Argv      []string
}
