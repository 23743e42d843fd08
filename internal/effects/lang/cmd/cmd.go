// Package cmd evaluates command lines and batch files of Windows's cmd without running them.
//
// Like cmd, it expands the %variables% in a line or bracket before it parses that. Every branch is
// evaluated, and a line is evaluated once for each possible value of its variables.
package cmd

import (
	"maps"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// interpreter is one cmd process.
type interpreter struct {
	commands *command.Evaluator
	report   *report.Report
	script   command.Script
	// batch says that the script is a file, where %1 is an argument and %% a percent sign.
	batch bool
	// offset is where the line being evaluated starts in the script.
	offset int

	variables variables
	// assigned holds every value that each variable has had, since a goto may come from anywhere.
	assigned variables
	// items holds the values of the variables of the for loops in progress.
	items map[byte]string
}

// variables holds each one's possible values, by its name in upper case.
type variables map[string][]string

// The keys that are not variables. No variable's name can hold "=".
const (
	keyLocation = "=location" // the folder, and then those that a failed cd leaves, a line each
	keyStack    = "=stack"    // every location that pushd has saved
	keyDelayed  = "=delayed"  // set once setlocal has turned !variables! on
)

// maxRounds is how often a loop is evaluated before what it keeps changing is taken for unknown.
const maxRounds = 3

type reader struct{ commands *command.Evaluator }

// New returns the reader of cmd.
func New(commands *command.Evaluator) command.Language { return reader{commands} }

// Evaluate follows a script in a new process.
func (r reader) Evaluate(script command.Script) command.Result {
	if !r.commands.Report.Enter() {
		return command.Result{}
	}
	defer r.commands.Report.Leave()
	script.Place.Windows = true
	in := &interpreter{commands: r.commands, report: r.commands.Report, script: script, variables: variables{}, assigned: variables{}, items: map[byte]string{}}
	in.batch = len(script.Args) > 0 && windows.Language(script.Args[0].Text) == program.Cmd
	in.set(keyLocation, location(script.Place))
	for _, setting := range script.Env {
		name, content, _ := strings.Cut(setting, "=")
		in.set(strings.ToUpper(name), content)
	}
	if in.batch {
		in.setArguments(text.Texts(script.Args), in.set)
	} else {
		in.script.Code = withoutOuterQuotes(script.Code)
	}
	start := maps.Clone(in.variables)
	output, hasLabels := in.lines()
	for round := 1; hasLabels && round <= maxRounds && in.report.Err() == nil; round++ {
		before := maps.Clone(in.assigned)
		in.variables = maps.Clone(start)
		if in.lines(); !in.settle(in.assigned, before, round) {
			break
		}
	}
	return command.Result{Output: text.Stream{Text: output, From: text.Pipe}}
}

// withoutOuterQuotes does what cmd /c does to a line that starts with a quote, unless that is around a program's path.
func withoutOuterQuotes(line string) string {
	inner, quoted := strings.CutPrefix(strings.TrimLeft(line, spaces), `"`)
	last := strings.LastIndexByte(inner, '"')
	if !quoted || last < 0 {
		return inner
	}
	if first := inner[:last]; !strings.ContainsAny(first, `"&<>@^|`) && !strings.Contains(first, " /") && (disk.IsAbs(first) || strings.HasPrefix(first, "%")) &&
		(last < len(inner)-1 || strings.HasSuffix(strings.ToLower(first), ".exe")) && !strings.Contains(strings.ToLower(first), ".exe ") {
		return line
	}
	return inner[:last] + inner[last+1:]
}

// lines evaluates the script from its start.
func (in *interpreter) lines() (output string, hasLabels bool) {
	var all strings.Builder
	for code := in.script.Code; strings.TrimSpace(code) != "" && in.report.Spend(1, 0); {
		code = strings.TrimLeft(code, spaces+"\n")
		in.offset = len(in.script.Code) - len(code)
		if in.script.File != "" && in.report.Spend(0, in.offset/256) {
			in.report.From = report.Position(in.script.File, 1+strings.Count(in.script.Code[:in.offset], "\n"))
		}
		p := parser{text: code}
		if first, ok := p.line().(*sequence); ok && first.parts[0] == (label{}) {
			hasLabels = true
		} else if p.failure == "" && !p.endsLine() {
			p.fail("text follows a bracket")
		}
		line := code[:len(code)-len(p.text)]
		if p.failure != "" { // a variable may hold what is missing, so what follows is read as well
			in.report.Spend(0, len(code))
			line, _, _ = strings.Cut(code, "\n")
		}
		all.WriteString(in.line(line, in.script.Input))
		code = code[len(line):]
	}
	return all.String(), hasLabels
}

// line expands and evaluates a line.
func (in *interpreter) line(line string, input text.Stream) string {
	if !in.report.Enter() {
		return ""
	}
	defer in.report.Leave()
	return in.either(in.expand(line, '%'), func(expanded string) (output string) {
		for p := (parser{text: expanded}); strings.TrimSpace(p.text) != "" && in.report.Spend(1, 0); p.skip(spaces + "\n") {
			parsed := p.line()
			if !p.endsLine() {
				p.fail("text follows a bracket")
			}
			if p.failure != "" {
				in.unreadable(p.failure)
			}
			output += in.evaluate(parsed, input)
		}
		return output
	})
}

func (in *interpreter) unreadable(message string) {
	if in.report.Spend(0, in.offset/16) { // counting lines is cheap, but not free
		windows.Unreadable(in.report, "cmd", in.script.Code, in.offset, message)
	}
}

// evaluate returns a node's output.
func (in *interpreter) evaluate(parsed node, input text.Stream) string {
	if !in.report.Spend(1, len(input.Text)/16) {
		return ""
	}
	switch parsed := parsed.(type) {
	case *simple:
		return in.redirected(parsed.redirects, input, func(input text.Stream) string {
			return in.either(in.expandLate(parsed.text), func(line string) string { return in.command(line, input) })
		})
	case *group:
		return in.redirected(parsed.redirects, input, func(input text.Stream) string {
			var output strings.Builder
			for _, each := range parsed.body {
				output.WriteString(in.evaluate(each, input))
			}
			return output.String()
		})
	case *sequence:
		return in.sequence(parsed, input)
	case *condition:
		for _, name := range in.expandLate(parsed.exists) {
			in.access(name, report.Use{Op: sdk.Stat})
		}
		before := in.snapshot()
		output := in.evaluate(parsed.then, input)
		in.variables, before = before, in.variables
		output += in.evaluate(parsed.otherwise, input)
		in.meet(before)
		return output
	case *loop:
		return in.loop(parsed, input)
	case label:
		in.arrive()
	}
	return ""
}

func (in *interpreter) sequence(all *sequence, input text.Stream) string {
	var output strings.Builder
	var skipped []variables // the states in which the rest of a run of && and || is skipped
	rejoin := func() {
		for _, state := range skipped {
			in.meet(state)
		}
		skipped = nil
	}
	piped := input
	for i, part := range all.parts {
		operator := "&"
		if i < len(all.operators) {
			operator = all.operators[i]
		}
		if operator == "|" || i > 0 && all.operators[i-1] == "|" { // each side of a pipe is a process of its own
			skipped = append(skipped, in.snapshot())
		}
		here := in.get(keyLocation)
		result := in.evaluate(part, piped)
		switch piped = input; operator {
		case "|":
			piped = text.Stream{Text: result, From: text.Pipe}
			continue
		case "&&":
			if skipped = append(skipped, in.snapshot()); !slices.Equal(here, in.get(keyLocation)) {
				in.arrived()
			}
		case "||":
			rejoin()
			skipped = append(skipped, in.snapshot())
		default:
			rejoin()
		}
		output.WriteString(result)
	}
	return output.String()
}

// redirected evaluates a command with its input and output redirected.
func (in *interpreter) redirected(redirects []redirect, input text.Stream, evaluate func(text.Stream) string) string {
	places := in.places()
	for _, each := range redirects {
		for _, name := range in.expandLate(each.file) {
			if name = unquote(name); each.operator == "<" {
				in.access(name, report.Use{Op: sdk.Read})
				input, _ = in.report.Content(places[0], windows.Path(places[0], name))
				input.From = text.File
			} else {
				in.access(name, report.Use{Op: sdk.Write})
			}
		}
	}
	output := evaluate(input)
	kept := output
	for _, each := range redirects {
		if each.operator == "<" || each.errors {
			continue
		}
		for _, name := range in.expandLate(each.file) {
			for _, place := range places {
				if kept = ""; in.report.Err() == nil {
					in.report.Wrote(place, windows.Path(place, unquote(name)), text.Stream{Text: output, From: text.File}, each.operator == ">>")
				}
			}
		}
	}
	return kept
}

func (in *interpreter) access(name string, use report.Use) {
	for _, place := range in.places() {
		in.report.Path(place, windows.Path(place, name), use)
	}
}
