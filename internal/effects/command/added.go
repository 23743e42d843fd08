package command

import (
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// added acts on the rows that config and plugins have for the program. If one makes it a
// wrapper, this returns the output of the command that it runs.
func (x *execution) added() (output text.Stream, wraps bool) {
	for _, row := range x.evaluator.Programs.Added(x.command.Program) {
		for i, reading := range x.readings(row) {
			extra := *x
			extra.line = reading
			extra.values()
			for _, code := range extra.all(program.Shell) {
				extra.shell(code.Text, extra.call.Input)
			}
			if len(reading.Rest) == 0 {
				continue
			} else if i == 0 {
				output, wraps = extra.wrapped(), true
				continue
			}
			if extra.call.Input.From == text.Nothing { // a shell that only this reading starts is not taken for an interactive one
				extra.call.Input = text.Stream{Text: text.Output(0), From: text.File}
			}
			extra.wrapped()
		}
	}
	return output, wraps
}
