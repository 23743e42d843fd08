package disk

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Fixture is an imaginary [Disk], for a plugin's cases.
type Fixture struct {
	entries  map[string]Entry
	children map[string][]string
	contents map[string]string
}

// NewFixture lays out absolute paths and their parents. A final slash makes a file a folder.
// What the files hold is not known, unless they are written.
func NewFixture(files []string, links map[string]string) *Fixture {
	f := &Fixture{entries: map[string]Entry{}, children: map[string][]string{}, contents: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		f.add(Clean(name), Entry{Kind: Link, Target: links[name]})
	}
	for _, name := range files {
		kind := File
		if strings.HasSuffix(name, "/") {
			kind = Folder
		}
		f.add(Clean(name), Entry{Kind: kind})
	}
	return f
}

// Write puts a file with the given contents at an absolute path.
func (f *Fixture) Write(name, content string) {
	f.add(Clean(name), Entry{Kind: File})
	f.contents[Clean(name)] = content
}

// add leaves alone what is already there.
func (f *Fixture) add(name string, made Entry) {
	for parent := Parent(name); name != parent && f.entries[name].Kind == Missing; name, parent = parent, Parent(parent) {
		f.entries[name] = made
		f.children[parent] = append(f.children[parent], name)
		made = Entry{Kind: Folder}
	}
}

// Lstat implements [Disk].
func (f *Fixture) Lstat(name string) Entry { return f.entries[name] }

// List implements [Disk].
func (f *Fixture) List(dir string, visit func(string, Kind) bool) error {
	for _, name := range f.children[dir] {
		if !visit(path.Base(name), f.entries[name].Kind) {
			break
		}
	}
	return nil
}

// ReadFile implements [Disk].
func (f *Fixture) ReadFile(name string, limit int) (string, error) {
	content, known := f.contents[name]
	switch kind := f.entries[name].Kind; {
	case kind == Missing:
		return "", fs.ErrNotExist
	case kind != File:
		return "", ErrNotRegular
	case !known:
		return "", ErrHidden
	case len(content) > limit:
		return content[:limit], ErrTooLarge
	default:
		return content, nil
	}
}
