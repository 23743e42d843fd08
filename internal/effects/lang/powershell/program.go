package powershell

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var verbAndNoun = lazy.Regexp(`^[a-zA-Z]+-\w+$`)

// isCmdlet reports whether a name looks like a cmdlet's.
func isCmdlet(name string) bool { return verbAndNoun().MatchString(name) }

// words returns a command as a program receives it.
func (in *interpreter) words(c *call, name string) []text.Word {
	words := []text.Word{{Text: name, Private: c.name.private}}
	for i, arg := range c.args {
		if i > 0 && c.args[i-1].name != "" {
			in.noteSecret(c.args[i-1].name, value{arg.value})
		}
		switch items := in.flatten(arg.value); {
		case arg.name != "" && arg.hasValue && (!isCmdlet(name) || isText(value{items}, "true", "false") || len(items) == 0):
			in.noteSecret(arg.name, value{items})
			joined := in.join(items, ",")
			words = append(words, text.Word{Text: "-" + arg.name + ":" + joined.text, Private: joined.private})
		case arg.name != "":
			words = append(words, text.Word{Text: "-" + arg.name})
			fallthrough
		default:
			for _, it := range items {
				if arg.name == "" || arg.hasValue {
					words = append(words, text.Word{Text: in.show(it), Private: it.private || it.kind == code && it.block.holdsHereString()})
				}
			}
		}
	}
	return words
}

// holdsHereString reports whether a block's text must be kept out of the effects.
func (b *block) holdsHereString() bool { return syntax.FindHereStrings(b.text()) != nil }

// input returns what a program reads.
func (in *interpreter) input(c *call) text.Stream {
	if !c.piped {
		return in.start.Input
	}
	return in.stream(c.input, text.Pipe)
}

// record notes a command that is followed here, and not by the program table.
func (in *interpreter) record(c *call) {
	windows.Record(in.report, in.ownCall(c), "", "")
}

// ownCall is a command that PowerShell itself carries out. Of several possible folders, it names the first.
func (in *interpreter) ownCall(c *call) command.Call {
	call := command.Call{Args: in.words(c, c.name.text), Elevated: in.start.Elevated}
	if places := in.places(); len(places) > 0 {
		call.Place = places[0]
	}
	return call
}

// program follows a program, a script, or a cmdlet that is not listed here.
func (in *interpreter) program(c *call, name string) value {
	if c.name.kind == table || c.name.kind == object || name == "" {
		name = in.hole(text.Any, in.written(c.node.Name)).text
	}
	for _, arg := range c.args {
		if len(arg.value) > 0 && arg.value[0].merged && arg.value[0].kind != file && (len(arg.value) > 1 || arg.unknown) && !isCmdlet(name) {
			in.unreadable("the arguments of " + program.Name(name) + " have too many possible values")
		}
		in.runBlocks(arg.value, c.input)
	}
	calls := in.calls(in.words(c, in.report.Tilde(name)), in.input(c))
	output := in.either(len(calls), func(i int) value {
		if script, written := windows.Written(in.report, calls[i]); written && script.Language == program.PowerShell && strings.ContainsAny(name, `/\`) {
			return in.runScript(script, c.invocation)
		}
		if files := in.report.Scripts(calls[i].Place, windows.Path(calls[i].Place, calls[i].Args[0].Text)); len(files) == 1 && windows.Language(name) == program.PowerShell {
			in.report.Path(calls[i].Place, files[0], report.Use{Op: sdk.Execute})
			windows.Record(in.report, calls[i], sdk.ScriptFile, "")
			return in.runScript(in.commands.Load(calls[i], program.PowerShell, files[0]), c.invocation)
		}
		return value{lines(windows.Run(in.commands, calls[i]))}
	})
	if isCmdlet(name) {
		in.setCommonVariables(c.args, output)
	}
	return output
}

// runScript evaluates a script file in this process.
func (in *interpreter) runScript(script command.Script, how invocation) (output value) {
	from := &source{script.Code, script.Args[0].Text, script.File != "", in.report.From}
	in.report.InScript(in.position(from, 0), func() {
		top, _ := in.parseSource(from)
		how.script = true
		output = in.invoke(top, how)
	})
	return output
}
