// Package windows evaluates the common forms of cmd and PowerShell: commands, pipes, redirections,
// quotes, variables and cd. What each command does is in the program table.
package windows

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/inline"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/run"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

type interpreter struct {
	*run.Runner
	script    run.Script
	cmd       bool
	rest      string
	variables map[string]string
	// hereStrings are where the bodies of those are in the script, and private is what they came to.
	hereStrings []text.Span
	private     []string
}

// Evaluate follows a script for cmd or PowerShell, and returns its output and where the bodies of
// its here-strings are.
func Evaluate(runner *run.Runner, script run.Script) (text.Stream, []text.Span) {
	in := interpreter{Runner: runner, script: script, cmd: script.Language == program.Cmd, rest: script.Code, variables: map[string]string{}}
	in.script.Place.Windows = true
	if !in.Spend(1, len(script.Code)) {
		return text.Stream{}, nil
	}
	if trimmed := strings.TrimSpace(in.rest); in.cmd && strings.HasPrefix(trimmed, `"`) && strings.Count(trimmed, `"`) == 2 && strings.HasSuffix(trimmed, `"`) {
		in.rest = strings.Trim(trimmed, `"`) // cmd /c "..." drops its outer quotes
	}
	start := in.script.Call
	output := in.block(0, script.Input)
	if !in.cmd && strings.Contains(script.Code, "::") { // [IO.File]::ReadAllText("...")
		code := strings.NewReplacer("]::", ".", `\`, "/").Replace(text.Hide(script.Code, in.hereStrings))
		for _, action := range inline.Scan(program.General, code, inline.Context{Dir: script.Place.Dir, Variable: in.Variable}) {
			if action.Path != "" {
				in.Inline(start, action)
			}
		}
	}
	return text.Stream{Text: output}, in.hereStrings
}

// block evaluates statements up to the closing bracket, and returns their output.
func (in *interpreter) block(closer byte, input text.Stream) string {
	if !in.Enter() {
		in.rest = ""
		return ""
	}
	defer in.Leave()
	var output strings.Builder
	for piped := input; in.rest != "" && in.Spend(1, 0); {
		result := in.statement(piped)
		if piped = input; in.rest == "" {
			return output.String() + result.Text
		}
		separator := in.rest[0]
		in.rest = in.rest[1:]
		if separator == '|' && !strings.HasPrefix(in.rest, "|") {
			piped = text.Stream{Text: result.Text, From: text.Pipe}
			continue
		}
		in.rest = strings.TrimLeft(in.rest, "|")
		if output.WriteString(result.Text); separator == closer {
			break
		}
	}
	return output.String()
}

// statement evaluates one command, stopping before the separator that ends it.
func (in *interpreter) statement(input text.Stream) text.Stream {
	in.rest = strings.TrimLeft(in.rest, " \t\r")
	if name, ok := in.assignment(); ok && in.Enter() {
		in.variables[name] = strings.TrimSpace(in.statement(input).Text)
		in.Leave()
		return text.Stream{}
	}
	expression := !in.cmd && in.rest != "" && strings.IndexByte(`"'$([@{0123456789`, in.rest[0]) >= 0 && !strings.HasPrefix(in.rest, "7z")
	if !in.cmd && (strings.HasPrefix(in.rest, "& ") || strings.HasPrefix(in.rest, ". ")) {
		in.rest = in.rest[2:]
	}
	words, files := in.words(&input)
	output := text.Stream{Text: strings.Join(words, "\n")}
	if !expression {
		output = in.command(words, input)
	}
	for _, file := range files {
		in.Path(in.script.Place, file, report.Use{Op: sdk.Write})
		in.Wrote(in.script.Place, disk.FromWindows(file), text.Stream{Text: output.Text, From: text.File}, true)
	}
	return output
}

// assignment reads PowerShell's "$name =".
func (in *interpreter) assignment() (string, bool) {
	if in.cmd || !strings.HasPrefix(in.rest, "$") {
		return "", false
	}
	name, rest := variableName(in.rest[1:])
	rest, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), "=")
	if ok {
		in.rest = rest
	}
	return name, ok
}

// words reads a command's words, and the files that its output goes to.
func (in *interpreter) words(input *text.Stream) (words, files []string) {
	for in.Spend(1, 0) {
		if in.rest = strings.TrimLeft(in.rest, " \t\r,"); len(in.rest) > 1 && in.rest[1] == '>' && strings.IndexByte("12*", in.rest[0]) >= 0 {
			in.rest = in.rest[1:]
		}
		switch {
		case in.rest == "" || in.separates(in.rest[0]):
			return words, files
		case in.rest[0] == '#' && !in.cmd:
			in.rest = strings.TrimLeftFunc(in.rest, func(char rune) bool { return char != '\n' })
		case strings.HasPrefix(in.rest, ">&"):
			in.rest = strings.TrimLeft(in.rest[2:], "12")
		case in.rest[0] == '>':
			in.rest = strings.TrimLeft(in.rest, "> ")
			files = append(files, in.word(*input))
		case in.rest[0] == '<':
			in.rest = strings.TrimLeft(in.rest, "< ")
			in.Path(in.script.Place, in.word(*input), report.Use{Op: sdk.Read})
			*input = text.Stream{Text: text.Output(0), From: text.File}
		default:
			words = append(words, in.word(*input))
		}
	}
	return nil, nil
}

func (in *interpreter) separates(char byte) bool {
	return char == '\n' || char == '|' || char == '&' || char == ')' || !in.cmd && (char == ';' || char == '}')
}

func (in *interpreter) command(words []string, input text.Stream) text.Stream {
	if len(words) == 0 {
		return text.Stream{}
	}
	switch name := strings.ToLower(strings.TrimPrefix(words[0], "@")); name {
	case "cd", "chdir", "pushd", "sl", "set-location", "push-location":
		if dir := words[len(words)-1]; len(words) > 1 {
			in.script.Place = in.script.Place.In(in.Tilde(dir))
		}
	case "set":
		if name, content, ok := strings.Cut(strings.Join(words[1:], " "), "="); ok {
			in.variables[strings.ToUpper(name)] = content
		}
	case "if", "for", "call":
		if in.cmd && in.Enter() {
			defer in.Leave()
			return in.command(guarded(name, words[1:]), input)
		}
	case "rem", "else", "elseif", "while", "try", "catch", "finally", "function", "":
	default:
		call := in.script.Call
		call.Args, call.Input = text.Words(words...), input
		call.Args[0].Text = strings.TrimPrefix(words[0], "@")
		for i, word := range words {
			call.Args[i].Private = in.Spend(len(in.private), 0) && slices.Contains(in.private, word)
		}
		return in.Run(call)
	}
	return text.Stream{}
}

// guarded returns the command inside cmd's "if exist x COMMAND", "for ... do COMMAND" or "call COMMAND".
func guarded(keyword string, words []string) []string {
	for i, word := range words {
		switch word = strings.ToLower(word); {
		case keyword == "call":
			return words
		case word == "exist" || word == "defined" || word == "errorlevel":
			return words[min(i+2, len(words)):]
		case word == "do" || strings.Contains(word, "=="):
			return words[i+1:]
		}
	}
	return nil
}
