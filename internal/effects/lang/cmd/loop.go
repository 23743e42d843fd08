package cmd

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// loop evaluates a for.
func (in *interpreter) loop(parsed *loop, input text.Stream) string {
	var rounds [][]string // the values of the loop's variables in each
	for _, set := range in.expandLate(parsed.set) {
		for _, option := range in.expandLate(parsed.option) {
			rounds = append(rounds, in.rounds(parsed.mode, option, set)...)
		}
	}
	if rounds == nil { // the body is judged all the same
		rounds = [][]string{{in.hole(text.Name, "%"+string(parsed.variable), "")}}
	}
	outer := in.items
	defer func() { in.items = outer }()
	var output strings.Builder
	for pass := 1; pass <= maxRounds; pass++ {
		start := in.snapshot()
		for i := 0; i < len(rounds) && in.report.Err() == nil; i++ {
			in.items = maps.Clone(outer)
			for offset, content := range rounds[i] {
				in.items[parsed.variable+byte(offset)] = content
			}
			before := in.snapshot()
			if result := in.evaluate(parsed.body, input); pass == 1 {
				output.WriteString(result)
			}
			in.meet(before)
		}
		if !in.settle(in.variables, start, pass) {
			break
		}
	}
	return output.String()
}

// rounds returns what a for goes through.
func (in *interpreter) rounds(mode, option, set string) (rounds [][]string) {
	switch mode {
	case "/l":
		return [][]string{{in.hole(text.Name, "%i", "")}}
	case "/f":
		for line := range strings.Lines(in.textOf(strings.TrimSpace(set), strings.Contains(strings.ToLower(option), "usebackq"))) {
			if line = strings.TrimRight(line, "\r\n"); line != "" && in.report.Spend(1, 0) {
				rounds = append(rounds, in.tokens(line, strings.ToLower(option)))
			}
		}
		return rounds
	}
	for _, word := range fields(set) {
		if mode == "/r" {
			word = in.below(cmp.Or(option, "."), word, true)
		} else if strings.Contains(word, " ") {
			word = `"` + word + `"`
		}
		rounds = append(rounds, []string{word})
	}
	return rounds
}

// below returns the path that stands for the files in a folder that match a pattern.
func (in *interpreter) below(folder, pattern string, recursive bool) string {
	place := in.places()[0]
	folder = disk.Join(place.Dir, windows.Path(place, folder))
	in.report.Path(place, folder, report.Use{Op: sdk.List, Recursive: recursive})
	filter := &walk.Filter{Exact: true}
	if !recursive {
		filter.Depth = 1
	}
	if pattern = path.Base(windows.Path(place, pattern)); text.Known(pattern) && strings.Trim(pattern, "*.") != "" {
		filter.Add(walk.Rule{Pattern: strings.ToLower(pattern)})
	}
	return disk.Child(folder, in.report.Holes.New(text.Hole{Kind: text.Below, Source: "{}", Filter: filter, Some: filter.Only}))
}

// textOf returns what for /f reads: a command's output, a text or files.
func (in *interpreter) textOf(set string, useBackquote bool) (content string) {
	commandQuote, textQuote := "'", `"`
	if useBackquote {
		commandQuote, textQuote = "`", "'"
	}
	if command, ok := strings.CutPrefix(set, commandQuote); ok {
		before, batch := in.snapshot(), in.batch
		in.batch = false
		content = in.line(withoutOuterQuotes(strings.TrimSuffix(command, commandQuote)), text.Stream{})
		in.variables, in.batch = before, batch
		return content
	}
	if literal, ok := strings.CutPrefix(set, textQuote); ok {
		return strings.TrimSuffix(literal, textQuote)
	}
	for _, name := range in.paths(fields(set)) {
		in.access(name, report.Use{Op: sdk.Read})
		stored, _ := in.report.Content(in.places()[0], name)
		content += stored.Text + "\n"
	}
	return content
}

var (
	wholeLines = lazy.Regexp(`tokens=\*|delims=$`)
	someTokens = lazy.Regexp(`tokens=[^*]|delims=.`)
)

// maxTokens is how many variables a for /f may set.
const maxTokens = 8

// tokens returns the values that for /f takes from a line. Only the plain ways to divide it are worked out.
func (in *interpreter) tokens(line, options string) []string {
	switch words := strings.Fields(line); {
	case !someTokens().MatchString(options) && wholeLines().MatchString(options):
		return []string{line}
	case !someTokens().MatchString(options) && len(words) > 0:
		return words[:1]
	}
	tokens := make([]string, 1, maxTokens)
	if strings.Contains(options, "tokens=") {
		tokens = tokens[:maxTokens]
	}
	for i := range tokens {
		tokens[i] = in.hole(text.Any, "%"+string(rune('a'+i)), line)
	}
	return tokens
}

var foundFile = lazy.Regexp(`(?i)@(file|path|relpath)`)

// forFiles follows the command that forfiles runs for each file.
func (in *interpreter) forFiles(args []string) {
	options := map[string]string{"/p": "."}
	for i, arg := range args {
		if arg = strings.ToLower(strings.Replace(arg, "-", "/", 1)); arg == "/s" {
			options[arg] = arg
		} else if len(arg) == 2 && i+1 < len(args) {
			options[arg] = args[i+1]
		}
	}
	if strings.Contains(options["/c"], "0x") {
		in.unreadable("forfiles's 0x escapes are not read")
	}
	found := in.below(options["/p"], options["/m"], options["/s"] != "")
	before := in.snapshot()
	in.changeFolder("pushd", options["/p"])
	in.run(split(foundFile().ReplaceAllLiteralString(options["/c"], `"`+found+`"`)), text.Stream{})
	in.variables = before
}
