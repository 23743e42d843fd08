package bash

import (
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// builtin evaluates the commands that change the shell itself, and reports whether words is one.
func (in *interpreter) builtin(words []text.Word) bool {
	args := func() []string { return text.Texts(words[1:]) }
	switch name := words[0].Text; name {
	case "cd", "pushd", "popd":
		in.changeFolder(name, args())
	case "eval":
		in.eval(words)
	case "source", ".":
		in.sourceFile(words)
	case "read", "mapfile", "readarray":
		in.frame.approximate = true
		in.read(name, args())
	case "set":
		in.setOptions(args())
		return len(words) > 1 // alone, it lists the variables
	case "shopt":
		flags, names := splitFlags(args())
		for _, option := range names {
			in.setOption(option, flags == "s")
		}
	case "setopt", "unsetopt":
		in.setZshOptions(args(), name == "setopt")
	case "shift":
		in.pin([]string{"@"}, func() { in.shift(args()) })
	case "unset":
		in.unset(args())
	case "export", "declare", "local", "readonly", "typeset": // reached through quotes or "command"
		in.declareWords(name, args())
	case "alias":
		in.defineAliases(args())
	case "trap":
		in.trap(args())
	case "exit":
		in.state.dead = true
	case "break", "continue", "return":
		in.leave(slices.Index([]string{"break", "continue", "return"}, name), name != "return" && len(words) > 1)
	case "printf":
		if len(words) < 3 || words[1].Text != "-v" {
			return false
		}
		in.assign(words[2].Text, value{items: []string{in.commands.Printf(args()[2:])}, private: anyPrivate(words)})
	case "getopts":
		settled := len(in.alternatives("@")) == 1 && len(in.alternatives(keyOptions)) == 1
		if in.pin([]string{"@", keyOptions}, func() { in.status = in.getopts(args()) }); !settled {
			in.status = perhaps
		}
	default:
		return false
	}
	return true
}

// splitFlags separates a builtin's leading flag letters from its operands.
func splitFlags(args []string) (letters string, operands []string) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		if args[0] == "--" {
			return letters, args[1:]
		}
		letters, args = letters+args[0][1:], args[1:]
	}
	return letters, args
}

// runs records a builtin that runs code, and evaluates the code in this shell.
func (in *interpreter) runs(words []text.Word, code string, origin sdk.Script) {
	command := sdk.Command{Program: words[0].Text, Elevated: in.frame.elevated, Script: origin, FedBy: in.report.Holes.Feeds(code).List()}
	position := in.report.Command(command, words, in.place(), nil)
	if _, operands := splitFlags(text.Texts(words[1:])); command.Program != "eval" && len(operands) > 0 {
		in.report.RunsFile(position, in.place(), operands[0])
	} else if origin == sdk.ScriptFed {
		in.report.RunsText(position, code)
	}
	if code != "" {
		in.code(code, nil)
	}
}

func (in *interpreter) eval(words []text.Word) {
	code := strings.TrimPrefix(strings.Join(text.Texts(words[1:]), " "), "-- ")
	if text.Index(strings.TrimSpace(code)) == 0 {
		in.runs(words, code, sdk.ScriptFed)
	} else {
		in.runs(words, code, sdk.ScriptInline)
	}
}

func (in *interpreter) sourceFile(words []text.Word) {
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word text.Word) bool { return word.Text == "--" })
	if len(operands) == 0 {
		return
	}
	code, origin := in.report.CodeIn(in.open(in.place(), operands[0], sdk.Read))
	saved := []change{{"@", in.state.variables["@"]}}
	if len(operands) > 1 {
		in.set("@", value{items: text.Texts(operands[1:])})
	}
	in.land(byReturn, func() { in.sourceScripts(operands[0].Text) })
	in.land(byReturn, func() { in.runs(words, code, origin) })
	if len(operands) > 1 {
		in.restore(saved)
	}
}

// read takes a line of the input, or all of it, into variables.
func (in *interpreter) read(builtin string, args []string) {
	var names []string
	array := builtin != "read"
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case len(arg) < 2 || arg[0] != '-':
			names = append(names, arg)
		case builtin == "read" && strings.HasSuffix(arg, "a"):
			array = true
		case strings.ContainsAny(arg[len(arg)-1:], "dnNpuisOCc") && (builtin != "read" || !strings.HasSuffix(arg, "s")), builtin == "read" && strings.HasSuffix(arg, "t"):
			i++
		}
	}
	if len(names) == 0 {
		names = []string{map[bool]string{true: "REPLY", false: "MAPFILE"}[builtin == "read"]}
	}
	input := in.frame.input
	separators, line := "\n\x00", input.Text
	if end := strings.IndexAny(line, separators); builtin == "read" && end >= 0 {
		line, input.Text = line[:end], line[end+1:]
	} else {
		input.Text = ""
	}
	if builtin == "read" {
		separators = in.variable("IFS").first()
	}
	if line == "" && input.Text == "" { // a person types it, or the input has run out
		line = in.unknown("$" + names[0])
	}
	if array {
		fields := strings.FieldsFunc(line, func(char rune) bool { return strings.ContainsRune(separators, char) })
		in.assign(names[0], value{items: fields, private: input.Private})
		return
	}
	in.readFields(names, line, separators, input.Private)
}

