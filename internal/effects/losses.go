package effects

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Lost is what a call would destroy on this machine, and git could not restore.
type Lost struct {
	// Paths are files, links and empty folders, sorted, with no link on the way to them.
	Paths []string
	// Overwrites says that the call only gives these files other contents.
	Overwrites bool
}

// MayLose is a quick test of whether [Analyser.Lost] could find anything.
func MayLose(e *sdk.Effects) bool {
	return !e.Remote && (slices.ContainsFunc(e.Accesses, func(a sdk.Access) bool {
		return a.Changes() && !a.New && !a.Guess && !a.Attributes && !strings.HasPrefix(a.Resolved, "/dev/") || a.Op == sdk.Delete
	}) || slices.ContainsFunc(e.Commands, func(c sdk.Command) bool { return len(c.Facts[sdk.FactGitLoses]) > 0 }))
}

// Lost looks at the disk as it is now. It leaves out dependencies, build output, caches, temp
// folders outside the workspace, and what the call shreds.
func (a *Analyser) Lost(call sdk.Call) (Lost, error) {
	var losses report.Losses
	effects, err := a.analyse(call, disk.View{}, &losses)
	if err != nil {
		return Lost{}, err
	}
	finder := unsavedFinder{effects: effects, git: &git.Session{Home: effects.Home}, found: map[string][]string{}}
	lost, paths := Lost{Overwrites: true}, map[string]bool{}
	for _, loss := range losses.List {
		if loss.Shreds || loss.MovedTo != "" && !displaces(&loss, paths) {
			continue
		}
		names, err := finder.find(loss)
		if err != nil {
			return Lost{}, err
		}
		for _, name := range names {
			paths[name], lost.Overwrites = true, lost.Overwrites && loss.Overwrites
		}
	}
	lost.Paths = slices.Sorted(maps.Keys(paths))
	for _, loss := range losses.List {
		if loss.Shreds {
			lost.Paths = slices.DeleteFunc(lost.Paths, loss.Covers)
		}
	}
	return lost, nil
}

// displaces reports whether a move ends where something is lost, and narrows it to the files that do.
func displaces(move *report.Loss, lost map[string]bool) bool {
	move.Only = func(relative string) bool { return lost[disk.Child(move.MovedTo, relative)] }
	for name := range lost {
		if disk.Within(name, move.MovedTo) {
			return true
		}
	}
	return false
}

// unsavedFinder turns losses into the files that have no other copy.
type unsavedFinder struct {
	effects *sdk.Effects
	git     *git.Session
	found   map[string][]string // by folder
}

func (f *unsavedFinder) find(loss report.Loss) ([]string, error) {
	info, err := os.Lstat(loss.Path)
	if errors.Is(err, fs.ErrPermission) { // the call may have more rights, as with sudo
		return nil, err
	} else if err != nil || info.IsDir() && !loss.Recursive {
		return nil, nil
	}
	top := f.rebuildableAbove(loss.Path)
	if loss.Unsaved && top == loss.Path {
		return []string{top}, nil
	}
	if _, known := f.found[top]; !known {
		if f.found[top], err = f.git.Unsaved(top, true); err != nil {
			// A repository that cannot be read vouches for nothing.
			if f.found[top], err = (&git.Session{Disk: noRepository{}}).Unsaved(top, true); err != nil {
				return nil, err
			}
		}
	}
	names := slices.DeleteFunc(slices.Clone(f.found[top]), func(name string) bool { return !loss.Covers(name) })
	if len(names) > 0 && info.IsDir() && loss.Only == nil {
		names = append(names, emptyFolders(loss.Path, names)...)
	}
	return names, nil
}

// rebuildableAbove returns the highest folder around name that is named like build output, or else
// name. The workspace and the home folder are never such a folder, nor those around them.
func (f *unsavedFinder) rebuildableAbove(name string) string {
	holds := func(dir string) bool {
		within := func(root string) bool { return disk.Within(root, dir) }
		return within(f.effects.Workspace) || within(f.effects.Home) || slices.ContainsFunc(f.effects.Roots, within)
	}
	for dir := path.Dir(name); dir != path.Dir(dir) && !holds(dir); dir = path.Dir(dir) {
		if slices.Contains(git.Rebuildable, path.Base(dir)) {
			name = dir
		}
	}
	return name
}

// emptyFolders lists those below top, which git never holds. It enters build output and
// repositories' own folders only where some of the sorted files lie.
func emptyFolders(top string, files []string) (empty []string) {
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		name = filepath.ToSlash(name)
		if last := len(empty) - 1; last >= 0 && disk.Within(name, empty[last]) {
			empty = empty[:last]
		}
		if err != nil || !entry.IsDir() {
			return nil
		}
		at, _ := slices.BinarySearch(files, name+"/")
		if (entry.Name() == ".git" || slices.Contains(git.Rebuildable, entry.Name())) && (at == len(files) || !disk.Within(files[at], name)) {
			return fs.SkipDir
		}
		empty = append(empty, name)
		return nil
	})
	return empty
}

// noRepository is this machine's disk, on which no folder is taken for a repository.
type noRepository struct{ git.Local }

func (d noRepository) Stat(name string) (fs.FileInfo, error) { return hideGit(name, d.Local.Stat) }

func (d noRepository) Lstat(name string) (fs.FileInfo, error) { return hideGit(name, d.Local.Lstat) }

func hideGit(name string, stat func(string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	if path.Base(name) == ".git" {
		return nil, fs.ErrNotExist
	}
	return stat(name)
}
