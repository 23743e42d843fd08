// Package command works out what one command does, by acting on the roles that the program table
// gives its arguments.
package command

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Call is a command with its words expanded.
type Call struct {
	Args  []text.Word
	Place report.Place
	Input text.Stream
	// Env holds the variables that the call sets for it, as NAME=value.
	Env      []string
	Elevated bool
	// Conditional says that it stands in a branch, and may not run.
	Conditional bool
}

// Evaluator adds the effects of commands to one report.
type Evaluator struct {
	Report   *report.Report
	Programs *program.Table
	// Languages make the reader of each language, when the call first needs it.
	Languages map[program.Language]func(*Evaluator) Language
	// Inspectors are by program. WantedFacts names the costly facts that some plugin asks for.
	Inspectors  map[string]Inspector
	WantedFacts []string
	// Alone leaves out what a command runs in turn on this machine, for a caller that sees that happen.
	Alone bool
	// Choices is for the inspectors, by the file that would store each.
	Choices map[string]Choice

	// settings holds those that have been followed, and loadedVariables says that a command was given a file of variables.
	settings        map[string]bool
	loadedVariables bool
	started         map[program.Language]Language
	temps           int
	// running holds the scripts from the disk that are being followed.
	running []string
}

// execution is one command being worked out.
type execution struct {
	evaluator *Evaluator
	report    *report.Report
	call      Call
	line      program.Invocation
	command   sdk.Command
	// base is where operands are, which tar -C and unzip -d move.
	base report.Place
	// feeds is where the command's input came from.
	feeds text.Feeds
	// alternative marks a reading after the first, which adds effects but not the command again.
	alternative bool
	// position is the command's among the effects, or -1 until it is recorded.
	position int
	// files are those that it reads, and sent those that it uploads. Its hosts are the report's contacts from firstContact on.
	files, sent  []string
	firstContact int
	// mounts lead from a container's paths to this machine's.
	mounts []disk.Alias
	// scripts are the files on the disk that it interprets.
	scripts []string
}

// Follow records the effects of call, and returns its output.
func (r *Evaluator) Follow(call Call) text.Stream {
	if len(call.Args) == 0 || !r.Report.Enter() {
		return text.Stream{}
	}
	defer r.Report.Leave()
	x := execution{evaluator: r, report: r.Report, call: call, position: -1, firstContact: len(r.Report.Contacted), feeds: r.Report.Holes.Feeds(call.Input.Text)}
	x.command = sdk.Command{Program: program.Name(call.Args[0].Text), Elevated: call.Elevated}
	if !text.Known(x.command.Program) {
		return x.printed(x.unknownProgram())
	}
	for _, setting := range call.Env {
		x.setting(setting)
	}
	spec := x.identify()
	wrapped, wraps := x.added()
	readings := x.readings(spec)
	for _, reading := range readings[1:] {
		other := x
		other.alternative = true
		if other.call.Input.From == text.Nothing { // a shell that only this reading starts is not taken for an interactive one
			other.call.Input = text.Stream{Text: text.Output(0), From: text.File}
		}
		other.readAs(reading)
	}
	output := x.readAs(readings[0])
	output.Text = x.followProgram(call) + output.Text
	if x.line.Traits.Has(program.MayWrap) {
		x.mayWrap()
	}
	if wraps {
		output.Text += wrapped.Text
	}
	return output
}

// readings sorts the command's arguments in each way that a row allows.
func (x *execution) readings(spec *program.Spec) []program.Invocation {
	readings, complete := spec.Readings(x.call.Args[1:], x.call.Input.From != text.Nothing)
	if x.report.Spend(len(x.call.Args)*(len(readings)-1), 0); !complete {
		x.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: x.command.Program + " has too many unfamiliar flags; write each as --name=value"})
	}
	return readings
}

// readAs records the effects of one reading of the command, and returns its output.
func (x *execution) readAs(reading program.Invocation) text.Stream {
	x.line = reading
	x.call.Elevated = x.call.Elevated || x.line.Traits.Has(program.Elevates)
	x.call.Place.Windows = x.call.Place.Windows || x.line.Traits.Has(program.Windows)
	x.values()
	return x.printed(x.finish())
}

