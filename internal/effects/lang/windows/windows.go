// Package windows holds what cmd and PowerShell share: how Windows reads a path and a command
// line, the working folder, and the running of a script that the call has written.
package windows

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// MaxAlternatives bounds the possible values of a variable or a command that are followed one by one.
const MaxAlternatives = 64

// Unreadable reports what cannot be read at an offset in code.
func Unreadable(r *report.Report, language, code string, offset int, message string) {
	line := 1 + strings.Count(code[:min(offset, len(code))], "\n")
	r.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: fmt.Sprintf("%s, line %d: %s", language, line, message)})
}

// Variable returns the usual value of an environment variable, whose name may be in any letter case.
func Variable(r *report.Report, name string) (string, bool) {
	switch name = strings.ToUpper(name); name {
	case "COMSPEC":
		return "cmd", true
	case "HOMEDRIVE": // HOMEPATH is given with its drive
		return "", true
	case "PROGRAMFILES(X86)":
		programs, ok := r.Variable("PROGRAMFILES")
		return programs + " (x86)", ok
	case "SYSTEMDRIVE":
		root, ok := r.Variable(name)
		return strings.TrimSuffix(root, "/"), ok
	}
	return r.Variable(name)
}

// Path spells name with forward slashes, and fills in what C:name and \name leave out.
func Path(at report.Place, name string) string {
	switch {
	case len(name) > 2 && disk.HasDrive(name[:2]) && !disk.HasDrive(name):
		if name = name[:2] + "/" + name[2:]; !disk.HasDrive(at.Dir) || strings.EqualFold(at.Dir[:2], name[:2]) {
			name = name[3:]
		}
	case strings.HasPrefix(name, `\\`):
		return name
	case strings.HasPrefix(name, `\`) && disk.HasDrive(at.Dir):
		name = at.Dir[:2] + name
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// ChangeFolder returns the place that cd leads to. Unless the folder is known to exist, or a failure
// stops the script, later commands may run in the old one.
func ChangeFolder(r *report.Report, at report.Place, target string, stops bool) report.Place {
	r.Path(at, target, report.Use{Op: sdk.Stat})
	next := at.In(target)
	if text.Known(next.Dir) {
		next.Dir = disk.Clean(next.Dir)
	}
	if !stops && r.Disk.Kind(next.Dir) != disk.Folder && !disk.Climbs(target) {
		if next.Stayed = at.Stayed; len(at.Stayed) == 0 || r.Disk.Kind(at.Dir) == disk.Folder && !slices.Contains(at.Stayed, at.Dir) {
			next.Stayed = append(slices.Clip(at.Stayed), at.Dir)
		}
	}
	return next
}

// Split divides a command line into words, as Windows programs do.
func Split(line string) (words []string) {
	var word strings.Builder
	quoted, started := false, false
	for i := 0; i < len(line); i++ {
		switch char := line[i]; {
		case char == '\\':
			count := len(line[i:]) - len(strings.TrimLeft(line[i:], `\`))
			if i += count; i < len(line) && line[i] == '"' {
				word.WriteString(strings.Repeat(`\`, count/2) + strings.Repeat(`"`, count%2))
				i += count % 2
			} else {
				word.WriteString(strings.Repeat(`\`, count))
			}
			i--
		case char == '"' && quoted && strings.HasPrefix(line[i+1:], `"`):
			word.WriteByte('"')
			i++
		case char == '"':
			quoted = !quoted
		case !quoted && (char == ' ' || char == '\t'):
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
			continue
		default:
			word.WriteByte(char)
		}
		started = true
	}
	if started {
		words = append(words, word.String())
	}
	return words
}

// Record notes a command that the shell itself carries out.
func Record(r *report.Report, call command.Call, origin sdk.Script, code string) {
	command := sdk.Command{Program: program.Name(call.Args[0].Text), Elevated: call.Elevated, Script: origin}
	if origin == sdk.ScriptFed {
		command.FedBy = r.Holes.Feeds(code).List()
	}
	for _, word := range r.Words(call.Args[1:], 1) {
		if len(word) > 1 && word[0] == '-' && unicode.IsLetter(rune(word[1])) {
			command.Flags = append(command.Flags, word)
		} else {
			command.Operands = append(command.Operands, word)
		}
	}
	r.Command(command, call.Args, call.Place, call.Env)
}

var languages = map[string]program.Language{".ps1": program.PowerShell, ".psm1": program.PowerShell, ".bat": program.Cmd, ".cmd": program.Cmd}

// Language returns what a file is written in, by its name.
func Language(file string) program.Language { return languages[strings.ToLower(path.Ext(file))] }

// Written returns the script that a command runs, if the call has written its file, and records the command.
// Any other file that the call has written, such as a download, counts as a batch file.
func Written(r *report.Report, call command.Call) (command.Script, bool) {
	name := Path(call.Place, call.Args[0].Text)
	for _, extension := range [...]string{"", ".ps1", ".bat", ".cmd", ".exe"} {
		if extension == "" && path.Ext(name) == "" {
			continue // it is for the program table, which reads its first line
		}
		content, written := r.Content(call.Place, name+extension)
		if !written {
			continue
		}
		code, origin := r.CodeIn(content)
		r.Path(call.Place, name+extension, report.Use{Op: sdk.Execute})
		Record(r, call, origin, code)
		call.Args = append(text.Words(disk.Join(call.Place.Dir, name+extension)), call.Args[1:]...)
		script := command.Script{Call: call, Language: Language(name + extension), Code: code}
		if script.Language == "" {
			script.Language = program.Cmd
		}
		if strings.EqualFold(path.Ext(name), ".sh") {
			script.Language = program.Bash
		}
		return script, true
	}
	return command.Script{}, false
}

// Run follows a program. If the call has written a script of that name, the program may be either.
func Run(commands *command.Evaluator, call command.Call) text.Stream {
	if script, written := Written(commands.Report, call); written {
		if output := commands.Evaluate(script).Output; strings.ContainsAny(call.Args[0].Text, `/\`) {
			return output
		}
	}
	return commands.Follow(call)
}

// Start follows a program, document or address that is opened as a double click would.
func Start(commands *command.Evaluator, call command.Call) {
	if len(call.Args) > 0 && call.Args[0].Text != "" && !commands.Report.URL(call.Place, call.Args[0].Text, sdk.Read) {
		commands.Report.Guess(call.Place, call.Args[0], sdk.Execute)
		Run(commands, call)
	}
}
