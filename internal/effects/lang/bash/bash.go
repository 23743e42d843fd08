// Package bash evaluates Bash without running it: it follows variables, folders and control
// flow, and hands each command, with its words expanded, to the command package.
//
// Every branch of the call is evaluated, whether or not it would run, and every branch of a script
// on the disk that may run. Where branches leave a variable or the working folder with several
// possible values, a command that depends on it is evaluated for each.
package bash

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// interpreter evaluates the scripts of one call.
type interpreter struct {
	commands *command.Evaluator
	report   *report.Report
	state    state
	frame    frame

	// descriptors counts process substitutions, to give each a name.
	descriptors int
	// branches counts the paths being evaluated that may not be taken.
	branches int
	// conditions counts those that an ordinary success does not settle.
	conditions int
	// exported names the variables that have been exported at some point.
	exported []string
	// private counts the uses of here-document text, so that words made from it can be told.
	private int
	// stayedIfMoved is what the last cd would have left in keyStayed had it been sure to succeed.
	stayedIfMoved []string
	// zsh says that the script is being read as zsh would, and differs that this reading is needed.
	zsh, differs bool
	// status says whether the last simple command in a script succeeds.
	status truth
}

// frame is what a nested construct may change, and gets back when that ends.
type frame struct {
	source origin
	input  *text.Stream
	output *sink
	// level counts shells; only exported variables pass from one to the next.
	level             int
	elevated, windows bool
	locals            *[]change
	// afterwards holds what is evaluated when the shell ends: traps, and functions never called.
	afterwards *[]func()
	// landings are where break, continue and return lead.
	landings [3]*landing
	// approximate says that the current statement has used a value that may be wrong, such as a filter's output.
	approximate bool
	// onlyBash says that this shell runs a file, and not one for zsh.
	onlyBash bool
}

// sink collects output. A nil sink discards it.
type sink struct {
	strings.Builder
	private bool
	// uncertain says that branches wrote to it, of which only some will run.
	uncertain bool
}

func (in *interpreter) write(stream text.Stream) {
	if in.frame.output != nil && in.report.Spend(0, len(stream.Text)) {
		in.frame.output.WriteString(stream.Text)
		in.frame.output.private = in.frame.output.private || stream.Private
	}
}

// capture returns what evaluate writes.
func (in *interpreter) capture(evaluate func()) text.Stream {
	outer, collected := in.frame.output, &sink{}
	in.frame.output = collected
	evaluate()
	in.frame.output = outer
	output := collected.String()
	if line, rest, _ := strings.Cut(output, "\n"); collected.uncertain && rest == line+"\n" {
		output = rest // $(a || b), where both print the same
	}
	return text.Stream{Text: output, Private: collected.private, From: text.Pipe}
}

// New returns the reader of Bash and zsh.
func New(commands *command.Evaluator) command.Language {
	return &interpreter{commands: commands, report: commands.Report}
}

// Evaluate follows a script in a new shell.
func (in *interpreter) Evaluate(script command.Script) (result command.Result) {
	result.Output = in.capture(func() { in.both(func() { in.start(script, &result.Contents) }) })
	return result
}

func (in *interpreter) start(script command.Script, documents *[]text.Span) {
	in.subshell(func() {
		in.frame.level++
		in.frame.input, in.frame.elevated, in.frame.windows = &script.Input, script.Elevated, script.Place.Windows
		in.setPlace(script.Place)
		if in.frame.level > 1 || script.File != "" {
			args := append(text.Texts(script.Args), "")
			in.set("0", scalar(cmp.Or(args[0], "bash")))
			in.set("@", value{items: args[min(1, len(args)-1) : len(args)-1], private: anyPrivate(script.Args)})
		}
		for _, setting := range script.Env {
			name, content, _ := strings.Cut(setting, "=")
			if syntax.ValidName(name) {
				in.set(name, value{items: []string{content}, exported: true, approximate: in.alternatives(name)[0].approximate})
			}
		}
		if script.File == "" {
			in.code(script.Code, documents)
			return
		}
		first, _, _ := strings.Cut(script.Code, "\n")
		in.state.dead, in.frame.onlyBash = false, !strings.Contains(first+path.Ext(script.File), "zsh")
		in.file(script)
	})
}

// subshell evaluates code whose changes to variables and folder do not last.
func (in *interpreter) subshell(evaluate func()) {
	outer, mark, dead := in.frame, len(in.state.trail), in.state.dead
	var afterwards []func()
	in.frame.afterwards, in.frame.locals, in.frame.landings = &afterwards, nil, [3]*landing{}
	evaluate()
	for i := 0; i < len(afterwards) && in.report.Err() == nil; i++ {
		afterwards[i]()
	}
	in.state.undo(mark)
	in.frame, in.state.dead = outer, dead
}

// code parses and evaluates source in the current shell.
func (in *interpreter) code(source string, documents *[]text.Span) {
	if strings.Contains(source, "\r") {
		// Bash takes a carriage return for part of a word, the parser for a space. Judge both.
		in.subshell(func() { in.parsed(origin{code: source}, documents) })
		source = strings.ReplaceAll(source, "\r", carriageReturn)
	}
	in.parsed(origin{code: source}, documents)
}

func (in *interpreter) parsed(source origin, documents *[]text.Span) {
	statements, err := in.parse(source.code)
	if documents != nil {
		*documents = append(*documents, findDocuments(source.code, statements, err == nil)...)
	}
	outer := in.frame.source
	in.frame.source = source
	in.statements(statements)
	in.frame.source = outer
	var failure syntax.ParseError
	switch {
	case err == nil:
	case source.file == "":
		in.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: err.Error()})
	case !in.state.dead: // an installer exits before the archive that follows it
		errors.As(err, &failure)
		in.report.Unread(source.position(failure.Pos), "it cannot be parsed")
	}
}

// written returns a node's source text.
func (in *interpreter) written(node syntax.Node) string {
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	if start > end || end > len(in.frame.source.code) {
		return "..."
	}
	return in.frame.source.code[start:end]
}

func anyPrivate(words []text.Word) bool {
	for _, word := range words {
		if word.Private {
			return true
		}
	}
	return false
}