// identify returns the row for the program, and records the running of a file named by its path.
func (x *execution) identify() *program.Spec {
	word, name := x.call.Args[0], x.command.Program
	if !strings.ContainsAny(word.Text, `/\`) {
		spec, _ := x.evaluator.Programs.Lookup(name, x.call.Place.Windows)
		return spec
	}
	file := disk.Join(x.call.Place.Dir, word.Text)
	if !isSystemProgram(disk.Clean(file)) {
		x.report.Access(x.call.Place, word, report.Use{Op: sdk.Execute})
	}
	if x.evaluator.Programs.WindowsOnly(name) && !disk.HasDrive(file) {
		name = "" // ./format is the project's own
	}
	spec, listed := x.evaluator.Programs.Lookup(name, false)
	if resolved, _, _ := x.report.Disk.Resolve(file, true); !listed && isSystemProgram(resolved) {
		if spec, listed = x.evaluator.Programs.Lookup(program.Name(resolved), false); listed {
			x.command.Program = program.Name(resolved) // a link to rm is rm
		}
	}
	return spec
}

func isSystemProgram(file string) bool {
	switch dir := strings.ToLower(path.Dir(file)); dir {
	case "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin":
		return true
	default:
		return strings.HasPrefix(dir, "c:/windows/system32")
	}
}

// unknownProgram records a command whose name is only known at run time.
func (x *execution) unknownProgram() text.Stream {
	name := x.call.Args[0].Text
	x.report.Unknown(sdk.Unknown{Kind: sdk.UnknownProgram, Text: name})
	x.command.Program = text.Clip(name, 200)
	if x.feeds = x.report.Holes.Feeds(name); x.feeds != 0 {
		x.command.Script = sdk.ScriptFed
	}
	x.record()
	for _, word := range x.call.Args[1:] {
		x.report.Guess(x.call.Place, word, sdk.Read)
	}
	if rest := x.call.Args[1:]; len(rest) > 0 && !strings.HasPrefix(rest[0].Text, "-") {
		x.nested(rest, x.call.Input) // it may be empty, or a wrapper: $SUDO rm
	}
	return x.unknownOutput()
}

// finish records the command, follows what it runs in turn and returns its output.
func (x *execution) finish() text.Stream {
	if x.line.Traits.Has(program.Finds) {
		x.record()
		return x.find()
	}
	if content, written := x.writtenProgram(); written {
		return x.runFile(content)
	}
	if x.line.Language == "" && (len(x.line.Rest) == 0 && !x.line.Traits.Has(program.Appends) || x.line.Traits.Has(program.Standalone) || x.line.RunsOn != "") {
		x.record()
	}
	for _, value := range x.line.Values {
		if value.Role == program.Shell {
			x.shell(value.Text, x.call.Input)
		}
	}
	if x.line.Language != "" {
		return x.interpret()
	}
	if x.line.RunsOn != "" {
		return x.onRemote()
	}
	if len(x.line.Rest) > 0 || x.line.Traits.Has(program.Appends) {
		return x.wrapped()
	}
	return x.output()
}

func (x *execution) record() {
	if x.alternative {
		return
	}
	received := x.call.Input.Text + strings.Join(x.call.Env, "")
	for _, word := range x.call.Args {
		if !text.Known(word.Text) {
			received += word.Text
		}
	}
	x.report.Reaches(received, sdk.ToCommand)
	x.command.Input, _ = x.report.Upstream(received)
	x.command.FedBy, x.command.Elevated = x.feeds.List(), x.call.Elevated
	x.command.Subcommands, x.command.Flags = text.Texts(x.line.Subcommands), x.report.Words(x.line.Flags, 1)
	x.command.Operands = x.report.Words(x.line.Operands, 1+len(x.line.Subcommands))
	if end := slices.Index(x.command.Operands, "--"); end >= 0 {
		x.command.Operands = slices.Delete(x.command.Operands, end, end+1)
	}
	x.position = x.report.Command(x.command, x.call.Args, x.call.Place, x.call.Env)
	x.report.Fact(x.position, sdk.FactHost, x.report.Contacted[x.firstContact:]...)
	x.report.Fact(x.position, sdk.FactUploads, x.sent...)
	x.noteSecrets()
	if inspect := x.evaluator.Inspectors[x.command.Program]; inspect != nil && x.report.Err() == nil {
		line := x.line
		inspect(x.evaluator, Subject{x.call, &line, x.report.Effects.Commands[x.position], x.report, x.position})
	}
}

func (x *execution) alone() bool { return x.evaluator.Alone && !x.report.IsRemote() }

func (x *execution) nested(args []text.Word, input text.Stream) text.Stream {
	if x.alone() && x.line.RestRole != program.Module {
		return text.Stream{}
	}
	call := x.call
	call.Args, call.Input = args, input
	return x.evaluator.Follow(call)
}

// shell evaluates code as sh -c would.
func (x *execution) shell(code string, input text.Stream) text.Stream {
	if x.alone() {
		return text.Stream{}
	}
	call := x.call
	call.Args, call.Input = nil, input
	return x.evaluator.Evaluate(Script{Call: call, Language: program.Bash, Code: code}).Output
}

// first returns the text of the first value with the role.
func (x *execution) first(role program.Role) (string, bool) {
	for _, value := range x.line.Values {
		if value.Role == role {
			return value.Text, true
		}
	}
	return "", false
}

// all returns the values with the role.
func (x *execution) all(role program.Role) (words []text.Word) {
	for _, value := range x.line.Values {
		if value.Role == role {
			words = append(words, value.Word)
		}
	}
	return words
}
