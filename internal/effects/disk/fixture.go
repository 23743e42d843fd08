package disk

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Fixture is an imaginary disk of empty files, folders and links, for a plugin's cases.
type Fixture struct {
	entries  map[string]entry
	children map[string][]fs.DirEntry
}

// NewFixture lays out absolute paths and their parents. A final slash makes a file a folder.
func NewFixture(files []string, links map[string]string) *Fixture {
	f := &Fixture{entries: map[string]entry{}, children: map[string][]fs.DirEntry{}}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		f.add(Clean(name), entry{Link, links[name]})
	}
	for _, name := range files {
		kind := File
		if strings.HasSuffix(name, "/") {
			kind = Folder
		}
		f.add(Clean(name), entry{kind: kind})
	}
	return f
}

// add leaves alone what is already there.
func (f *Fixture) add(name string, made entry) {
	for parent := Parent(name); name != parent && f.entries[name].kind == Missing; name, parent = parent, Parent(parent) {
		f.entries[name] = made
		f.children[parent] = append(f.children[parent], fixtureEntry{path.Base(name), made.kind})
		made = entry{kind: Folder}
	}
}

func (f *Fixture) list(dir string, limit int) []fs.DirEntry {
	children := f.children[dir]
	return slices.Clone(children[:max(0, min(len(children), limit))])
}

type fixtureEntry struct {
	name string
	kind Kind
}

func (e fixtureEntry) Name() string               { return e.name }
func (e fixtureEntry) IsDir() bool                { return e.kind == Folder }
func (e fixtureEntry) Info() (fs.FileInfo, error) { return nil, fs.ErrInvalid }

func (e fixtureEntry) Type() fs.FileMode {
	return [...]fs.FileMode{Folder: fs.ModeDir, Link: fs.ModeSymlink}[e.kind]
}
