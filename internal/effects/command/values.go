package command

import (
	"cmp"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/patch"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// values records what the command does with each of its values.
func (x *execution) values() {
	x.call.Place = x.within(x.call.Place, program.Chdir)
	if x.line.Traits.Has(program.UsesFolder) && !x.report.Effects.InWorkspace(disk.Clean(x.call.Place.Dir)) && text.Known(x.call.Place.Dir) {
		x.report.Path(x.call.Place, ".", report.Use{Op: sdk.List})
	}
	if x.line.Traits.Has(program.SecretInput) {
		x.report.Secret(strings.TrimSpace(x.call.Input.Text))
	}
	if x.line.Traits.Has(program.Sends) {
		x.sendText(x.call.Input.Text)
	}
	all := x.line.Values
	x.base = x.within(x.call.Place, program.Base)
	for i, value := range all {
		if x.line.Traits.Has(program.Positional) {
			x.line.Values = all[:i]
			x.base = x.within(x.call.Place, program.Base)
		}
		at := x.call.Place
		if value.Operand && value.Role != program.Archive {
			at = x.base
		}
		if value.Role == program.Write {
			at = x.within(at, program.OutDir)
		}
		// Many programs expand a tilde themselves, as in --file=~/x. But rm '~' removes a stray folder.
		stray := value.Role == program.Delete && !at.Windows && strings.HasPrefix(value.Text, "~") && x.report.Disk.Kind(disk.Child(at.Dir, "~")) != disk.Missing
		if !stray {
			value.Text = x.report.Tilde(value.Text)
		}
		if isSecretFlag(value.Flag) {
			x.report.Secret(value.Text)
		}
		if isCredentialFlag(value) {
			value.Role = program.Credential
		}
		switch value.Role {
		case program.Text, program.Code:
		case program.Bind:
			x.bind(value, all[i+1:])
		default:
			x.value(at, value)
		}
	}
	if x.line.Values = all; x.line.Has(program.Source) {
		x.transfer()
	}
}

// within returns the place that the values with the role lead to.
func (x *execution) within(at report.Place, role program.Role) report.Place {
	for _, value := range x.line.Values {
		if value.Role == role {
			at = at.In(x.report.Tilde(value.Text))
		}
	}
	return at
}

func (x *execution) value(at report.Place, value program.Value) {
	if use, ok := x.useOf(value.Role); ok {
		x.plain(at, value, use)
		return
	}
	switch value.Role {
	case program.Guess, program.Argument:
		x.guess(at, value)
	case program.Credential:
		x.credential(at, value)
	case program.Send:
		x.sendFile(at, value.Word)
	case program.Results:
		x.results(at, value.Word, false)
	case program.Clear:
		x.clear(at, value.Word)
	case program.Recode:
		x.recode(at, value.Word)
	case program.Ex, program.Lisp, program.Console, program.Action:
		x.embedded(at, value)
	case program.Change:
		if x.report.PathLike(at, value.Word) {
			folder := x.report.Disk.Kind(disk.Join(at.Dir, value.Text)) == disk.Folder
			x.use(at, value.Word, report.Use{Op: sdk.Write, Recursive: folder, Filtered: folder, Edits: true, Adds: x.command.Program == "git"}) // what git replaces is a fact of its own
		}
	case program.Listing:
		for _, file := range splitItems(x.contents(at, value.Word), true) {
			x.use(x.base, file, x.read(x.line.Traits.Has(program.Recursive)))
		}
	case program.Diff:
		x.changes(at, patch.Unified(x.contents(at, value.Word).Text))
	case program.Patch:
		if value.Text == "-" {
			value.Text = x.call.Input.Text
		}
		x.changes(at, patch.Codex(value.Text))
	case program.Secret:
		x.report.Secret(value.Text)
	case program.Login:
		if at := strings.IndexAny(value.Text, ":%,"); at >= 0 {
			x.report.Secret(cmp.Or(value.Text[at+1:], value.Text[:at])) // with no password, the user's name is an API key
		}
	case program.Setting:
		x.call.Env = append(x.call.Env[:len(x.call.Env):len(x.call.Env)], value.Text)
		x.setting(value.Text)
	default:
		x.address(at, value)
	}
}

// useOf returns the access that a role stands for, if it is that simple.
func (x *execution) useOf(role program.Role) (report.Use, bool) {
	recursive := x.line.Traits.Has(program.Recursive)
	switch role {
	case program.Stat, program.Execute:
		return report.Use{Op: sdk.Op(role)}, true
	case program.List, program.Delete:
		return report.Use{Op: sdk.Op(role), Recursive: recursive}, true
	case program.Write:
		return report.Use{Op: sdk.Write, Recursive: x.line.Traits.Has(program.WritesTrees)}, true
	case program.Read, program.Edit:
		return x.read(recursive), true
	case program.Archive, program.Update, program.Patterns, program.Script, program.Items:
		return report.Use{Op: sdk.Read}, true
	case program.Attrs:
		return report.Use{Op: sdk.Write, Attributes: true, Recursive: recursive}, true
	case program.Mkdir:
		return report.Use{Op: sdk.Write, Dir: true}, true
	case program.Unpack:
		return report.Use{Op: sdk.Write, Dir: true, Recursive: true, Filtered: true}, true
	case program.Prune:
		return report.Use{Op: sdk.Delete, Recursive: true, Filtered: true}, true
	}
	return report.Use{}, false
}

func (x *execution) plain(at report.Place, value program.Value, use report.Use) {
	if value.Text == "-" && x.line.Traits.Has(program.Windows) { // a cmdlet takes its paths from the pipe
		for line := range strings.Lines(x.call.Input.Text) {
			x.use(at, text.Word{Text: strings.TrimSpace(line)}, use)
		}
	}
	if value.Text == "-" && use.Op != sdk.Delete {
		return
	}
	if value.Operand && x.line.Traits.Has(program.Network) && x.remote(at, value.Text) {
		return
	}
	if use.Op == sdk.Read && value.Operand && !use.Recursive && x.line.Traits.Has(program.Shallow) && x.report.Disk.Kind(disk.Join(at.Dir, value.Text)) == disk.Folder {
		use = x.read(true)
		use.Search.Depth = 1
	}
	if use.Dir && use.Op == sdk.Write && x.line.Traits.Has(program.Clears) && !x.line.Traits.Has(program.Keeps) {
		x.clear(at, value.Word)
	}
	if use.Op == sdk.Read && x.report.URL(at, value.Text, sdk.Read) {
		use.Guess = true // it may still be a path: http://../.env
	}
	x.use(at, value.Word, use)
	if x.line.Traits.Has(program.Prunes) && (value.Role == program.Edit || value.Role == program.Unpack) {
		x.use(at, value.Word, report.Use{Op: sdk.Delete, Recursive: true, Filtered: true})
	}
	switch {
	case value.Role == program.Edit, value.Role == program.Update:
		x.use(at, value.Word, report.Use{Op: sdk.Write, Recursive: use.Recursive, Edits: true, Adds: value.Role == program.Update})
	case value.Role == program.Write && !x.line.Traits.Has(program.Dry):
		x.saved(at, value.Text)
	}
	if use.Op == sdk.Read {
		x.noteRead(at, value.Text)
		content, _ := x.report.Content(at, value.Text)
		x.feeds |= x.report.Holes.Feeds(content.Text)
	}
}

// results records the writing of files in a folder. Directly in the home folder, only hidden names matter.
func (x *execution) results(at report.Place, folder text.Word, guess bool) {
	below := disk.Clean(disk.Join(at.Dir, folder.Text)) != x.report.Effects.Home
	x.use(at, folder, report.Use{Op: sdk.Write, Dir: true, Recursive: below, Filtered: below, Guess: guess})
}

// clear records the emptying of a folder. Programs that do so go through a link to it.
func (x *execution) clear(at report.Place, folder text.Word) {
	if _, kind, _ := x.report.Disk.Resolve(disk.Join(at.Dir, folder.Text), false); kind == disk.Link && folder.Text != "" {
		folder.Text += "/"
	}
	x.use(at, folder, report.Use{Op: sdk.Delete, Recursive: true})
}

// saved notes what a command that writes its output to a named file has put there.
func (x *execution) saved(at report.Place, name string) {
	if x.line.Prints == program.PrintsInput || x.line.Traits.Has(program.Downloads|program.Decodes) || x.feeds != 0 {
		content := x.output()
		content.From = text.File
		x.report.Wrote(at, name, content, x.line.Prints == program.PrintsInput) // tee may be appending
	}
}

// use records an access, or only a look if this is a dry run.
func (x *execution) use(at report.Place, word text.Word, use report.Use) {
	if x.line.Traits.Has(program.Dry) && (use.Op == sdk.Write || use.Op == sdk.Delete) {
		use = report.Use{Op: sdk.Stat}
	}
	use.Adds, use.Shreds = use.Adds || x.line.Traits.Has(program.Adds), x.line.Traits.Has(program.Shreds)
	use.Spares = use.Spares || use.Op == sdk.Delete && x.command.Program == "git" // what git loses is worked out with its facts
	x.report.Access(at, word, use)
}

func (x *execution) read(recursive bool) report.Use {
	if !recursive {
		return x.searched(report.Use{Op: sdk.Read})
	}
	return x.searched(report.Use{Op: sdk.Read, Recursive: true, Search: x.filter()})
}

// filter returns the command's own choice of the files below a folder.
func (x *execution) filter() *walk.Filter {
	filter := &walk.Filter{
		SkipHidden: x.line.Traits.Has(program.SkipsHidden) && !x.line.Traits.Has(program.Hidden),
		Ignores:    x.line.Traits.Has(program.Ignores) && !x.line.Traits.Has(program.NoIgnore),
		Follow:     x.line.Traits.Has(program.Follows),
		OmitFile:   x.line.OmitFile, OmitFolder: x.line.OmitFolder,
	}
	if x.command.Program == "git" {
		filter.OmitFile, filter.OmitFolder = "':!*%s'", "':!*%s/*'"
	}
	var kept []walk.Rule
	for _, value := range x.line.Values {
		pattern, folders := strings.CutSuffix(value.Text, "/")
		if !text.Known(pattern) && value.Role == program.Include {
			pattern = "*"
		}
		if excluded, ok := strings.CutPrefix(pattern, ":!"); ok && value.Role == program.Read { // git's pathspec
			value.Role, pattern = program.Exclude, excluded
		}
		if value.Role == program.Filter {
			value.Role, pattern = filterRule(pattern)
		}
		switch value.Role {
		case program.Include:
			filter.Add(walk.Rule{Pattern: pattern, OnlyFiles: true})
		case program.Exclude, program.SkipFile, program.SkipFolder:
			filter.Add(walk.Rule{Pattern: pattern, Exclude: true, OnlyFiles: value.Role == program.SkipFile, OnlyFolders: folders || value.Role == program.SkipFolder})
		case program.Keep:
			kept = append(kept, walk.Rule{Pattern: pattern, OnlyFolders: folders})
		case program.Glob:
			filter.Globs = true
			filter.Add(walk.GlobRule(x.report.Holes.Replace(value.Text, func(text.Hole) string { return "?" })))
		case program.Type:
			filter.AddType(pattern)
		case program.Extension:
			filter.Add(walk.Rule{Pattern: "*." + pattern})
		}
	}
	filter.Rules = append(filter.Rules, kept...)
	return filter
}

// filterRule reads one of rsync's rules. One that is not a plain exclude may let anything in.
func filterRule(rule string) (program.Role, string) {
	switch kind, pattern, _ := strings.Cut(rule, " "); kind {
	case "-", "exclude":
		return program.Exclude, pattern
	case "+", "include":
		return program.Keep, pattern
	}
	return program.Keep, "*"
}

// contents records the reading of a file, where "-" is the input, and returns as much of its text as the call shows.
func (x *execution) contents(at report.Place, file text.Word) text.Stream {
	if file.Text == "-" {
		return x.call.Input
	}
	x.report.Access(at, file, report.Use{Op: sdk.Read})
	content, _ := x.report.Content(at, file.Text)
	return content
}

func (x *execution) changes(at report.Place, changes []patch.Change) {
	for _, change := range changes {
		x.use(at, text.Word{Text: change.Path}, report.Use{Op: change.Op})
	}
}
