package report

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/internal/effects/wildcard"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Place is where a command runs.
type Place struct {
	// Dir is the working folder. It may have holes.
	Dir string
	// Stayed lists the folders that the command would run in if an earlier cd had not happened.
	Stayed []string
	// Windows says that backslashes separate, and that programs expand their own wildcards.
	Windows bool
}

// In returns the place that a program reaches by changing to dir.
func (p Place) In(dir string) Place {
	if p.Windows {
		dir = disk.FromWindows(dir)
	}
	if disk.IsAbs(dir) || dir != "." {
		p.Stayed = nil
	}
	p.Dir = disk.Join(p.Dir, dir)
	return p
}

// Use is what is done with a path. Its fields mean what they do in [sdk.Access].
type Use struct {
	Op                                          sdk.Op
	Dir, Recursive, Filtered, Attributes, Guess bool
	// Search, on a recursive read, has the folder searched for the watched files that it admits.
	Search *walk.Filter
	// Renames says that a final link is itself moved or replaced, and so is not followed.
	Renames bool
	// Credential says that the file is given to a program as its key or its variables.
	Credential bool
	// Prints, on a search, says whether it would print a line of a file with some contents.
	// Quiet says that it prints only names or counts.
	Prints func(content string) bool
	Quiet  bool
	// Adds says that a write only adds to a file, and Edits that it changes the files below a folder in place.
	Adds, Edits bool
	// Spares says that no contents are lost by this use, and Shreds that they are meant to be lost for good.
	Spares, Shreds bool
	// CopyOf is the folder that a write copies over this one.
	CopyOf string

	exclude string
}

// Path records a use of the path name.
func (r *Report) Path(at Place, name string, use Use) { r.Access(at, text.Word{Text: name}, use) }

