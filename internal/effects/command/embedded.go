package command

import (
	"regexp"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// spelling is one way in which a program's own commands hold a value: whichever group of the pattern matches.
type spelling struct {
	role    program.Role
	pattern *regexp.Regexp
}

// spellings finds the plain ways to run a shell or name a file. As with inline code, nothing is interpreted.
var spellings = sync.OnceValue(func() map[program.Role][]spelling {
	const (
		// ex is the start of a command of vim's or ed's, with its modifiers and range.
		ex     = `(?m)(?:^|\|)(?:[ \t:]|sil(?:ent)?!?|(?:arg|buf|win|tab)do!?|[gv]/[^/\n]*/|[%$.,;\d+-])*`
		file   = `[ \t]+(?:\+\+\S+[ \t]+)*([^\s|!>][^|\n]*)`
		quoted = `\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')`
		fzf    = `\b(?:execute|reload|become|preview|transform)[a-z-]*`
	)
	as := func(role program.Role, pattern string) spelling { return spelling{role, regexp.MustCompile(pattern)} }
	return map[program.Role][]spelling{
		program.Ex: {
			as(program.Shell, ex+`(?:!|(?:r|read)[ \t]*!|(?:w|write|e)[ \t]+!|ter(?:m|minal)?[ \t]+(?:\+\+\S+[ \t]+)*)(.+)`),
			as(program.Shell, `\b(?:system|systemlist|job_start|jobstart|os\.execute|io\.popen)\(`+quoted),
			as(program.Write, ex+`(?:w|W|write|wq|x|xit|up|update|sav|saveas|f|file)!?(?:[ \t]*>>[ \t]*([^|\n]+)|`+file+`)`),
			as(program.Write, ex+`redir!?[ \t]*>>?[ \t]*([^|\n]+)|\bwritefile\(\[[^\]]*\],`+quoted),
			as(program.Read, ex+`(?:r|read|so|source|view)!?`+file+`|\breadfile\(`+quoted),
			as(program.Edit, ex+`(?:e|E|edit|sp|split|vs|vsplit|new|tabe|tabedit|tabnew)!?`+file),
			as(program.Clear, `\bdelete\(`+quoted+`\s*,\s*["']rf`),
			as(program.Delete, `\b(?:delete|os\.remove)\(`+quoted),
			as(program.Ex, ex+`exe(?:c|cute)?`+quoted),
			as(program.Code, ex+`(?:py[3x]?|python[3x]?)[ \t]+(.+)`),
		},
		program.Lisp: {
			as(program.Shell, `\((?:(?:async-|e)?shell-command(?:-to-string)?|call-process-shell-command|compile)`+quoted),
			as(program.Clear, `\(delete-directory`+quoted),
			as(program.Delete, `\((?:delete-file|move-file-to-trash|rename-file)`+quoted),
			as(program.Write, `\((?:write-file|with-temp-file|(?:write-region|append-to-file|copy-file|rename-file)(?:\s+(?:"[^"]*"|\([^()]*\)|[\w-]+)){1,2})`+quoted),
			as(program.Read, `\((?:insert-file-contents(?:-literally)?|find-file(?:-noselect)?|load-file|copy-file)`+quoted),
		},
		program.Console: {
			as(program.Shell, `(?m)(?:^|;)[ \t]*(?:!|(?:platform )?she(?:ll?)?[ \t]+|(?:pipe\b|\|)[^|\n]*\|)(.+)`),
			as(program.Shell, `\bsystem\(`+quoted+`|(?m:^|;)[ \t]*(?:spawn|exec|system)[ \t]+([^;\n]+)`),
			as(program.Write, `(?m)^[ \t]*(?:set logging file|gcore|generate-core-file|(?:dump|append)(?: binary)? (?:memory|value))[ \t]+(\S+)`),
			as(program.Read, `(?m)(?:^|;)[ \t]*(?:source|m?put)[ \t]+([^\s;-][^\s;]*)`),
			as(program.Code, `(?m)^[ \t]*(?:py|python|script)[ \t]+(.+)`),
		},
		program.Action: {
			as(program.Shell, fzf+`(?:\((.*?)\)(?:[+,]|$)|\[(.*?)\](?:[+,]|$)|:(.+))`),
			as(program.Shell, `(?s)^exec=(.+)`),
			as(program.Shell, `(?m)\$[({]shell\s+(.+)[)}]|!=(.+)|^[^=\t\n]+:[^=;\n]*;[ \t@+-]*(.+)|^\t[ \t@+-]*(.+)`),
		},
	}
})

// embedded follows commands in a program's own language.
func (x *execution) embedded(at report.Place, value program.Value) {
	commands := value.Text
	if commands == "-" {
		commands = x.call.Input.Text
	}
	if value.Role == program.Ex {
		commands = withoutTypedText(commands)
	}
	if commands == "" || !x.report.Spend(len(commands)/16, 0) || !x.report.Enter() {
		return
	}
	defer x.report.Leave()
	for _, spelling := range spellings()[value.Role] {
		for _, groups := range spelling.pattern.FindAllStringSubmatch(commands, -1) {
			found := strings.TrimSpace(strings.Join(groups[1:], ""))
			switch spelling.role {
			case program.Shell:
				x.shell(found, text.Stream{Text: text.Output(0), From: text.File})
			case program.Code:
				x.evaluator.Evaluate(Script{Call: Call{Place: at, Elevated: x.call.Elevated}, Language: program.Python, Code: found})
			default:
				x.value(at, program.Value{Role: spelling.role, Word: text.Word{Text: x.withHome(found)}})
			}
		}
	}
}

// withHome expands the names that editors know for the home folder.
func (x *execution) withHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "$HOME"); ok {
		name = "~" + rest
	}
	return x.report.Tilde(name)
}

// withoutTypedText drops the lines that ed's and ex's a, i and c put in the file, which end at a lone dot.
func withoutTypedText(script string) string {
	var commands strings.Builder
	typing := false
	for line := range strings.Lines(script) {
		if typing {
			typing = strings.TrimSpace(line) != "."
			continue
		}
		commands.WriteString(line)
		verb := strings.TrimSpace(line)
		if strings.HasPrefix(verb, "/") {
			verb = verb[strings.LastIndexByte(verb, '/')+1:]
		}
		verb = strings.TrimLeft(verb, ":%$.,;+-0123456789")
		typing = verb == "a" || verb == "i" || verb == "c"
	}
	return commands.String()
}
