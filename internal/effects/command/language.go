package command

import (
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// Language follows code in one language, and hands the commands in it back to the [Evaluator].
type Language interface {
	Evaluate(Script) Result
}

// Script is code for a new shell or interpreter. Its Args are $0, $1 and so on.
type Script struct {
	Call
	Language program.Language
	Code     string
	// File is set for code from the disk. Line is where the code starts, if it is only a part of that file.
	File string
	Line int
}

// Result is what a [Language] learned of a script, beside the effects that it recorded.
type Result struct {
	Output text.Stream
	// Contents are the parts of the code that are files' contents, such as here-documents.
	Contents []text.Span
	// Runs says where text came from that the code runs as code of its own, as with Python's exec.
	Runs text.Feeds
}

// Evaluate follows a script in its language.
func (r *Evaluator) Evaluate(script Script) (result Result) {
	if r.started[script.Language] == nil {
		if r.started == nil {
			r.started = map[program.Language]Language{}
		}
		r.started[script.Language] = r.Languages[script.Language](r)
	}
	if script.File == "" {
		return r.started[script.Language].Evaluate(script)
	}
	r.inFile(script, report.Position(script.File, script.Line), func() { result = r.started[script.Language].Evaluate(script) })
	return result
}
