// Package walk looks for watched files below a folder that a call would read recursively.
package walk

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
)

// MaxEntries is how many names all the walks of one call look at.
const MaxEntries = 5_000_000

const (
	// samples is how many files stand for a watched folder such as .ssh.
	samples = 4
	// rulesPerEntry is how many tries of a filter's or ignore file's rule count as one name.
	rulesPerEntry = 20
)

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
	// Targets are real paths that count as watched, since a watched link leads there.
	Targets []string
	spent   int
}

type folder struct {
	real, relative string
	depth          int
	included       bool
	ignores        *ignores
	watched        *watchedFolder
	// untested lists the folders on the way here on which the ignore files have not been tried.
	untested *untestedFolder
}

type watchedFolder struct {
	name             string
	reported, picked int
}

// untestedFolder puts off asking costly ignore files about a folder until something is found in it.
type untestedFolder struct {
	real            string
	ignores         *ignores
	parent          *untestedFolder
	tested, ignored bool
}

type entry struct {
	name    string
	kind    disk.Kind
	watched bool
}

type search struct {
	walker     *Walker
	filter     *Filter
	queue      []folder
	followed   map[string]bool
	found      []Found
	incomplete bool
}

// Search walks the resolved folder root breadth first, and reports whether it saw everything.
func (w *Walker) Search(root string, filter *Filter) (found []Found, complete bool) {
	s := search{walker: w, filter: filter, queue: []folder{{real: root}}}
	if filter.Ignores {
		s.queue[0].ignores = ignoresAbove(w.Disk, root)
	}
	for len(s.queue) > 0 && w.spent <= MaxEntries {
		next := s.queue[0]
		s.queue = s.queue[1:]
		s.read(next)
	}
	return s.found, w.spent <= MaxEntries && !s.incomplete
}

func (s *search) read(dir folder) {
	var entries []entry
	dotted, prefix := false, disk.Child(dir.real, "")
	err := s.walker.Disk.List(dir.real, func(name string, kind disk.Kind) bool {
		dotted = dotted || name[0] == '.'
		watched := s.walker.Watch.Matches(dir.real, name) || slices.ContainsFunc(s.walker.Targets, func(target string) bool {
			return len(target) == len(prefix)+len(name) && strings.HasSuffix(target, name) && strings.HasPrefix(target, prefix)
		})
		if kind == disk.Folder || kind == disk.Link && s.filter.Follow || kind == disk.File && (watched || dir.watched != nil) {
			entries = append(entries, entry{name, kind, watched})
		}
		s.walker.spent++
		return s.walker.spent <= MaxEntries
	})
	s.incomplete = s.incomplete || err != nil
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	if dir.ignores != nil && dotted {
		dir.ignores = dir.ignores.enter(s.walker.Disk, dir.real)
	}
	for i := 0; i < len(entries) && s.walker.spent <= MaxEntries; i++ {
		s.visit(dir, entries[i])
	}
}

func (s *search) visit(dir folder, e entry) {
	child := dir
	child.real, child.relative, child.depth = disk.Child(dir.real, e.name), path.Join(dir.relative, e.name), dir.depth+1
	if e.kind == disk.Link {
		if e.kind = s.follow(&child); e.kind == disk.Missing {
			return
		}
		e.watched = e.watched || s.walker.Watch.Covers(child.real) || slices.ContainsFunc(s.walker.Targets, func(target string) bool { return disk.Within(child.real, target) })
	}
	wanted := e.kind == disk.Folder || e.watched || dir.watched != nil && dir.watched.picked < samples
	if !wanted || !s.admits(dir, &child, e) {
		return
	}
	picked := e.kind == disk.Folder || s.filter.Picks == nil || e.watched && !s.filter.OnlyPicked || s.filter.Picks(child.real)
	if !picked && (s.filter.OnlyPicked || dir.watched == nil || dir.watched.reported > 0) {
		return
	}
	switch {
	case e.kind == disk.Folder:
		if e.watched {
			child.watched = &watchedFolder{name: e.name}
		}
		if child.depth != s.filter.Depth {
			s.queue = append(s.queue, child)
		}
	case s.inIgnored(dir.untested):
	case dir.watched != nil:
		if dir.watched.reported++; picked {
			dir.watched.picked++
		}
		s.found = append(s.found, Found{child.relative, omit(s.filter.OmitFolder, dir.watched.name)})
	default:
		s.found = append(s.found, Found{child.relative, omit(s.filter.OmitFile, e.name)})
	}
}

// follow moves child to its link's target. A folder is entered through a link only once.
func (s *search) follow(child *folder) disk.Kind {
	target, kind, err := s.walker.Disk.Resolve(child.real, true)
	if err != nil || s.followed[target] {
		return disk.Missing
	}
	if s.followed == nil {
		s.followed = map[string]bool{}
	}
	child.real, s.followed[target] = target, kind == disk.Folder
	return kind
}

// admits reports whether the program would read child. As in ripgrep, an include outweighs hiding and ignore files.
func (s *search) admits(dir folder, child *folder, e entry) bool {
	isFolder, name := e.kind == disk.Folder, disk.Child(dir.real, e.name)
	s.walker.spent += len(s.filter.Rules) / rulesPerEntry
	switch decide(s.filter.Rules, s.filter.Globs, child.relative, isFolder) {
	case excluded:
		return false
	case included:
		child.included = s.filter.Folders
		return true
	}
	switch {
	case s.filter.SkipHidden && e.name[0] == '.', !isFolder && s.filter.Only && !dir.included:
		return false
	case isFolder && dir.ignores != nil && dir.ignores.cost > fewWildcards && dir.ignores.byName[e.name] == nil:
		child.untested = &untestedFolder{real: name, ignores: dir.ignores, parent: dir.untested}
		return true
	}
	return !s.ignored(dir.ignores, name, isFolder)
}

func (s *search) ignored(rules *ignores, name string, isFolder bool) bool {
	ignored, tried := rules.ignored(name, isFolder)
	s.walker.spent += tried / rulesPerEntry
	return ignored
}

func (s *search) inIgnored(dir *untestedFolder) bool {
	if dir != nil && !dir.tested {
		dir.tested, dir.ignored = true, s.inIgnored(dir.parent) || s.ignored(dir.ignores, dir.real, true)
	}
	return dir != nil && dir.ignored
}

func omit(format, name string) string {
	if format == "" {
		return ""
	}
	return fmt.Sprintf(format, strings.ReplaceAll(name, "'", "?"))
}
