// Package walk looks for watched files below a folder that a call would read recursively.
package walk

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
)

// MaxEntries is how many names all the walks of one call look at.
const MaxEntries = 20_000

// samples is how many files stand for a watched folder such as .ssh.
const samples = 4

// Found is a watched file.
type Found struct {
	// Relative is its path below the folder searched.
	Relative string
	// Omit is what to add to the call to leave it out, if the program has a way.
	Omit string
}

// Walker makes the walks of one call.
type Walker struct {
	Disk  *disk.View
	Watch *Watch
	spent int
}

type folder struct {
	real, relative string
	depth          int
	included       bool
	ignores        *ignores
	watched        *watchedFolder
}

type watchedFolder struct {
	name     string
	reported int
}

type search struct {
	*Walker
	filter *Filter
	// Bulky folders wait until the others are done, so that they do not use up the budget.
	queue, bulky []folder
	followed     map[string]bool
	found        []Found
}

// Search walks the resolved folder root breadth first, and reports whether it saw everything.
func (w *Walker) Search(root string, filter *Filter) (found []Found, complete bool) {
	if !w.Disk.Visible(disk.Child(root, "")) {
		return nil, false
	}
	s := search{Walker: w, filter: filter, queue: []folder{{real: root}}}
	if filter.Ignores && w.Disk.Fixture == nil { // a fixture's ignore files are empty
		s.queue[0].ignores = ignoresAbove(root)
	}
	for len(s.queue)+len(s.bulky) > 0 && w.spent <= MaxEntries {
		if len(s.queue) == 0 {
			s.queue, s.bulky = s.bulky, nil
		}
		next := s.queue[0]
		s.queue = s.queue[1:]
		s.read(next)
	}
	return s.found, w.spent <= MaxEntries
}

func (s *search) read(dir folder) {
	entries := s.Disk.Entries(dir.real, MaxEntries+1-s.spent)
	s.spent += len(entries)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	if dir.ignores != nil && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] == '.' }) {
		dir.ignores = dir.ignores.enter(dir.real)
	}
	for _, entry := range entries {
		s.visit(dir, entry.Name(), disk.KindOf(entry))
	}
}

func (s *search) visit(dir folder, name string, kind disk.Kind) {
	watched := s.Watch.Matches(dir.real, name)
	if kind == disk.File && !watched && dir.watched == nil || kind == disk.Link && !s.filter.Follow {
		return
	}
	child := dir
	child.real, child.relative, child.depth = disk.Child(dir.real, name), path.Join(dir.relative, name), dir.depth+1
	if kind == disk.Link {
		if kind = s.follow(&child); kind == disk.Missing {
			return
		}
		watched = watched || s.belowWatched(child.real)
	}
	if !s.admits(dir, &child, name, kind == disk.Folder) {
		return
	}
	switch {
	case kind == disk.Folder:
		if watched {
			child.watched = &watchedFolder{name: name}
		}
		s.enqueue(child, name)
	case dir.watched != nil && (watched || dir.watched.reported < samples):
		dir.watched.reported++
		s.found = append(s.found, Found{child.relative, omit(s.filter.OmitFolder, dir.watched.name)})
	case watched:
		s.found = append(s.found, Found{child.relative, omit(s.filter.OmitFile, name)})
	}
}

// follow moves child to its link's target. A folder is entered through a link only once.
func (s *search) follow(child *folder) disk.Kind {
	target, kind, err := s.Disk.Resolve(child.real, true)
	if err != nil || s.followed[target] {
		return disk.Missing
	}
	if s.followed == nil {
		s.followed = map[string]bool{}
	}
	child.real, s.followed[target] = target, kind == disk.Folder
	return kind
}

func (s *search) belowWatched(name string) bool {
	for ; name != disk.Parent(name); name = disk.Parent(name) {
		if s.Watch.Matches(path.Split(name)) {
			return true
		}
	}
	return false
}

// admits reports whether the program would read child. As in ripgrep, an include outweighs hiding and ignore files.
func (s *search) admits(dir folder, child *folder, name string, isFolder bool) bool {
	switch decide(s.filter.Rules, s.filter.Globs, child.relative, isFolder) {
	case excluded:
		return false
	case included:
		child.included = s.filter.Folders
		return true
	}
	if s.filter.SkipHidden && name[0] == '.' || dir.ignores.ignored(disk.Child(dir.real, name), isFolder) {
		return false
	}
	return isFolder || !s.filter.Only || dir.included
}

func (s *search) enqueue(child folder, name string) {
	switch {
	case child.depth == s.filter.Depth:
	case name == ".git" || name == "node_modules" || name == ".venv" || name == ".cache":
		s.bulky = append(s.bulky, child)
	default:
		s.queue = append(s.queue, child)
	}
}

func omit(format, name string) string {
	if format == "" {
		return ""
	}
	return fmt.Sprintf(format, strings.ReplaceAll(name, "'", "?"))
}
