package command

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// interpret follows the code that a shell, interpreter or filter such as awk is given.
func (x *execution) interpret() text.Stream {
	if x.line.RestRole == program.Module {
		x.command.Script = sdk.ScriptFile
		x.record()
		return x.module()
	}
	defer x.noteRuns(x.call.Input.Text)
	code, origin := x.code()
	if x.line.Traits.Has(program.Interpreter) || origin == sdk.ScriptInline && x.line.Language == program.JavaScript {
		x.command.Script = origin
	}
	return x.evaluate(code)
}

// module follows python -m, whose module is often a program with a row of its own.
func (x *execution) module() text.Stream {
	name := x.line.Rest[0].Text
	file := strings.ReplaceAll(name, ".", "/")
	x.findScripts(file + ".py")
	x.findScripts(file + "/")
	x.followScripts(x.call)
	if _, listed := x.evaluator.Programs.Lookup(name, false); listed && !x.evaluator.Programs.WindowsOnly(name) || x.evaluator.Programs.Added(name) != nil {
		return x.nested(x.line.Rest, x.call.Input)
	}
	x.line = x.evaluator.Programs.Unlisted().Parse(x.line.Rest[1:], false)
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
	if named && !x.isInput(file) {
		x.findScripts(x.report.Tilde(file))
		content, written := x.report.Content(x.call.Place, x.report.Tilde(file))
		if !written {
			return "", sdk.ScriptFile
		}
		return x.report.CodeIn(content)
	}
	if !x.line.Traits.Has(program.Interpreter) && x.line.Language != program.SQL || x.call.Input.From == text.Nothing && x.line.Traits.Has(program.Info) {
		return "", ""
	}
	input := x.call.Input
	if entryPoints[x.line.Language] != nil && !x.line.Traits.Has(program.Info) {
		x.scripts = x.report.Copied(input)
	}
	x.call.Input = text.Stream{Text: text.Output(0), From: text.File} // the code has used it up
	return x.report.CodeIn(input)
}

func (x *execution) inlineCode() (string, bool) {
	if x.line.RestRole != program.Line {
		pieces := x.all(program.Code)
		code := strings.Join(text.Texts(pieces), "\n")
		if x.line.Language == program.JavaScript && slices.ContainsFunc(x.line.Values, printsResult) {
			last := strings.TrimRight(code, "; \n")
			code += "\nconsole.log(" + last[strings.LastIndexByte(last, ';')+1:] + ")"
		}
		return code, len(pieces) > 0
	}
	pieces := text.Texts(x.line.Rest)
	for i, piece := range pieces {
		if x.line.Language == program.Cmd && len(pieces) > 1 && strings.Contains(piece, " ") {
			pieces[i] = `"` + piece + `"`
		}
	}
	return strings.Join(pieces, " "), true
}

// printsResult reports whether the code is given as to node -p, which prints the value of its last statement.
func printsResult(code program.Value) bool {
	return code.Role == program.Code && slices.Contains([]string{"-p", "--print", "-pe"}, code.Flag)
}

// evaluate records the command and follows its code.
func (x *execution) evaluate(code string) text.Stream {
	if x.command.Script == sdk.ScriptFed {
		x.feeds = x.report.Holes.Feeds(code) // what feeds its data is beside the point
	}
	x.record()
	call := x.call
	call.Args = append(x.all(program.Script), x.all(program.Argument)...)
	if !x.line.Has(program.Script, program.Code) {
		call.Args = append(x.call.Args[:1:1], call.Args...)
	}
	if file, named := x.first(program.Script); named && x.line.Language == program.PowerShell { // the flags after -File are the script's
		call.Args = x.call.Args[max(indexOf(x.call.Args, file), 0):]
	}
	printed := x.followScripts(call)
	if code == "" || x.alone() && x.line.Language != program.SQL {
		return text.Stream{Text: printed + x.unknownOutput().Text}
	}
	result := x.evaluator.Evaluate(Script{Call: call, Language: x.line.Language, Code: code})
	result.Output.Text = printed + result.Output.Text
	if result.Runs != 0 {
		x.command.Script, x.feeds = sdk.ScriptFed, result.Runs
		x.record()
	}
	if result.Output.From == text.Nothing { // the language follows only some of what is printed
		return text.Stream{Text: result.Output.Text + x.unknownOutput().Text}
	}
	return result.Output
}

// writtenProgram returns the contents of the program's file, if the call has written it.
func (x *execution) writtenProgram() (text.Stream, bool) {
	if !strings.Contains(x.call.Args[0].Text, "/") {
		return text.Stream{}, false
	}
	return x.report.Content(x.call.Place, x.call.Args[0].Text)
}

// runFile follows a file that the call wrote and now runs, in the language that its first line names.
func (x *execution) runFile(content text.Stream) text.Stream {
	code, origin := x.report.CodeIn(content)
	x.command.Script, x.line.Language = origin, program.Bash
	line, _, _ := strings.Cut(strings.TrimSpace(code), "\n")
	if language, _ := x.evaluator.shebang(line); language != "" {
		x.line.Language = language
	}
	x.line.Values = nil
	for _, word := range x.call.Args[1:] {
		x.line.Values = append(x.line.Values, program.Value{Role: program.Argument, Word: word})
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
