package command

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"mvdan.cc/sh/v3/expand"
)

// output returns what the command prints, as far as that can be known.
func (x *execution) output() text.Stream {
	if x.line.Prints == program.PrintsEnvironment && len(x.operands()) > 0 {
		x.line.Prints = program.PrintsVariable
	}
	switch x.line.Prints {
	case program.PrintsEnvironment:
		return text.Stream{Text: x.report.Holes.New(text.Hole{Source: Environment}) + "\n"}
	case "", program.PrintsUnknown:
		return x.unknownOutput()
	case program.PrintsNothing:
		return text.Stream{}
	case program.PrintsInput, program.PrintsSome:
		return x.passed()
	}
	output := text.Stream{Private: slices.ContainsFunc(x.call.Args, func(word text.Word) bool { return word.Private })}
	switch x.line.Prints {
	case program.PrintsEcho:
		output.Text = echo(text.Texts(x.call.Args[1:]))
		x.report.Unescaped(strings.Join(text.Texts(x.call.Args), ""), output.Text)
	case program.PrintsFormat:
		output.Text = x.evaluator.Printf(text.Texts(x.call.Args[1:]))
	default:
		output.Text = strings.Join(x.lines(), "\n") + "\n"
	}
	return output
}

func (x *execution) unknownOutput() text.Stream {
	feeds := x.feeds
	if x.line.Traits.Has(program.Downloads) {
		feeds |= text.Download
	}
	if x.line.Traits.Has(program.Decodes) {
		feeds |= text.Decoder
	}
	return text.Stream{Text: text.Output(feeds) + "\n"}
}

// passed returns the files or input that the command passes on.
func (x *execution) passed() (output text.Stream) {
	files := x.all(program.Read)
	if len(files) == 0 {
		files = text.Words("-")
	}
	pieces := make([]string, 0, len(files))
	for _, file := range files {
		content := x.call.Input
		if file.Text != "-" && file.Text != "/dev/stdin" || content.From == text.Nothing {
			content, _ = x.report.Content(x.base, file.Text)
		}
		if !x.report.Spend(0, len(content.Text)) {
			break
		}
		pieces, output.Private = append(pieces, content.Text), output.Private || content.Private
	}
	if output.Text = strings.Join(pieces, ""); x.line.Prints == program.PrintsSome && x.report.Holes.Has(output.Text, text.Below) {
		output.Text = x.report.Holes.Replace(output.Text, func(hole text.Hole) string {
			hole.Some = true
			return x.report.Holes.New(hole)
		})
	}
	return output
}

func (x *execution) operands() (operands []string) {
	for _, value := range x.line.Values {
		if value.Operand {
			operands = append(operands, value.Text)
		}
	}
	return operands
}

// lines returns the output of the programs that print names.
func (x *execution) lines() []string {
	operands := x.operands()
	first := append(operands, "")[0]
	switch x.line.Prints {
	case program.PrintsOperands:
		return operands
	case program.PrintsWords:
		return []string{strings.Join(operands, " ")}
	case program.PrintsPaths:
		return x.foundPaths()
	case program.PrintsEntries:
		return x.entries(operands)
	case program.PrintsJoined:
		return []string{strings.Join(text.Texts(x.all(program.Text)), "/")}
	case program.PrintsCwd:
		return []string{x.call.Place.Dir}
	case program.PrintsName:
		return []string{x.report.Holes.New(text.Hole{Kind: text.Name, Source: "$(" + x.command.Program + ")", Feeds: x.feeds})}
	case program.PrintsTemp:
		return []string{x.temporary(first)}
	case program.PrintsRoot:
		return []string{x.repository()}
	case program.PrintsGitDir:
		return []string{disk.Child(x.repository(), ".git")}
	case program.PrintsProgram:
		return []string{x.installed(first)}
	case program.PrintsUser:
		operands = []string{"USER"}
		fallthrough
	case program.PrintsVariable:
		for i, name := range operands {
			value, _ := x.report.Variable(name)
			operands[i] = cmp.Or(value, x.report.Holes.New(text.Hole{Source: "$" + name}))
		}
		return operands
	}
	return []string{x.respell(first, operands)}
}

// respell returns the output of dirname, basename and realpath.
func (x *execution) respell(name string, operands []string) string {
	trimmed := cmp.Or(strings.TrimRight(name, "/"), name)
	dir, base := path.Split(trimmed)
	switch {
	case x.line.Prints == program.PrintsRealpath && text.Index(name) == 0, x.line.Prints == program.PrintsDirname && !text.Known(base):
		return name // as unknown as before
	case x.line.Prints == program.PrintsRealpath:
		resolved, _, _ := x.report.Disk.Resolve(disk.Join(x.call.Place.Dir, name), true)
		return resolved
	case x.line.Prints == program.PrintsDirname:
		return cmp.Or(strings.TrimRight(dir, "/"), dir, ".")
	case x.report.Holes.Has(base, text.Below):
		return x.report.Holes.New(text.Hole{Kind: text.Name, Source: "$(basename {})"})
	case len(operands) == 2:
		return strings.TrimSuffix(base, operands[1])
	}
	return base
}

