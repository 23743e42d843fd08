// Package powershell evaluates PowerShell without running it: it follows variables, folders and
// control flow, binds each cmdlet's parameters, and hands commands to the run package.
//
// Every branch is evaluated, whether or not it would run, and so is every function and script
// block, called or not, but for what a script on the disk plainly leaves out. What cannot be read
// or followed is reported as unknown.
package powershell

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// interpreter is one PowerShell process.
type interpreter struct {
	commands *command.Evaluator
	report   *report.Report
	state    state
	frame    frame
	// start is how the process was started.
	start command.Call

	// blocks are the script blocks met so far, and pending has them in order. runs has those that
	// have been called, with the number of calls in progress.
	blocks  map[*syntax.Block]*block
	pending []*block
	runs    map[*syntax.Block]int
	// assigned collects, for each try in progress, the values that its body gives to variables.
	assigned []map[slot]value
	// environment names the environment variables that have been set.
	environment []string
	// spellings holds how text was written, where quoting changed it.
	spellings map[string]string
	// jumps counts the jumps so far, and changes the changes to tables and collections.
	jumps, changes int
	// resumes says that a trap or a preference may let the script go on after a throw.
	resumes bool
}

// frame is what a nested construct may change, and gets back when that ends.
type frame struct {
	source *source
	// current is the statement being evaluated, in source.
	current syntax.Span
	// script is the scope that $script: names.
	script int
	// loops are those in progress, outermost first. returned and exited are where return and exit lead.
	loops            []*loop
	returned, exited *landing
}

// source is a parsed text, and the file that it is in, if any.
type source struct {
	code, file string
	// onDisk says that the call did not write it.
	onDisk bool
	// from is the place in a script on the disk that gave rise to it, if any.
	from string
}

// position returns the value for [report.Report.From] at an offset.
func (in *interpreter) position(s *source, offset int) string {
	if !s.onDisk || !in.report.Spend(0, offset/256) { // counting lines is cheap, but not free
		return s.from
	}
	return report.Position(s.file, 1+strings.Count(s.code[:min(offset, len(s.code))], "\n"))
}

type reader struct{ commands *command.Evaluator }

// New returns the reader of PowerShell.
func New(commands *command.Evaluator) command.Language { return reader{commands} }

// Evaluate follows a script in a new process.
func (r reader) Evaluate(script command.Script) command.Result {
	if !r.commands.Report.Enter() {
		return command.Result{}
	}
	defer r.commands.Report.Leave()
	script.Place.Windows = true
	in := &interpreter{commands: r.commands, report: r.commands.Report, start: script.Call, spellings: map[string]string{}}
	in.blocks, in.runs = map[*syntax.Block]*block{}, map[*syntax.Block]int{}
	in.state.scopes = []scope{{}}
	in.moveTo(script.Place)
	for _, setting := range script.Env {
		name, content, _ := strings.Cut(setting, "=")
		in.setVariable("env", name, str(content))
	}
	how := invocation{dot: true, script: true}
	var file string
	if len(script.Args) > 0 && windows.Language(script.Args[0].Text) == program.PowerShell {
		file = disk.Join(script.Place.Dir, windows.Path(script.Place, script.Args[0].Text))
		how.args, how.unknownArgs = wordArguments(script.Args[1:]), len(script.Args) == 1 && script.File == ""
	}
	if script.Input.From != text.Nothing {
		how.input, how.piped = lines(script.Input), true
	}
	top, hereStrings := in.parseSource(&source{script.Code, cmp.Or(script.File, file), script.File != "", in.report.From})
	in.frame.source = top.source
	output := in.invoke(top, how)
	in.evaluateUncalled()
	for _, secret := range in.report.Effects.Secrets {
		in.report.Secret(in.spellings[secret])
	}
	return command.Result{Output: in.stream(in.merged(output), text.Pipe), Contents: hereStrings}
}

// parse returns code as a script block. If it cannot be read, that holds the statements before the error.
func (in *interpreter) parse(code, file string) (*block, []text.Span) {
	return in.parseSource(&source{code: code, file: file, from: in.report.From})
}

func (in *interpreter) parseSource(from *source) (*block, []text.Span) {
	code, parsed := from.code, &block{node: &syntax.Block{}, source: from}
	if !in.report.Spend(1, len(code)) {
		return parsed, nil
	}
	script, failure := syntax.Parse(code)
	switch parsed.node = script.Block; {
	case failure == nil:
	case failure.Limit:
		in.report.Fail(errors.New("the PowerShell command " + failure.Message))
	case from.onDisk:
		in.report.Unread(in.position(from, failure.Offset), "it cannot be parsed")
	default:
		windows.Unreadable(in.report, "PowerShell", code, failure.Offset, failure.Message)
	}
	hereStrings := make([]text.Span, len(script.HereStrings))
	for i, body := range script.HereStrings {
		hereStrings[i] = text.Span(body)
	}
	return parsed, hereStrings
}

// maxShown is how much of a node's source text stands for its value.
const maxShown = 200

// written returns the start of a node's source text.
func (in *interpreter) written(node syntax.Node) string {
	span := node.Where()
	return text.Clip(in.frame.source.code[span.Start:span.End], maxShown)
}

// unreadable reports that the current statement cannot be followed.
func (in *interpreter) unreadable(message string) {
	if in.report.Spend(0, in.frame.current.Start/16) { // counting lines is cheap, but not free
		windows.Unreadable(in.report, "PowerShell", in.frame.source.code, in.frame.current.Start, message)
	}
}

// unseen reports that node runs code that the analyser cannot see.
func (in *interpreter) unseen(node syntax.Node) {
	in.report.Unknown(sdk.Unknown{Kind: sdk.UnknownProgram, Text: in.hole(text.Any, in.written(node)).text})
}

// calls returns a call of words from each folder that may be the current one.
func (in *interpreter) calls(words []text.Word, input text.Stream) (calls []command.Call) {
	var env []string
	for _, name := range in.environment {
		values := in.get("env:" + name)
		for _, content := range values {
			env = append(env, name+"="+in.join(content, " ").text)
		}
		if len(values) > 1 { // a shell that it starts takes the last
			env = append(env, name+"="+in.hole(text.Lost, "$env:"+name).text)
		}
	}
	in.report.Spend(0, len(env)*smallCost)
	for _, place := range in.places() {
		calls = append(calls, command.Call{Args: slices.Clone(words), Place: place, Input: input, Env: env, Elevated: in.start.Elevated})
	}
	return calls
}
