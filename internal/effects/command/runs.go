package command

import (
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// noteRuns records the files that an interpreter's code comes from. input is what it was given to read.
func (x *execution) noteRuns(input string) {
	if x.command.Script != sdk.ScriptFile && x.command.Script != sdk.ScriptFed {
		return
	}
	file, named := x.first(program.Script)
	if code, inline := x.inlineCode(); inline && code != "-" {
		x.report.RunsText(x.position, code)
	} else if named && !x.isInput(file) {
		x.report.RunsFile(x.position, x.call.Place, x.report.Tilde(file))
	} else {
		x.report.RunsText(x.position, input)
	}
}

// isInput reports whether an interpreter that is given this file reads its code from its input.
func (x *execution) isInput(file string) bool {
	return file == "-" || file == "/dev/stdin" || file == "/dev/fd/0" || x.line.Traits.Has(program.Stdin)
}