// readFields gives each name a field of line, and the last the rest. An unknown line fills them all.
func (in *interpreter) readFields(names []string, line, separators string, private bool) {
	for i, name := range names {
		field := strings.Trim(line, separators)
		if end := strings.IndexAny(field, separators); end >= 0 && i < len(names)-1 {
			field, line = field[:end], field[end:]
		} else if text.Known(line) {
			line = ""
		}
		in.assign(name, value{items: []string{field}, private: private})
	}
}

func (in *interpreter) setOption(name string, on bool) {
	if on {
		in.set("-"+name, scalar("on"))
	} else {
		in.set("-"+name, value{})
	}
}

func (in *interpreter) setOptions(args []string) {
	for len(args) > 0 && len(args[0]) > 1 && args[0] != "--" && (args[0][0] == '-' || args[0][0] == '+') {
		flags, on := args[0], args[0][0] == '-'
		if args = args[1:]; strings.HasSuffix(flags, "o") && len(args) > 0 {
			in.setOption(args[0], on)
			args = args[1:]
		}
		for _, option := range [...][2]string{{"e", "errexit"}, {"a", "allexport"}, {"u", "nounset"}} {
			if strings.Contains(flags, option[0]) {
				in.setOption(option[1], on)
			}
		}
	}
	if len(args) > 0 && args[0] == "--" {
		in.set("@", value{items: args[1:]})
	} else if len(args) > 0 {
		in.set("@", value{items: args})
	}
}

func (in *interpreter) shift(args []string) {
	count, err := strconv.Atoi(in.optionsUsed(append(args, "1")[0]))
	if current := in.get("@"); err != nil {
		in.set("@", value{inherited: true})
	} else if 0 <= count && count <= len(current.items) {
		current.items = current.items[count:]
		in.set("@", current)
	}
}

func (in *interpreter) unset(args []string) {
	flags, names := splitFlags(args)
	for _, name := range names {
		if in.hidesCode(name); !syntax.ValidName(name) {
			continue
		}
		if flags == "f" || in.get(name).inherited {
			in.set(name+"()", value{})
		}
		if flags != "f" {
			in.set(name, value{exported: true})
		}
	}
}

// defineAliases stores aliases and judges them at once, since the shell may outlive the call.
func (in *interpreter) defineAliases(args []string) {
	for _, arg := range args {
		if name, code, ok := strings.Cut(arg, "="); ok {
			in.subshell(func() {
				in.set("@", scalar(in.report.Holes.New(text.Hole{Kind: text.Name, Source: "$1"})))
				in.code(code+` "$@"`, nil)
			})
			in.set(name+"=", scalar(code))
		}
	}
}

// trap judges a handler when the shell ends, by when the variables that it names are set.
func (in *interpreter) trap(args []string) {
	_, operands := splitFlags(args)
	if len(operands) < 2 || operands[0] == "-" {
		return
	}
	from := in.report.From
	handler := func() { in.report.InScript(from, func() { in.subshell(func() { in.code(operands[0], nil) }) }) }
	if *in.frame.afterwards = append(*in.frame.afterwards, handler); slices.Contains(operands, "DEBUG") {
		handler()
	}
}

// test evaluates the words of [[ ]]. numeric says that Bash reads them as arithmetic.
func (in *interpreter) test(expression syntax.TestExpr, numeric bool) {
	switch expression := expression.(type) {
	case *syntax.Word:
		if word := in.joined(expression); numeric {
			in.hidesCode(word.Text)
			in.hidesCode(in.get(word.Text).first())
		}
	case *syntax.ParenTest:
		in.test(expression.X, false)
	case *syntax.BinaryTest:
		numeric = slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, expression.Op.String())
		in.test(expression.X, numeric)
		in.test(expression.Y, numeric)
	case *syntax.UnaryTest:
		if word, ok := expression.X.(*syntax.Word); ok && strings.Contains("-e -f -d -r -w -x -s -L -S", expression.Op.String()) {
			in.report.Access(in.place(), in.joined(word), report.Use{Op: sdk.Stat})
		} else {
			in.test(expression.X, expression.Op == syntax.TsVarSet)
		}
	}
}
