// Package trace runs a command in a throwaway sandbox, and sets what it did beside what the analyser predicted.
package trace

import (
	"io"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Options says what to run, and where.
type Options struct {
	Argv []string
	Env  []string
	// Dir is the folder to start in.
	Dir string
	// Home, Temp and the folders in Empty are empty in the sandbox, but for those in Copies, of which it gets throwaway copies.
	Home                string
	Temp, Empty, Copies []string
	// Hidden is as in [sdk.Description]. Looking for such a file is reported although it is not there.
	Hidden []string

	Stdin          io.Reader `json:"-"`
	Stdout, Stderr io.Writer `json:"-"`
}

// Trace is what a command did.
type Trace struct {
	// Status is its exit status, or 128 and the signal that ended it.
	Status int
	// Touches has no two alike, and is in order of time.
	Touches []Touch
	Starts  []Start
	Hosts   []Host
}

// Touch is an access by a program.
type Touch struct {
	Program string
	Access  sdk.Access
	// Failed says that it was only tried, and Remains that the file was there at the end.
	Failed, Remains bool
}

// Start is the start of a program by another.
type Start struct {
	Program string
	Start   sdk.Start
}

// Host is a name that a program looked up, or an address that it tried to reach.
type Host struct{ Program, Name string }

// helperWord is the first argument of this program when it is started as the recorder.
const helperWord = "--record-in-sandbox"
