package command

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// transfer records the copying, moving or linking of each source to the target.
func (x *execution) transfer() {
	sources := x.all(program.Source)
	target, into := x.first(program.Into)
	if !into {
		target, _ = x.first(program.Target)
	}
	if target == "" && x.line.Traits.Has(program.Links) {
		target = "."
	}
	target = x.report.Tilde(target)
	uploads := x.line.Traits.Has(program.Network) && x.remote(x.base, target)
	if uploads {
		target = ""
	}
	if target != "" && !into && !x.line.Traits.Has(program.Merges|program.Fills) {
		into = len(sources) > 1 || strings.HasSuffix(target, "/") || x.report.Disk.Kind(disk.Join(x.base.Dir, target)) == disk.Folder
	}
	for _, source := range sources {
		if source.Text == "" {
			continue
		}
		source.Text = x.report.Tilde(source.Text)
		local := !x.line.Traits.Has(program.Network) || !x.remote(x.base, source.Text)
		if local {
			if x.take(source, target); uploads && !x.line.Traits.Has(program.Container) {
				x.noteSent(x.base, source.Text)
			}
		} else if _, rest, ok := strings.Cut(source.Text, ":"); ok {
			source.Text = "./" + rest
		}
		if target != "" {
			x.put(source.Text, x.destination(source.Text, target, into), local)
		} else if x.line.Has(program.Pattern) { // rename works the new name out
			x.use(x.base, text.Word{Text: path.Dir(source.Text)}, report.Use{Op: sdk.Write, Recursive: true, Filtered: true})
		}
	}
}

// take records what happens to a source.
func (x *execution) take(source text.Word, target string) {
	if x.line.Traits.Has(program.Symlinks) {
		x.report.Access(x.base, source, report.Use{Op: sdk.Stat})
		return
	}
	recursive := x.line.Traits.Has(program.Recursive)
	read := x.read(recursive)
	read.Renames = x.line.Traits.Has(program.Moves) && !x.line.Traits.Has(program.Follows|program.Network)
	if read.Renames && x.staysInWorkspace(source.Text, target) {
		read.Search = nil
	}
	x.report.Access(x.base, source, read)
	if x.line.Traits.Has(program.Moves) {
		x.use(x.base, source, report.Use{Op: sdk.Delete, Recursive: recursive, Spares: true})
	} else if x.line.Traits.Has(program.Links) { // a hard link is a way to write to it
		x.use(x.base, source, report.Use{Op: sdk.Write, Attributes: true})
	}
}

// recode records what gzip and its like do: the file is replaced by one whose name gains or loses a suffix.
func (x *execution) recode(at report.Place, file text.Word) {
	if file.Text == "-" {
		return
	}
	x.plain(at, program.Value{Role: program.Read, Word: file}, x.read(x.line.Traits.Has(program.Recursive)))
	below := x.line.Traits.Has(program.Recursive) && x.report.Disk.Kind(disk.Join(at.Dir, file.Text)) == disk.Folder
	if !x.line.Traits.Has(program.Keeps) || x.line.Traits.Has(program.Moves) {
		x.use(at, file, report.Use{Op: sdk.Delete, Recursive: below, Filtered: below, Spares: true})
	}
	suffix, _ := x.first(program.Suffix)
	switch {
	case x.line.Has(program.Write):
	case below:
		x.use(at, file, report.Use{Op: sdk.Write, Recursive: true, Filtered: true})
	case !x.line.Traits.Has(program.Decodes):
		x.use(at, text.Word{Text: file.Text + suffix}, report.Use{Op: sdk.Write})
	case strings.HasSuffix(file.Text, suffix):
		x.use(at, text.Word{Text: strings.TrimSuffix(file.Text, suffix)}, report.Use{Op: sdk.Write})
	default: // it tries the name with the suffix too, and knows other suffixes
		x.use(at, text.Word{Text: strings.TrimSuffix(file.Text, path.Ext(file.Text))}, report.Use{Op: sdk.Write})
		x.use(at, file, report.Use{Op: sdk.Write})
	}
}

// bind notes that a sandbox shows a path under another name, which then works as a link to it.
func (x *execution) bind(value program.Value, later []program.Value) {
	source, name, _ := strings.Cut(value.Text, ":")
	if len(later) > 0 && later[0].Role == program.Text && later[0].Flag == value.Flag {
		source, name = value.Text, later[0].Text
	}
	source = disk.Clean(disk.Join(x.call.Place.Dir, source))
	link, _, err := x.report.Disk.Resolve(disk.Join(x.call.Place.Dir, x.report.Tilde(name)), false)
	resolved, _, _ := x.report.Disk.Resolve(source, true)
	if err == nil && name != "" && text.Known(source+link) && link != "/" && !disk.Within(resolved, link) && !disk.Within(source, link) {
		x.report.Disk.MakeLink(link, resolved)
		x.line.Rest = slices.Clone(x.line.Rest)
		for i := range x.line.Rest {
			if x.line.Rest[i].Text == name {
				x.line.Rest[i].Text += "/" // unlike a link, it is not what a delete removes
			}
		}
	}
}

