// Package inline finds the literal paths and commands in code given to an interpreter, as in
// python -c. It reads tokens and not grammars: it catches the plain spellings and no more.
package inline

import (
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Action is something that the code does. Exactly one of Path, Shell, Argv, Evaluates and Prints is set,
// and may have holes.
type Action struct {
	// Dir is the working folder at that point.
	Dir string
	// Offset is where in the code the call stands.
	Offset int
	// Path is a path or URL, used as Op.
	Path      string
	Op        sdk.Op
	Recursive bool
	// Shell and Argv are commands that it runs.
	Shell string
	Argv  []string
	// Evaluates is unknown text that it runs as code.
	Evaluates string
	// Prints is unknown text that it prints.
	Prints string
}

// Context is what the code can learn from outside.
type Context struct {
	// Environment stands for all the variables together.
	Dir, Input, Environment string
	Variable                func(name string) (string, bool)
	// File is set for code from the disk.
	File string
}

// Scan returns what code does.
func Scan(language program.Language, code string, context Context) []Action {
	var actions []Action
	switch language {
	case program.Sed:
		actions = scanSed(code)
	case program.Awk:
		actions = scanAwk(code)
	case program.SQL:
		actions = append(scanDotCommands(code), scanCalls(language, code, context)...)
	default:
		return scanCalls(language, code, context)
	}
	for i := range actions {
		actions[i].Dir = context.Dir
	}
	return actions
}
