package cmd

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
)

// builtIn matches the name of one of cmd's own commands, which needs no space after it: rd/s, cd.., echo(.
var builtIn = lazy.Regexp(`(?i)^(call|cd|chdir|cls|copy|del|dir|echo|endlocal|erase|exit|goto|md|mkdir|mklink|move|path|pause|popd|prompt|pushd|rd|ren|rename|rmdir|set|setlocal|shift|start|title|type)(?:$|[\s,;=/\\.+:(\["])`)

var programFile = lazy.Regexp(`(?i)^\S*\.(exe|com|bat|cmd|ps1|py|js)(\s|$)`)

// command evaluates one command, and returns its output.
func (in *interpreter) command(line string, input text.Stream) string {
	line = strings.TrimLeft(line, delimiters+"@")
	match := builtIn().FindStringSubmatch(line)
	if match == nil || strings.HasPrefix(line[len(match[1]):], ".") && programFile().MatchString(line) {
		return in.program(line, input)
	}
	name, rest := strings.ToLower(match[1]), line[len(match[1]):]
	words := fields(rest)
	switch name {
	case "copy":
		words = fields(strings.ReplaceAll(rest, " + ", " "))
		for _, word := range words {
			if parts := strings.Split(word, "+"); len(parts) > 1 { // it joins files
				in.run(append([]string{"type"}, parts...), input)
			}
		}
		fallthrough
	case "del", "dir", "erase", "md", "mkdir", "mklink", "move", "rd", "rmdir", "type":
		return in.run(append([]string{match[1]}, in.paths(words)...), input)
	case "ren", "rename":
		if words = in.paths(words); len(words) == 2 { // the new name is in the old one's folder
			dir, _ := path.Split(words[0])
			words[1] = dir + words[1]
		}
		return in.run(append([]string{"ren"}, words...), input)
	}
	windows.Record(in.report, command.Call{Args: text.Words(append([]string{match[1]}, words...)...), Elevated: in.script.Elevated}, "", "")
	switch name {
	case "echo":
		if rest == "" || strings.EqualFold(strings.TrimSpace(rest), "off") {
			return ""
		}
		return rest[1:] + "\n"
	case "cd", "chdir", "pushd":
		return in.changeFolder(name, rest)
	case "popd":
		in.popFolder()
	case "set":
		if prefix := strings.TrimSpace(rest); !strings.ContainsAny(prefix, "=/") {
			return in.hole(text.Any, command.Listing(prefix+"*"), "") + "\n"
		}
		in.assign(strings.TrimLeft(rest, spaces), input)
	case "setlocal":
		if strings.Contains(strings.ToLower(rest), "enabledelayedexpansion") {
			in.set(keyDelayed, "")
		}
	case "endlocal":
		in.arrive()
	case "shift":
		for _, key := range []string{"=0", "=1", "=2", "=3", "=4", "=5", "=6", "=7", "=8", "=9"} {
			in.maySet(key, append(in.get("=*"), in.hole(text.Any, "%"+key[1:], ""))...)
		}
	case "call":
		if target := strings.TrimLeft(rest, spaces); strings.HasPrefix(target, ":") {
			in.setArguments(append([]string{""}, words[1:]...), in.maySet)
			in.arrive()
			return ""
		}
		return in.either(in.respelled(rest), func(line string) string { return in.line(line, input) })
	case "start":
		in.start(rest)
	}
	return ""
}

// fields divides the arguments of one of cmd's own commands. A backslash escapes nothing in them.
func fields(line string) (words []string) {
	quoted := false
	for word := range strings.FieldsFuncSeq(line, func(char rune) bool {
		quoted = quoted != (char == '"')
		return !quoted && strings.ContainsRune(delimiters, char)
	}) {
		words = append(words, unquote(word))
	}
	return words
}

var trailingFlags = lazy.Regexp(`(?i)^([^/]+)((?:/[sq])+)$`)