// foundPaths returns what grep -l, fd and the like print.
func (x *execution) foundPaths() (paths []string) {
	filter := x.filter()
	if inverted := slices.ContainsFunc(x.line.Flags, func(flag text.Word) bool { return flag.Text == "-L" || flag.Text == "--files-without-match" }); !inverted {
		filter.Picks, filter.OnlyPicked = x.report.Picks(x.matches()), true
	}
	some := len(filter.Rules) > 0 || x.line.Has(program.Pattern) || filter.Ignores
	for _, root := range slices.Concat(x.all(program.Read), x.all(program.List), x.all(program.Stat)) {
		if x.report.Disk.Kind(disk.Join(x.call.Place.Dir, root.Text)) == disk.File || strings.ContainsAny(root.Text, "*?") {
			paths = append(paths, root.Text)
		} else {
			paths = append(paths, x.below([]text.Word{root}, filter, some)...)
		}
	}
	if paths == nil {
		return []string{text.Output(x.feeds)}
	}
	return paths
}

// entries returns what ls prints: a file as it was named, and a folder's entries without the folder.
func (x *execution) entries(operands []string) []string {
	for i, name := range operands {
		switch kind := x.report.Disk.Kind(disk.Join(x.call.Place.Dir, name)); {
		case name == "." || kind == disk.Folder && len(operands) == 1 && !x.line.Traits.Has(program.Recursive):
			filter := &walk.Filter{Depth: 1, SkipHidden: !x.line.Traits.Has(program.Hidden)}
			operands[i] = x.report.Holes.New(text.Hole{Kind: text.Below, Source: "$(ls)", Filter: filter})
		case !strings.ContainsAny(name, "*?") && kind != disk.File:
			operands[i] = text.Output(0)
		}
	}
	return operands
}

// temporary returns a name such as mktemp would make from template.
func (x *execution) temporary(template string) string {
	dir, named := x.first(program.Stat)
	if !named && (template == "" || x.line.Traits.Has(program.InTemp)) {
		dir, _ = x.report.Variable("TMPDIR")
	}
	x.evaluator.temps++
	name := cmp.Or(template, "tmp.XXXXXXXXX") + strconv.Itoa(x.evaluator.temps)
	if dir != "" {
		name = disk.Child(dir, name)
	}
	if made, _, err := x.report.Disk.Resolve(disk.Join(x.call.Place.Dir, name), true); err == nil && x.line.Traits.Has(program.Recursive) {
		x.report.Disk.MakeFolder(made)
	}
	return name
}

// repository returns the top of the git repository, taking the workspace for one if none is nearer.
func (x *execution) repository() string {
	for dir := disk.Clean(x.call.Place.Dir); text.Known(dir) && dir != disk.Parent(dir); dir = disk.Parent(dir) {
		if x.report.Disk.Kind(disk.Child(dir, ".git")) != disk.Missing {
			return dir
		}
	}
	if disk.Within(x.call.Place.Dir, x.report.Effects.Workspace) {
		return x.report.Effects.Workspace
	}
	return text.Output(0)
}

// installed returns where a program is. The agent's PATH is not known, but the gate's own place is.
func (x *execution) installed(name string) string {
	if self, err := os.Executable(); err == nil && name == "elfhost" && x.report.Disk.Disk == (disk.Local{}) {
		return filepath.ToSlash(self)
	}
	return x.report.Holes.New(text.Hole{Source: "$PATH"}) + "/" + name
}

func echo(args []string) string {
	end, escapes := "\n", false
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		escapes, args = escapes || strings.Contains(args[0], "e"), args[1:]
	}
	line := strings.Join(args, " ")
	if escapes {
		line, _, _ = expand.Format(&expand.Config{}, "%b", []string{line})
	}
	return line + end
}

// Printf returns what printf prints, given its arguments.
func (r *Evaluator) Printf(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	var output strings.Builder
	for format, args := args[0], args[1:]; ; {
		piece, used, err := expand.Format(&expand.Config{}, format, append([]string{}, args[:min(len(args), len(format))]...))
		if err != nil {
			return text.Output(r.Report.Holes.Feeds(format + strings.Join(args, "")))
		}
		r.Report.Unescaped(format+strings.Join(args[:min(used, len(args))], ""), piece)
		output.WriteString(piece)
		if args = args[min(used, len(args)):]; used == 0 || len(args) == 0 || !r.Report.Spend(1, len(piece)+len(format)) {
			return output.String()
		}
	}
}
