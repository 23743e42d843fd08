// Package run works out what one command does, by acting on the roles that the program table
// gives its arguments. Despite its name it starts no process.
package run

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
	// Env holds the NAME=value settings made for this command alone.
	Env      []string
	Elevated bool
}

// Script is code for a new shell. Its Args are $0, $1 and so on.
type Script struct {
	Call
	Language program.Language
	Code     string
}

// Runner adds the effects of commands to one report.
type Runner struct {
	*report.Report
	Table *program.Table
	// Shell evaluates a script that a command starts, and returns its output.
	Shell func(Script) text.Stream

	temps int
}

// execution is one command being worked out.
type execution struct {
	*Runner
	Call
	program.Invocation
	command sdk.Command
	// base is where operands are, which tar -C and unzip -d move.
	base report.Place
	// feeds is where the command's input came from.
	feeds text.Feeds
	// alternative marks a reading after the first, which adds effects but not the command again.
	alternative bool
}

// Run records the effects of call, and returns its output.
func (r *Runner) Run(call Call) text.Stream {
	if len(call.Args) == 0 || !r.Enter() {
		return text.Stream{}
	}
	defer r.Leave()
	x := execution{Runner: r, Call: call, feeds: r.Holes.Feeds(call.Input.Text)}
	x.command = sdk.Command{Program: program.Name(call.Args[0].Text), Elevated: call.Elevated}
	if !text.Known(x.command.Program) {
		return x.unknownProgram()
	}
	for _, setting := range call.Env {
		x.setting(setting)
	}
	spec := x.identify()
	for _, added := range r.Table.Added(x.command.Program) {
		for _, reading := range x.readings(added) {
			extra := x
			extra.Invocation = reading
			extra.values()
		}
	}
	readings := x.readings(spec)
	for _, reading := range readings[1:] {
		other := x
		other.alternative = true
		if other.Input.From == text.Nothing { // a shell that only this reading starts is not taken for an interactive one
			other.Input = text.Stream{Text: text.Output(0), From: text.File}
		}
		other.follow(reading)
	}
	output := x.follow(readings[0])
	if x.Traits.Has(program.MayWrap) {
		x.mayWrap()
	}
	return output
}

// readings sorts the command's arguments in each way that a row allows.
func (x *execution) readings(spec *program.Spec) []program.Invocation {
	readings, complete := spec.Readings(x.Args[1:], x.Input.From != text.Nothing)
	if x.Spend(len(x.Args)*(len(readings)-1), 0); !complete {
		x.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: x.command.Program + " has too many unfamiliar flags; write each as --name=value"})
	}
	return readings
}

// follow records the effects of one reading of the command, and returns its output.
func (x *execution) follow(reading program.Invocation) text.Stream {
	x.Invocation = reading
	x.Elevated = x.Elevated || x.Traits.Has(program.Elevates)
	x.Place.Windows = x.Place.Windows || x.Traits.Has(program.Windows)
	x.values()
	return x.finish()
}

// identify returns the row for the program, and records the running of a file named by its path.
func (x *execution) identify() *program.Spec {
	word, name := x.Args[0], x.command.Program
	if !strings.ContainsAny(word.Text, `/\`) {
		spec, _ := x.Table.Lookup(name, x.Place.Windows)
		return spec
	}
	file := disk.Join(x.Place.Dir, word.Text)
	if !isSystemProgram(disk.Clean(file)) {
		x.Access(x.Place, word, report.Use{Op: sdk.Execute})
	}
	if x.Table.WindowsOnly(name) && !disk.HasDrive(file) {
		name = "" // ./format is the project's own
	}
	spec, listed := x.Table.Lookup(name, false)
	if resolved, _, _ := x.Disk.Resolve(file, true); !listed && isSystemProgram(resolved) {
		if spec, listed = x.Table.Lookup(program.Name(resolved), false); listed {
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
	name := x.Args[0].Text
	x.Unknown(sdk.Unknown{Kind: sdk.UnknownProgram, Text: name})
	x.command.Program = text.Clip(name, 200)
	if x.feeds = x.Holes.Feeds(name); x.feeds != 0 {
		x.command.Script = sdk.ScriptFed
	}
	x.record()
	for _, word := range x.Args[1:] {
		x.Guess(x.Place, word, sdk.Read)
	}
	if rest := x.Args[1:]; len(rest) > 0 && !strings.HasPrefix(rest[0].Text, "-") {
		x.nested(rest, x.Input) // it may be empty, or a wrapper: $SUDO rm
	}
	return x.unknownOutput()
}

// finish records the command, follows what it runs in turn and returns its output.
func (x *execution) finish() text.Stream {
	if x.Traits.Has(program.Finds) {
		x.record()
		return x.find()
	}
	if content, written := x.writtenProgram(); written {
		return x.runFile(content)
	}
	if x.Language == "" && (len(x.Rest) == 0 && !x.Traits.Has(program.Appends) || x.Traits.Has(program.Standalone)) {
		x.record()
	}
	for _, value := range x.Values {
		if value.Role == program.Shell {
			x.shell(value.Text, x.Input)
		}
	}
	if x.Language != "" {
		return x.interpret()
	}
	if len(x.Rest) > 0 || x.Traits.Has(program.Appends) {
		return x.wrapped()
	}
	return x.output()
}

func (x *execution) record() {
	if x.alternative {
		return
	}
	x.command.FedBy, x.command.Elevated = x.feeds.List(), x.Elevated
	x.command.Subcommands, x.command.Flags = text.Texts(x.Subcommands), x.Words(x.Flags, 1)
	x.command.Operands = x.Words(x.Operands, 1+len(x.Subcommands))
	if end := slices.Index(x.command.Operands, "--"); end >= 0 {
		x.command.Operands = slices.Delete(x.command.Operands, end, end+1)
	}
	x.Command(x.command, x.Args)
}

func (x *execution) nested(args []text.Word, input text.Stream) text.Stream {
	call := x.Call
	call.Args, call.Input = args, input
	return x.Run(call)
}

// shell evaluates code as sh -c would.
func (x *execution) shell(code string, input text.Stream) text.Stream {
	call := x.Call
	call.Args, call.Input = nil, input
	return x.Shell(Script{call, program.Bash, code})
}

// first returns the text of the first value with the role.
func (x *execution) first(role program.Role) (string, bool) {
	for _, value := range x.Values {
		if value.Role == role {
			return value.Text, true
		}
	}
	return "", false
}

// all returns the values with the role.
func (x *execution) all(role program.Role) (words []text.Word) {
	for _, value := range x.Values {
		if value.Role == role {
			words = append(words, value.Word)
		}
	}
	return words
}