// paths fills in what the paths among words leave out, and parts the flags from "build/s/q".
func (in *interpreter) paths(words []string) (parted []string) {
	for _, word := range words {
		if match := trailingFlags().FindStringSubmatch(word); match != nil {
			parted, word = append(parted, match[2]), match[1]
		}
		if word != `\` || disk.HasDrive(in.places()[0].Dir) {
			word = windows.Path(in.places()[0], word)
		}
		if strings.HasPrefix(word, "-") || strings.HasPrefix(word, "~") { // it is a file's name here
			word = "./" + word
		}
		parted = append(parted, word)
	}
	return parted
}

// calls returns a call of words from each folder that may be the current one.
func (in *interpreter) calls(words []string, input text.Stream) (calls []command.Call) {
	if len(words) == 0 {
		return nil
	}
	var env []string
	for name, values := range in.variables {
		if name[0] == '=' {
			continue
		}
		if len(values) > 1 { // a shell that it starts takes only one
			values = []string{in.hole(text.Lost, "%"+name+"%", "")}
		}
		env = append(env, name+"="+values[0])
	}
	slices.Sort(env)
	in.report.Spend(0, 16*len(env))
	for _, place := range in.places() {
		calls = append(calls, command.Call{Args: text.Words(words...), Place: place, Input: input, Env: env, Elevated: in.script.Elevated})
	}
	return calls
}

func (in *interpreter) run(words []string, input text.Stream) (output string) {
	for _, call := range in.calls(words, input) {
		output += windows.Run(in.commands, call).Text
	}
	return output
}

// program follows what is not one of cmd's own commands.
func (in *interpreter) program(line string, input text.Stream) string {
	words := split(line)
	switch {
	case len(words) == 0:
		return ""
	case len(words[0]) == 2 && disk.HasDrive(words[0]):
		return in.changeFolder("cd", words[0]+`\`)
	case strings.EqualFold(strings.TrimSuffix(words[0], ".exe"), "forfiles"):
		in.forFiles(words[1:])
	}
	if spellings := in.respelled(line); len(spellings) > 1 && nestedShell().MatchString(line) {
		in.run(split(spellings[1]), input)
	}
	return in.run(words, input)
}

// respelled returns a line that is about to be expanded again. A variable that was unknown the first
// time may have been unset, and so left as it was written; if it is set by now, that reading is added.
func (in *interpreter) respelled(line string) []string {
	again := in.report.Holes.Replace(line, func(hole text.Hole) string {
		if match := inLine().FindStringSubmatch(hole.Source); match != nil && in.variables[strings.ToUpper(match[1])] != nil {
			return hole.Source
		}
		return in.report.Holes.New(hole)
	})
	if in.batch || strings.Count(again, "%") == strings.Count(line, "%") {
		return []string{line}
	}
	return []string{line, again}
}

var nestedShell = lazy.Regexp(`(?is)^(cmd(?:\.exe)?)((?:\s*/[a-z](?::\w+)?)*?)\s*(/[ckr])(.*)$`)

// split divides a program's command line. Another cmd reads the rest of its own.
func split(line string) []string {
	if match := nestedShell().FindStringSubmatch(line); match != nil {
		return slices.Concat(match[1:2], strings.Fields(match[2]), []string{match[3], strings.TrimLeft(match[4], spaces)})
	}
	p := parser{text: line}
	if strings.ContainsAny(line, "^&|<>") { // these are text by now
		return windows.Split(line)
	}
	name := p.word(delimiters)
	if name == "" {
		return nil
	}
	return append([]string{unquote(name)}, windows.Split(strings.TrimLeft(p.text, delimiters))...)
}

func (in *interpreter) changeFolder(name, rest string) string {
	target := strings.TrimSpace(unquote(strings.TrimLeft(rest, delimiters)))
	if len(target) >= 2 && strings.EqualFold(target[:2], "/d") && (len(target) == 2 || target[2] == ' ') {
		target = strings.TrimSpace(target[2:])
	} else if name != "pushd" && disk.HasDrive(target) && rest != target && !strings.EqualFold(target[:2], (in.places()[0].Dir + "  ")[:2]) {
		defer in.maySet(keyLocation, in.get(keyLocation)...) // without /d, cd stays on its drive
	}
	if target == "" {
		return in.places()[0].Dir + "\n"
	}
	if name == "pushd" {
		in.variables[keyStack] = in.unite(in.get(keyStack), in.get(keyLocation))
	}
	var reached []string
	for _, place := range in.places() {
		folder := windows.Path(place, target)
		if strings.ContainsAny(folder, "*?") {
			folder = in.hole(text.Lost, target, "")
		}
		reached = append(reached, location(windows.ChangeFolder(in.report, place, folder, false)))
	}
	in.set(keyLocation, reached...)
	return ""
}

func (in *interpreter) popFolder() {
	if saved := in.get(keyStack); saved != nil {
		in.set(keyLocation, saved...)
	}
}

var arithmeticTarget = lazy.Regexp(`([\pL_][\pL\d_]*)\s*[-+*/%&|^<>]*=`)

// assign follows set.
func (in *interpreter) assign(rest string, input text.Stream) {
	option := strings.ToLower(rest[:min(2, len(rest))])
	if option == "/a" {
		for _, match := range arithmeticTarget().FindAllStringSubmatch(rest[2:], windows.MaxAlternatives) {
			in.set(strings.ToUpper(match[1]), in.hole(text.Name, "%"+match[1]+"%", ""))
		}
		return
	}
	if option == "/p" {
		rest = strings.TrimLeft(rest[2:], spaces)
	}
	if inner, quoted := strings.CutPrefix(rest, `"`); quoted {
		if rest = inner; strings.Contains(inner, `"`) {
			rest = inner[:strings.LastIndexByte(inner, '"')]
		}
	}
	name, content, assigns := strings.Cut(rest, "=")
	switch {
	case !assigns || name == "":
	case !text.Known(name):
		in.unreadable("the name of the variable that this sets is only known at run time")
	case option == "/p":
		line, _, _ := strings.Cut(input.Text, "\n")
		in.set(strings.ToUpper(name), line, in.hole(text.Any, "%"+name+"%", input.Text))
	default:
		in.report.Assigned(name, strings.TrimSpace(content))
		in.set(strings.ToUpper(name), content)
	}
}

var startOption = lazy.Regexp(`(?i)^\s*(?:/d\s*("[^"]*"|\S+)|/(?:node|affinity|machine)\s+\S+|/[a-z]+\b)`)

// start follows start ["title"] [options] command.
func (in *interpreter) start(rest string) {
	before := in.snapshot()
	defer func() { in.variables = before }()
	for titled := false; ; {
		rest = strings.TrimLeft(rest, spaces)
		if match := startOption().FindStringSubmatch(rest); match != nil {
			if rest = rest[len(match[0]):]; match[1] != "" {
				in.changeFolder("pushd", match[1])
			}
		} else if title, after, closed := strings.Cut(strings.TrimPrefix(rest, `"`), `"`); !titled && closed && len(title) < len(rest)-len(after)-1 {
			rest, titled = after, true
		} else {
			break
		}
	}
	if builtIn().MatchString(rest) && in.report.Enter() {
		defer in.report.Leave()
		in.command(rest, text.Stream{})
		return
	}
	for _, call := range in.calls(split(rest), text.Stream{}) {
		windows.Start(in.commands, call)
	}
}