// Access records a use of the path in word, under each reading that the word has.
func (r *Report) Access(at Place, word text.Word, use Use) {
	name := word.Text
	switch {
	case name == "" || !r.Spend(1, len(name)):
		return
	case len(name) > MaxPath:
		r.Fail(fmt.Errorf("a path is longer than %d bytes", MaxPath))
		return
	case strings.IndexByte(name, 0) >= 0:
		r.Fail(errors.New("a path contains a NUL character"))
		return
	case strings.Contains(name, "\n") && !word.Private:
		// It may be the output of several branches, of which one will run.
		for line := range strings.SplitSeq(name, "\n") {
			r.Path(at, line, use)
		}
	case at.Windows || disk.IsWindows(name):
		r.ifLocal(at, name, use)
		name = disk.FromWindows(name)
	case strings.Contains(name, `\`) && (!use.Guess || name[0] == '.' && strings.HasPrefix(strings.TrimLeft(name, "."), `\`)):
		r.spelled(at, disk.FromWindows(name), use)
	}
	if word.Glob != "" {
		r.glob(at, word.Glob, use)
	} else if strings.ContainsAny(name, "*?") && !use.Guess {
		r.glob(at, name, use)
		r.ownMatches(at, name, use)
	}
	r.spelled(at, name, use)
}

// ifLocal covers a folder that is really called "C:", through which a path could climb unseen.
func (r *Report) ifLocal(at Place, name string, use Use) {
	if disk.HasDrive(name) && !disk.HasDrive(at.Dir) && r.Disk.Kind(disk.Child(at.Dir, name[:2])) == disk.Folder {
		r.absolute(disk.Child(at.Dir, name), use)
	}
}

func (r *Report) ownMatches(at Place, pattern string, use Use) {
	if at.Windows || r.Losses != nil && use.Op == sdk.Delete { // rimraf '*.tmp'
		matches, err := r.Disk.Glob(at.Dir, pattern, disk.GlobOptions{Dots: true, AnyCase: true})
		r.Fail(err)
		for _, match := range matches {
			r.spelled(at, match, use)
		}
	}
}

// glob counts a pattern through its literal folder and name prefix, whatever is on the disk now.
func (r *Report) glob(at Place, pattern string, use Use) {
	first := wildcard.Index(pattern)
	if first < 0 || use.Op == sdk.Stat {
		return
	}
	folder, prefix := path.Split(wildcard.Unquote(pattern[:first]))
	if use.Search = nil; use.Prints != nil && !r.Effects.Remote {
		return // a search prints nothing of a file that is not there
	}
	use.Spares = true // only the matches are lost
	if strings.Trim(prefix, ".") != "" {
		r.spelled(at, folder+prefix, use)
	}
	rest := strings.Trim(pattern[first:], "/")
	everything := (prefix == "" || prefix == ".") && (strings.Trim(rest, "*") == "" || at.Windows && rest == "*.*")
	folder = cmp.Or(folder, "./")
	use.Dir, use.Filtered = true, use.Filtered || !everything || !use.Recursive || r.onlyScratch(disk.Join(at.Dir, folder))
	r.spelled(at, folder, use)
}

// onlyScratch reports whether dir is a temp folder that holds neither the workspace nor the home
// folder. Emptying any other folder counts as deleting it.
func (r *Report) onlyScratch(dir string) bool {
	e, dir := r.Effects, disk.Clean(dir)
	return slices.Contains(e.Temp, dir) && !disk.Within(e.Workspace, dir) && !disk.Within(e.Home, dir)
}

// spelled records name from the working folder, and from those that a failed cd leaves.
// A path that climbs was written for the new folder; judging it from the old one would only nag.
func (r *Report) spelled(at Place, name string, use Use) {
	r.absolute(disk.Join(at.Dir, name), use)
	if len(at.Stayed) > 0 && !disk.IsAbs(name) && !disk.Climbs(name) {
		for _, dir := range at.Stayed {
			r.absolute(disk.Join(dir, name), use)
		}
	}
}

func (r *Report) absolute(name string, use Use) {
	switch {
	case r.remote.where != "":
		r.remote.use(name, use)
	case text.Known(name):
		r.known(name, use)
	default:
		r.partial(name, use)
	}
}

func (r *Report) known(name string, use Use) {
	last := use.Op != sdk.Delete && !use.Renames
	resolved, kind, err := r.Disk.Resolve(name, last)
	if err != nil {
		r.Fail(err)
		return
	}
	access := use.access(disk.Clean(name), resolved, kind)
	switch {
	case use.Credential:
		access.Purpose = sdk.AsCredential
	case use.Quiet && kind != disk.Folder:
		access.Purpose = sdk.ForSearch
	case use.Op == sdk.Read && kind != disk.Folder:
		r.lookInto(&access, kind, use.Prints)
	case access.Changes():
		r.lookBefore(&access, kind, use)
	}
	r.noteLoss(access, use)
	added := r.add(access)
	if r.Disk.Linked() {
		if before, kind, err := r.Disk.ResolveAsFound(name, last); err == nil && before != resolved && before != access.Path {
			r.add(use.access(access.Path, before, kind))
		}
	}
	if use.Dir && use.Op == sdk.Write && added {
		r.Disk.MakeFolder(resolved)
	}
	if use.Search != nil && access.Recursive && use.Op == sdk.Read && (kind == disk.Folder || r.Effects.Remote) {
		r.search(access, use)
	}
}

func (u Use) access(name, resolved string, kind disk.Kind) sdk.Access {
	access := sdk.Access{
		Op: u.Op, Path: name, Resolved: resolved, Dir: u.Dir || u.Op == sdk.List || kind == disk.Folder,
		Recursive: u.Recursive, Filtered: u.Filtered, Attributes: u.Attributes, Guess: u.Guess, Exclude: u.exclude,
	}
	if kind == disk.File || kind == disk.Link {
		access.Dir, access.Recursive, access.Filtered = false, false, false
		if u.Op == sdk.List {
			access.Op = sdk.Stat
		}
	}
	return access
}

func (r *Report) add(access sdk.Access) bool {
	access.From = r.From
	added := r.addOnce(access)
	if added {
		r.otherNames(access)
	}
	return added
}

func (r *Report) addOnce(access sdk.Access) bool {
	added := r.accesses.add(access)
	if added {
		r.Effects.Accesses = append(r.Effects.Accesses, access)
	}
	return added
}

// walk returns the watched files below a resolved folder, and records it as unknown if some may be missing.
func (r *Report) walk(root string, filter *walk.Filter) []walk.Found {
	r.walker.Disk, r.walker.Watch, r.walker.Targets = &r.Disk, r.Watch, nil
	for _, link := range r.Links {
		if disk.Within(link.Target, root) {
			r.walker.Targets = append(r.walker.Targets, link.Target)
		}
	}
	found, complete := r.walker.Search(root, filter)
	if !complete {
		r.Unknown(sdk.Unknown{Kind: sdk.UnknownWalk, Text: root})
	}
	return found
}

// Watched returns the watched files that filter admits below a folder, by their paths from there.
func (r *Report) Watched(dir string, filter *walk.Filter) (names []string) {
	if resolved, kind, _ := r.Disk.Resolve(dir, true); kind == disk.Folder {
		for _, file := range r.walk(resolved, filter) {
			names = append(names, file.Relative)
		}
	}
	return names
}

// Picks returns a [walk.Filter]'s Picks for a search. A file that cannot be read counts as picked.
func (r *Report) Picks(prints func(content string) bool) func(name string) bool {
	if prints == nil {
		return nil
	}
	return func(name string) bool {
		content, err := r.ReadText(name, maxWatchedBytes)
		return err != nil || prints(content)
	}
}

func (r *Report) search(folder sdk.Access, use Use) {
	filter := *use.Search
	if filter.Picks == nil {
		filter.Picks = r.Picks(use.Prints)
	}
	for _, file := range r.walk(folder.Resolved, &filter) {
		base := folder.Path
		if resolved, _, _ := r.Disk.Resolve(base, true); resolved != folder.Resolved {
			base = folder.Resolved // the path climbed out of a link
		}
		r.known(disk.Child(base, file.Relative), Use{Op: sdk.Read, Prints: use.Prints, Quiet: use.Quiet, exclude: file.Omit})
	}
}
