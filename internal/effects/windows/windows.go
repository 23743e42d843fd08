// Package windows evaluates PowerShell and cmd without running them. Each has a subpackage, and
// what each command does is in the program table.
package windows

import (
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/run"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/windows/cmd"
	"github.com/elfhost/elfhost/internal/effects/windows/powershell"
)

// Evaluate follows a script for cmd or PowerShell, and returns its output and where the bodies of
// its here-strings are.
func Evaluate(runner *run.Runner, script run.Script) (text.Stream, []text.Span) {
	if !runner.Enter() {
		return text.Stream{}, nil
	}
	defer runner.Leave()
	if script.Place.Windows = true; script.Language == program.Cmd {
		return cmd.Evaluate(runner, script), nil
	}
	return powershell.Evaluate(runner, script)
}