// staysInWorkspace reports whether a move keeps all below a folder as protected as it was. Rules name hidden folders.
func (x *execution) staysInWorkspace(source, target string) bool {
	from, kind, _ := x.report.Disk.Resolve(disk.Join(x.base.Dir, source), false)
	to, _, _ := x.report.Disk.Resolve(disk.Join(x.base.Dir, target), true)
	return kind == disk.Folder && target != "" && path.Base(from)[0] != '.' && x.report.Effects.InWorkspace(from) && x.report.Effects.InWorkspace(to) &&
		!slices.ContainsFunc(x.report.Links, func(link disk.Alias) bool { return disk.Within(link.Target, from) })
}

// destination returns the path that source gets. To rsync, a final slash means a folder's contents.
func (x *execution) destination(source, target string, into bool) string {
	if x.base.Windows || disk.IsWindows(source) {
		source = disk.FromWindows(source)
	}
	if x.line.Traits.Has(program.Parents) {
		if _, kept, marked := strings.Cut(source, "/./"); marked && x.line.Traits.Has(program.Network) { // rsync -R a/./b
			source = kept
		}
		return disk.Child(target, strings.TrimLeft(source, "/"))
	}
	name := path.Base(source)
	into = into || x.line.Traits.Has(program.Fills) && x.report.Disk.Kind(disk.Join(x.base.Dir, source)) == disk.File
	if !into || name == ".." || name == "/" || x.line.Traits.Has(program.Network) && strings.HasSuffix(source, "/") {
		return target
	}
	return disk.Child(target, name)
}

// put records what happens at a destination, and what later commands will find there.
func (x *execution) put(source, destination string, local bool) {
	from := disk.Join(x.base.Dir, source)
	_, kind, _ := x.report.Disk.Resolve(from, false)
	recursive := x.line.Traits.Has(program.Recursive) && (!local || kind == disk.Folder || kind == disk.Missing)
	word := text.Word{Text: destination}
	renames := x.line.Traits.Has(program.Moves | program.Links | program.Symlinks)
	_, there, _ := x.report.Disk.Resolve(disk.Join(x.base.Dir, destination), false)
	if x.line.Traits.Has(program.NoClobber) && there == disk.File {
		x.use(x.base, word, report.Use{Op: sdk.Stat})
		return
	}
	overlaps := kind == disk.Folder && there == disk.Folder && x.overlap(from, disk.Join(x.base.Dir, destination))
	x.use(x.base, word, report.Use{Op: sdk.Write, Recursive: recursive, Dir: recursive && kind == disk.Folder, Renames: renames, Edits: overlaps, CopyOf: from})
	if kind == disk.Folder && there == disk.Folder {
		x.putProjectFile(from, destination)
	}
	if local && x.line.Traits.Has(program.Moves) && !x.line.Traits.Has(program.Dry) {
		x.report.Moved(from, disk.Join(x.base.Dir, destination))
	}
	if local && !x.line.Traits.Has(program.Symlinks|program.Dry) {
		x.report.Transfers(from, disk.Join(x.base.Dir, destination))
	}
	if x.line.Traits.Has(program.Mirrors) {
		x.use(x.base, text.Word{Text: destination + "/"}, report.Use{Op: sdk.Delete, Recursive: true}) // through a link too
	}
	if content, written := x.report.Content(x.base, source); !local {
		x.report.Wrote(x.base, destination, text.Stream{Text: text.Output(text.Download), From: text.File}, false)
	} else if written {
		x.report.Wrote(x.base, destination, content, false)
	} else if kind == disk.File {
		x.report.Copies(from, disk.Join(x.base.Dir, destination))
	}
	link, _, err := x.report.Disk.Resolve(disk.Join(x.base.Dir, destination), false)
	switch {
	case err != nil || !local || x.line.Traits.Has(program.Dry) || !text.Known(source+link):
	case x.line.Traits.Has(program.Symlinks):
		x.report.Disk.MakeLink(link, source)
	case x.line.Traits.Has(program.Links), kind == disk.Link && x.line.Traits.Has(program.Recursive):
		if resolved, _, err := x.report.Disk.Resolve(from, true); err == nil && resolved != link {
			x.report.Disk.MakeLink(link, resolved)
		}
	}
}

// overlap reports whether copying one folder into another meets a name that is already there.
func (x *execution) overlap(from, to string) (met bool) {
	from, _, _ = x.report.Disk.Resolve(from, true)
	err := x.report.Disk.List(from, func(name string, _ disk.Kind) bool {
		met = x.report.Disk.Kind(disk.Child(to, name)) != disk.Missing
		return !met && x.report.Spend(0, len(name))
	})
	return met || err != nil
}
