package run

import (
	"encoding/base64"
	"strings"
	"unicode/utf16"

	"github.com/elfhost/elfhost/internal/effects/inline"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// interpret follows the code that a shell, interpreter or filter such as awk is given.
func (x *execution) interpret() text.Stream {
	if x.RestRole == program.Module {
		x.command.Script = sdk.ScriptFile
		x.record()
		return x.module()
	}
	code, origin := x.code()
	if x.Traits.Has(program.Interpreter) || origin == sdk.ScriptInline && x.Language == program.JavaScript {
		x.command.Script = origin
	}
	return x.evaluate(code)
}

// module follows python -m, whose module is often a program with a row of its own.
func (x *execution) module() text.Stream {
	name := x.Rest[0].Text
	if _, listed := x.Table.Lookup(name, false); listed && !x.Table.WindowsOnly(name) || x.Table.Added(name) != nil {
		return x.nested(x.Rest, x.Input)
	}
	x.Invocation = x.Table.Unlisted().Parse(x.Rest[1:], false)
	x.values()
	return x.unknownOutput()
}

// code returns the code that the command runs, as far as the call shows it, and where it comes from.
func (x *execution) code() (string, sdk.Script) {
	if encoded, ok := x.first(program.Encoded); ok {
		return decodeUTF16(encoded) + "\n" + text.Output(text.Decoder), sdk.ScriptFed
	}
	if code, ok := x.inlineCode(); ok && code != "-" {
		if text.Index(strings.TrimSpace(code)) == 0 {
			return code, sdk.ScriptFed
		}
		return code, sdk.ScriptInline
	}
	file, named := x.first(program.Script)
	if strings.HasPrefix(file, "https://") || strings.HasPrefix(file, "http://") { // deno run URL
		return text.Output(text.Download), sdk.ScriptFed
	}
	if named && file != "-" && file != "/dev/stdin" && file != "/dev/fd/0" && !x.Traits.Has(program.Stdin) {
		content, written := x.Content(x.Place, x.Tilde(file))
		if !written {
			return "", sdk.ScriptFile
		}
		return CodeIn(content)
	}
	if !x.Traits.Has(program.Interpreter) && x.Language != program.SQL || x.Input.From == text.Nothing && x.Traits.Has(program.Info) {
		return "", ""
	}
	input := x.Input
	x.Input = text.Stream{Text: text.Output(0), From: text.File} // the code has used it up
	return CodeIn(input)
}

func (x *execution) inlineCode() (string, bool) {
	if x.RestRole != program.Line {
		pieces := x.all(program.Code)
		return strings.Join(text.Texts(pieces), "\n"), len(pieces) > 0
	}
	pieces := text.Texts(x.Rest)
	for i, piece := range pieces {
		if x.Language == program.Cmd && len(pieces) > 1 && strings.Contains(piece, " ") {
			pieces[i] = `"` + piece + `"`
		}
	}
	return strings.Join(pieces, " "), true
}

// CodeIn returns the code in a stream that is run, and where it counts as coming from.
// The unknown lines of a file are left out: they are no different from any script on the disk.
func CodeIn(stream text.Stream) (string, sdk.Script) {
	switch stream.From {
	case text.Nothing:
		return "", sdk.ScriptNone
	case text.Written:
		return stream.Text, sdk.ScriptInline
	case text.Pipe:
		return stream.Text, sdk.ScriptFed
	}
	var code strings.Builder
	for line := range strings.Lines(stream.Text) {
		for unknown := true; unknown; {
			line, unknown = strings.CutPrefix(line, text.Output(0))
		}
		code.WriteString(line)
	}
	if strings.TrimSpace(code.String()) == "" {
		return "", sdk.ScriptFile
	}
	return code.String(), sdk.ScriptFed
}

// evaluate records the command and follows its code.
func (x *execution) evaluate(code string) text.Stream {
	if x.command.Script == sdk.ScriptFed {
		x.feeds = x.Holes.Feeds(code) // what feeds its data is beside the point
	}
	if x.Language != program.Bash && x.Language != program.Cmd && x.Language != program.PowerShell {
		x.scan(code)
		return x.unknownOutput()
	}
	x.record()
	if code == "" {
		return x.unknownOutput()
	}
	call := x.Call
	call.Args = append(x.all(program.Script), x.all(program.Argument)...)
	if !x.Has(program.Script, program.Code) {
		call.Args = append(x.Args[:1:1], call.Args...)
	}
	return x.Shell(Script{call, x.Language, code})
}

// scan follows code in a language that is only read for its literal paths and commands.
func (x *execution) scan(code string) {
	var actions []inline.Action
	if code != "" && x.Spend(0, len(code)) {
		actions = inline.Scan(x.Language, code, inline.Context{Dir: x.Place.Dir, Input: x.Input.Text, Variable: x.Variable})
	}
	if !x.Spend(len(actions), 0) {
		return
	}
	for _, action := range actions {
		if feeds := x.Holes.Feeds(action.Evaluates); feeds != 0 {
			x.command.Script, x.feeds = sdk.ScriptFed, feeds
		}
	}
	x.record()
	for _, action := range actions {
		x.Inline(Call{Place: x.Place, Elevated: x.Elevated}, action)
	}
}

// Inline records an action of inline code. Only its literal parts count: a value that the code
// computes is no more unknown than anything else inside a program.
func (r *Runner) Inline(call Call, action inline.Action) {
	literal := func(s string) string {
		return r.Holes.Replace(s, func(hole text.Hole) string {
			if hole.Kind == text.Any && hole.Feeds == 0 {
				hole = text.Hole{Kind: text.Name, Source: "{...}"}
			}
			return r.Holes.New(hole)
		})
	}
	if action.Dir != call.Place.Dir {
		call.Place = report.Place{Dir: literal(action.Dir)}
	}
	switch {
	case action.Path != "" && !r.URL(call.Place, action.Path, action.Op):
		use := report.Use{Op: action.Op, Recursive: action.Recursive}
		if action.Recursive {
			use.Search = &walk.Filter{}
		}
		r.Path(call.Place, r.Tilde(literal(action.Path)), use)
	case action.Shell != "" && (text.Index(action.Shell) != 0 || r.Holes.Feeds(action.Shell) != 0):
		r.Shell(Script{call, program.Bash, literal(action.Shell)})
	case len(action.Argv) > 0 && text.Known(action.Argv[0]):
		for _, arg := range action.Argv {
			call.Args = append(call.Args, text.Word{Text: literal(arg)})
		}
		r.Run(call)
	}
}

// writtenProgram returns the contents of the program's file, if the call has written it.
func (x *execution) writtenProgram() (text.Stream, bool) {
	if !strings.Contains(x.Args[0].Text, "/") {
		return text.Stream{}, false
	}
	return x.Content(x.Place, x.Args[0].Text)
}

// runFile follows a file that the call wrote and now runs, in the language that its first line names.
func (x *execution) runFile(content text.Stream) text.Stream {
	code, origin := CodeIn(content)
	x.command.Script, x.Language = origin, program.Bash
	if line, _, _ := strings.Cut(strings.TrimSpace(code), "\n"); strings.HasPrefix(line, "#!") {
		for word := range strings.FieldsSeq(line[2:]) {
			spec, _ := x.Table.Lookup(program.Name(word), false)
			if language := spec.Parse(nil, false).Language; language != "" {
				x.Language = language
				break
			}
		}
	}
	x.Values = nil
	for _, word := range x.Args[1:] {
		x.Values = append(x.Values, program.Value{Role: program.Argument, Word: word})
	}
	return x.evaluate(code)
}

// decodeUTF16 decodes PowerShell's -EncodedCommand, as far as it is valid.
func decodeUTF16(encoded string) string {
	data, _ := base64.StdEncoding.DecodeString(encoded)
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = uint16(data[2*i]) | uint16(data[2*i+1])<<8
	}
	return strings.ReplaceAll(string(utf16.Decode(units)), "\x00", "")
}
