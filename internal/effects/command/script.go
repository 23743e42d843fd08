package command

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// entryPoints has the languages whose files are read, each with what an interpreter adds to a name to find the file.
var entryPoints = map[program.Language][]string{
	program.Bash: {""}, program.PowerShell: {""}, program.Cmd: {""},
	program.Python:     {"", "/__main__.py"},
	program.JavaScript: {"", ".js", ".ts", "/index.js"},
}

var extensions = map[string]program.Language{
	".ps1": program.PowerShell, ".psm1": program.PowerShell, ".bat": program.Cmd, ".cmd": program.Cmd,
	".py": program.Python, ".js": program.JavaScript, ".mjs": program.JavaScript, ".cjs": program.JavaScript, ".ts": program.JavaScript,
}

// maxFirstLine is how much of a file the kernel reads to learn what runs it.
const maxFirstLine = 256

// Load returns the script in a file on the disk, to be run with the arguments of call after the first.
// A file that cannot be read is recorded as unknown, and gives no code.
func (r *Evaluator) Load(call Call, language program.Language, file string) Script {
	code, err := r.Report.ReadScript(file, language == program.Python || language == program.JavaScript)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Report.Unread(file, err.Error())
	}
	call.Args = append(text.Words(file), call.Args[min(1, len(call.Args)):]...)
	return Script{Call: call, Language: language, Code: code, File: file}
}

// LanguageOf returns what a file that is run as a program is written in, or "" if it is compiled or in a language that is not read.
func (r *Evaluator) LanguageOf(file string) program.Language {
	named := extensions[strings.ToLower(path.Ext(file))]
	if named == program.PowerShell || named == program.Cmd {
		return named
	}
	resolved, _, _ := r.Report.Disk.Resolve(file, true)
	start, _ := r.Report.Disk.ReadFile(resolved, maxFirstLine) // Load reports a failure
	line, _, _ := strings.Cut(strings.TrimPrefix(start, "\ufeff"), "\n")
	language, hasShebang := r.shebang(line)
	switch {
	case hasShebang && entryPoints[language] != nil:
		return language
	case hasShebang, strings.Contains(line, "\x00"):
		return ""
	case named != "":
		return named
	}
	return program.Bash
}

// shebang returns the language that a file's first line names, and whether that line names a program at all.
func (r *Evaluator) shebang(line string) (program.Language, bool) {
	words, found := strings.CutPrefix(line, "#!")
	if !found {
		return "", false
	}
	for word := range strings.FieldsSeq(words) {
		spec, _ := r.Programs.Lookup(program.Name(word), false)
		if language := spec.Parse(nil, false).Language; language != "" {
			return language, true
		} else if word == "uv" {
			return program.Python, true
		}
	}
	return "", true
}

// findScripts notes the files on the disk that an interpreter runs when it is given name.
func (x *execution) findScripts(name string) {
	for _, end := range entryPoints[x.line.Language] {
		if x.scripts == nil && !x.alone() && !x.line.Traits.Has(program.Info) {
			x.scripts = x.report.Scripts(x.call.Place, name+end)
		}
	}
}

// followScripts follows the files that findScripts noted, and returns what they print.
func (x *execution) followScripts(call Call) (printed string) {
	for _, file := range x.scripts {
		printed += x.evaluator.Evaluate(x.evaluator.Load(call, x.line.Language, file)).Output.Text
	}
	return printed
}

// followProgram follows the program itself, if it is a script on the disk, and returns what it prints.
// A name without a folder is one only to a launcher, as in "uv run tool.py".
func (x *execution) followProgram(call Call) (printed string) {
	name := call.Args[0].Text
	if call.Place.Windows {
		name = disk.FromWindows(name)
	}
	if x.alone() || !strings.Contains(name, "/") && extensions[path.Ext(name)] == "" {
		return ""
	}
	for _, file := range x.report.Scripts(call.Place, name) {
		if language := x.evaluator.LanguageOf(file); language != "" {
			printed += x.evaluator.Evaluate(x.evaluator.Load(call, language, file)).Output.Text
		}
	}
	return printed
}

// inFile follows a script from the disk. One that starts itself again in the same way adds nothing.
func (r *Evaluator) inFile(script Script, from string, evaluate func()) {
	key := strings.Join(slices.Concat([]string{from, script.Code, script.Place.Dir, script.Input.Text}, text.Texts(script.Args), script.Env), "\x00")
	if script.Elevated {
		key += "\x00"
	}
	if !slices.Contains(r.running, key) {
		r.running = append(r.running, key)
		r.Report.InScript(from, evaluate)
		r.running = r.running[:len(r.running)-1]
	}
}
