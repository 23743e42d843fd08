// Package project finds and reads the files in which projects state their own rules.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/ruleset"
	"github.com/elfhost/elfhost/internal/policy/wholefile"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

const (
	// maxRecent bounds the files that stay compiled. Any other is read again when it is needed.
	maxRecent = 32
	// clockStep is the coarsest step of a file's time of change. Two changes within one look alike.
	clockStep = 2 * time.Second
	// maxCause bounds an error, which quotes the file.
	maxCause = 1000
)

// File is one version of a project's file.
type File struct {
	Path string
	// Rules is what is in force: the file, or else its last good version. With neither it is nil.
	Rules *config.Config
	// Err says why the file is not in force as it stands.
	Err error
}

// Top is the project's folder.
func (f *File) Top() string { return filepath.Dir(f.Path) }

// Sets returns the path and command rules in force.
func (f *File) Sets() []*ruleset.Set {
	if f.Rules == nil {
		return nil
	}
	return f.Rules.RuleSets
}

// Finder finds the files that apply to a workspace. It is safe for concurrent use.
type Finder struct {
	dir state.Dir
	// ends are the folders that many projects share, at which the search ends.
	ends    []string
	vet     func(*config.Config) error
	changed func(*File)
	recent  *lru.Cache[string, *entry]
}

// entry is a file as it was last read. It has its own lock, so that a slow file holds up no other project.
type entry struct {
	sync.Mutex
	file *File
	// text is nil if the file could not be read, and settled unless it had stood still for a while.
	text    []byte
	settled os.FileInfo
}

// NewFinder returns a Finder that refuses what vet does, and tells changed, unless that is nil, of each new version.
func NewFinder(place state.Place, vet func(*config.Config) error, changed func(*File)) *Finder {
	f := &Finder{dir: place.Dir, vet: vet, changed: changed}
	for _, dir := range append([]string{place.Home}, place.Temp...) {
		f.ends = append(f.ends, realPath(dir))
	}
	f.recent, _ = lru.New[string, *entry](maxRecent) // Only a size below one is an error.
	return f
}

func realPath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return filepath.Clean(dir)
}

// Find returns the workspace's own file, and those of the folders above it that lie in a repository.
// It goes on past a nested repository, or `git init` would shed the rules. The workspace must be a real path.
func (f *Finder) Find(workspace string) (files []*File) {
	if !filepath.IsAbs(workspace) {
		return nil
	}
	for dir := workspace; f.mayBeProject(dir); dir = filepath.Dir(dir) {
		name := filepath.Join(dir, config.ProjectFile)
		if info, err := os.Lstat(name); err == nil && (dir == workspace || f.inRepository(dir)) {
			files = append(files, f.read(name, info))
		}
	}
	return files
}

func (f *Finder) mayBeProject(dir string) bool {
	return dir != filepath.Dir(dir) && !slices.Contains(f.ends, dir)
}

func (f *Finder) inRepository(dir string) bool {
	for ; f.mayBeProject(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
	}
	return false
}

func (f *Finder) read(name string, info os.FileInfo) *File {
	e, known := f.recent.Get(name)
	if !known {
		e = &entry{file: &File{}}
		if other, raced, _ := f.recent.PeekOrAdd(name, e); raced {
			e = other
		}
	}
	e.Lock()
	defer e.Unlock()
	if old := e.settled; old != nil && os.SameFile(old, info) && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) {
		return e.file
	}
	e.settled = nil
	still := time.Since(info.ModTime()) > clockStep
	text, err := readText(name, info)
	if err == nil && still {
		e.settled = info
	}
	if err == nil && e.text != nil && bytes.Equal(text, e.text) || errors.Is(err, wholefile.ErrBeingWritten) && e.file.Rules != nil ||
		err != nil && e.file.Err != nil && err.Error() == e.file.Err.Error() {
		return e.file
	}
	if e.text, e.file = text, f.load(name, text, err, e.file.Rules); f.changed != nil {
		f.changed(e.file)
	}
	return e.file
}

func readText(name string, info os.FileInfo) ([]byte, error) {
	if !info.Mode().IsRegular() { // What a link leads to could be changed under another name.
		return nil, errors.New("it must be a regular file, and not a link")
	}
	return wholefile.Read(name, config.MaxProjectBytes, textfile.NewReader)
}

// Imagine returns the file of a case: one with this text, or that could not be read, and with no earlier version.
func (f *Finder) Imagine(name, text string, err error) *File {
	file := f.load(name, []byte(strings.TrimPrefix(text, "\uFEFF")), err, &config.Config{})
	if file.Err != nil {
		file.Rules = nil
	}
	return file
}

// load falls back on the rules that were in force before, and then on those that a daemon has kept.
func (f *Finder) load(name string, text []byte, err error, before *config.Config) *File {
	var rules *config.Config
	if err == nil {
		rules, err = config.ParseProject(text)
	}
	if err == nil {
		err = f.vet(rules)
	}
	if err == nil {
		return &File{Path: name, Rules: rules}
	}
	if before == nil {
		before = lastGood(f.dir, name)
	}
	return &File{name, before, errors.New(plain.Shorten(plain.Line(strings.ReplaceAll(err.Error(), "\n", "; ")), maxCause))}
}

// Errors reports the files that are not in force as they stand.
func Errors(files []*File) (err error) {
	for _, file := range files {
		if file.Err != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", file.Path, file.Err))
		}
	}
	return err
}
