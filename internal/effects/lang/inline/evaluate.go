package inline

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

type reader struct {
	commands *command.Evaluator
	report   *report.Report
}

// New returns the reader of the languages that are only scanned for their literal paths and commands.
func New(commands *command.Evaluator) command.Language { return reader{commands, commands.Report} }

func (r reader) Evaluate(script command.Script) (result command.Result) {
	if !r.report.Spend(0, len(script.Code)) {
		return result
	}
	actions := Scan(script.Language, script.Code, Context{
		Dir: script.Place.Dir, Input: script.Input.Text, Environment: r.report.Holes.New(text.Hole{Source: command.Environment}), Variable: r.variable,
		File: script.File,
	})
	for i := 0; i < len(actions) && r.report.Spend(1, 0); i++ {
		if script.File != "" {
			result.Output.Text += r.inFile(script, &actions[i])
		}
		result.Output.Text += actions[i].Prints
		result.Runs |= r.report.Holes.Feeds(actions[i].Evaluates)
		r.record(command.Call{Place: script.Place, Elevated: script.Elevated}, actions[i])
	}
	return result
}

// inFile moves to the line of an action in a file. What it prints or runs as code is recorded there, as the shell would spell it.
func (r reader) inFile(script command.Script, action *Action) (printed string) {
	if r.report.Spend(0, action.Offset/256) { // counting lines is cheap, but not free
		r.report.From = report.Position(script.File, 1+strings.Count(script.Code[:min(action.Offset, len(script.Code))], "\n"))
	}
	if feeds := r.report.Holes.Feeds(action.Evaluates); feeds != 0 {
		r.report.Command(sdk.Command{Program: "eval", Script: sdk.ScriptFed, FedBy: feeds.List()}, text.Words("eval", action.Evaluates), script.Place, nil)
	}
	if printed, action.Prints = action.Prints, ""; printed != "" {
		return r.commands.Follow(command.Call{Args: text.Words("echo", printed), Place: script.Place}).Text
	}
	return ""
}

func (r reader) variable(name string) (string, bool) {
	if r.commands.IsSecret(name) {
		return r.report.Holes.New(text.Hole{Source: "$" + name}), true
	}
	return r.report.Variable(name)
}

// record adds the effects of an action of inline code. Only its literal parts count: a value that the code
// computes is no more unknown than anything else inside a program.
func (r reader) record(call command.Call, action Action) {
	literal := func(s string) string {
		return r.report.Holes.Replace(s, func(hole text.Hole) string {
			if hole.Kind == text.Any && hole.Feeds == 0 {
				hole = text.Hole{Kind: text.Name, Source: "{...}"}
			}
			return r.report.Holes.New(hole)
		})
	}
	if action.Dir != call.Place.Dir {
		call.Place = report.Place{Dir: literal(action.Dir)}
	}
	switch {
	case action.Path != "" && !r.report.URL(call.Place, action.Path, action.Op):
		use := report.Use{Op: action.Op, Recursive: action.Recursive}
		if action.Recursive {
			use.Search = &walk.Filter{}
		}
		r.report.Path(call.Place, r.report.Tilde(literal(action.Path)), use)
	case action.Shell != "" && (text.Index(action.Shell) != 0 || r.report.Holes.Feeds(action.Shell) != 0):
		r.commands.Evaluate(command.Script{Call: call, Language: program.Bash, Code: literal(action.Shell)})
	case len(action.Argv) > 0 && text.Known(action.Argv[0]):
		for _, arg := range action.Argv {
			call.Args = append(call.Args, text.Word{Text: literal(arg)})
		}
		r.commands.Follow(call)
	}
}
