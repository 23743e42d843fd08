// Package shell evaluates Bash without running it: it follows variables, folders and control
// flow, and hands each command, with its words expanded, to the run package.
//
// Every branch is evaluated, whether or not it would run. Where branches leave a variable or the
// working folder with several possible values, a command that depends on it is evaluated for each.
package shell

import (
	"cmp"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/run"
	"github.com/elfhost/elfhost/internal/effects/text"
	"mvdan.cc/sh/v3/syntax"
)

// Interpreter evaluates the scripts of one call. It needs only its Runner set.
type Interpreter struct {
	*run.Runner
	state
	frame

	// descriptors counts process substitutions, to give each a name.
	descriptors int
	// branches counts the paths being evaluated that may not be taken.
	branches int
	// private counts the uses of here-document text, so that words made from it can be told.
	private int
	// stayedIfMoved is what the last cd would have left in keyStayed had it been sure to succeed.
	stayedIfMoved []string
	// zsh says that the script is being read as zsh would, and differs that this reading is needed.
	zsh, differs bool
}

// frame is what a nested construct may change, and gets back when that ends.
type frame struct {
	// source is the text that the current syntax tree was parsed from.
	source string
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
}

// sink collects output. A nil sink discards it.
type sink struct {
	strings.Builder
	private bool
	// uncertain says that branches wrote to it, of which only some will run.
	uncertain bool
}

func (in *Interpreter) write(stream text.Stream) {
	if in.output != nil && in.Spend(0, len(stream.Text)) {
		in.output.WriteString(stream.Text)
		in.output.private = in.output.private || stream.Private
	}
}

// capture returns what evaluate writes.
func (in *Interpreter) capture(evaluate func()) text.Stream {
	outer, collected := in.output, &sink{}
	in.output = collected
	evaluate()
	in.output = outer
	output := collected.String()
	if line, rest, _ := strings.Cut(output, "\n"); collected.uncertain && rest == line+"\n" {
		output = rest // $(a || b), where both print the same
	}
	return text.Stream{Text: output, Private: collected.private, From: text.Pipe}
}

// Evaluate follows a script in a new shell, and returns its output.
func (in *Interpreter) Evaluate(script run.Script) text.Stream {
	return in.capture(func() { in.both(func() { in.start(script, nil) }) })
}

// Command follows the script that a tool was given, and returns where its here-documents' bodies are.
func (in *Interpreter) Command(script run.Script) (documents []text.Span) {
	in.both(func() { in.start(script, &documents) })
	return documents
}

func (in *Interpreter) start(script run.Script, documents *[]text.Span) {
	in.subshell(func() {
		in.level++
		in.input, in.elevated, in.windows = &script.Input, script.Elevated, script.Place.Windows
		in.setPlace(script.Place)
		if in.level > 1 {
			args := append(text.Texts(script.Args), "")
			in.set("0", scalar(cmp.Or(args[0], "bash")))
			in.set("@", value{items: args[min(1, len(args)-1) : len(args)-1], private: anyPrivate(script.Args)})
		}
		for _, setting := range script.Env {
			name, content, _ := strings.Cut(setting, "=")
			if syntax.ValidName(name) {
				in.set(name, value{items: []string{content}, exported: true})
			}
		}
		in.code(script.Code, documents)
	})
}

// subshell evaluates code whose changes to variables and folder do not last.
func (in *Interpreter) subshell(evaluate func()) {
	outer, mark, dead := in.frame, len(in.trail), in.dead
	var afterwards []func()
	in.afterwards, in.locals, in.landings = &afterwards, nil, [3]*landing{}
	evaluate()
	for i := 0; i < len(afterwards) && in.Err() == nil; i++ {
		afterwards[i]()
	}
	in.undo(mark)
	in.frame, in.dead = outer, dead
}

// code parses and evaluates source in the current shell.
func (in *Interpreter) code(source string, documents *[]text.Span) {
	if strings.Contains(source, "\r") {
		// Bash takes a carriage return for part of a word, the parser for a space. Judge both.
		in.subshell(func() { in.parsed(source, documents) })
		source = strings.ReplaceAll(source, "\r", carriageReturn)
	}
	in.parsed(source, documents)
}

func (in *Interpreter) parsed(source string, documents *[]text.Span) {
	statements, complete := in.parse(source)
	if documents != nil {
		*documents = append(*documents, findDocuments(source, statements, complete)...)
	}
	outer := in.source
	in.source = source
	in.statements(statements)
	in.source = outer
}

// written returns a node's source text.
func (in *Interpreter) written(node syntax.Node) string {
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	if start > end || end > len(in.source) {
		return "..."
	}
	return in.source[start:end]
}

func anyPrivate(words []text.Word) bool {
	for _, word := range words {
		if word.Private {
			return true
		}
	}
	return false
}
