// Package undo keeps copies of the files that calls destroy, and puts them back.
//
// Each call's copies are one file in a private folder, which only one process may use. Paths are
// absolute, with forward slashes and no link on the way.
package undo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/elfhost/elfhost/audit"
)

// ErrGone is the error for copies that the store does not hold.
var ErrGone = errors.New("the copies are gone: they were forgotten, or made way for newer ones")

// Kind says what became of the files.
type Kind string

// The kinds.
const (
	// Deleted also stands for changes that git discards.
	Deleted     Kind = "delete"
	Overwritten Kind = "overwrite"
	// Edited is a change of part of a file, by an agent's tool for that.
	Edited Kind = "edit"
	// Restored is for the files that a restore replaced.
	Restored Kind = "restore"
)

// Entry describes one call's copies.
type Entry struct {
	audit.Undo
	Kind Kind `json:"kind"`
	// Where is the one file, or the folder that holds them all.
	Where string `json:"where"`
	// Key is a hash of the paths.
	Key string `json:"key"`
	// Time is when a call last needed these copies.
	Time time.Time `json:"time"`

	stored int64 // bytes on the disk
}

// Store is safe for concurrent use.
type Store struct {
	dir string

	mu      sync.Mutex
	loaded  bool
	entries []Entry // oldest first
	lastID  int64

	restoring sync.Mutex
}

// NewStore returns the store in dir, which it makes when it first has something to keep.
func NewStore(dir string) *Store { return &Store{dir: dir} }

func (s *Store) path(id int64) string { return filepath.Join(s.dir, strconv.FormatInt(id, 10)) }

// lock also reads the folder, the first time, and removes what a killed process left half written.
func (s *Store) lock() (unlock func()) {
	if s.mu.Lock(); s.loaded {
		return s.mu.Unlock
	}
	s.loaded = true
	names, _ := os.ReadDir(s.dir) // A folder that is not usable fails the next copy.
	for _, name := range names {
		if strings.HasSuffix(name.Name(), unfinished) {
			_ = os.Remove(filepath.Join(s.dir, name.Name()))
		} else if id, err := strconv.ParseInt(name.Name(), 10, 64); err == nil {
			entry := readEntry(s.path(id))
			entry.ID, s.lastID = id, max(s.lastID, id)
			s.entries = append(s.entries, entry)
		}
	}
	slices.SortStableFunc(s.entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return s.mu.Unlock
}

// Fits returns an error that says so if the files are too large to keep.
func Fits(paths []string, limits Limits) error {
	var size int64
	for _, name := range paths {
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
	}
	if size <= limits.Call {
		return nil
	}
	return fmt.Errorf("%s at %s is more than the %s kept for one call", humanize.Bytes(uint64(size)), commonPath(paths), humanize.Bytes(uint64(limits.Call)))
}

// Keep copies all of the sorted paths, or none. It returns nil if none of them exists.
func (s *Store) Keep(paths []string, kind Kind, limits Limits) (*audit.Undo, error) {
	return s.keep(paths, kind, limits, 0)
}

// keep removes older copies only once the new ones are whole, and never those with the ID spared.
func (s *Store) keep(paths []string, kind Kind, limits Limits, spared int64) (*audit.Undo, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	entry := Entry{Kind: kind, Where: strings.ToValidUTF8(commonPath(paths), "\uFFFD"), Key: keyOf(paths...)}
	unlock := s.lock()
	s.lastID = max(s.lastID+1, time.Now().UnixMicro())
	entry.ID = s.lastID
	var earlier Entry
	for _, old := range s.entries {
		if old.series() == entry.series() {
			earlier = old
		}
	}
	unlock()

	// A delete that was asked about and is tried again must not fill the store with the same files.
	if kind == Deleted && earlier.ID != 0 && s.unchanged(earlier.ID) && os.Chtimes(s.path(earlier.ID), time.Time{}, time.Now()) == nil {
		entry = earlier
	} else if err := writePack(s.path(entry.ID), &entry, paths, limits.Call); err != nil || entry.stored == 0 {
		return nil, err
	}
	defer s.lock()()
	entry.Time = time.Now()
	s.entries = append(slices.DeleteFunc(s.entries, func(old Entry) bool { return old.ID == entry.ID }), entry)
	s.thin(entry.series())
	s.trim(limits, entry.ID, spared)
	return &entry.Undo, nil
}

// BeingEdited reports whether an edit of this one file was kept in the last few minutes.
func (s *Store) BeingEdited(name string) bool {
	defer s.lock()()
	edits := series{Edited, keyOf(name)}
	return slices.ContainsFunc(s.entries, func(e Entry) bool { return e.series() == edits && time.Since(e.Time) < versionInterval })
}

// List returns the entries, newest first.
func (s *Store) List() []Entry {
	defer s.lock()()
	s.entries = slices.DeleteFunc(s.entries, func(e Entry) bool {
		_, err := os.Lstat(s.path(e.ID))
		return errors.Is(err, os.ErrNotExist)
	})
	entries := slices.Clone(s.entries)
	slices.Reverse(entries)
	return entries
}

// Last returns the newest entry whose files are not as they were. It takes a routine change only if there is no other.
func (s *Store) Last() (Entry, bool) {
	entries := s.List()
	isRoutine := routine(entries)
	for _, wanted := range []bool{false, true} {
		for _, entry := range entries {
			if isRoutine(entry) == wanted && !s.unchanged(entry.ID) {
				return entry, true
			}
		}
	}
	return Entry{}, false
}

// Forget removes the entries that are chosen, and returns how many those were.
func (s *Store) Forget(chosen func(Entry) bool) (int, error) {
	defer s.lock()()
	before := len(s.entries)
	err := s.remove(chosen)
	return before - len(s.entries), err
}

// remove asks about each entry once, oldest first. One whose file cannot be removed stays.
func (s *Store) remove(chosen func(Entry) bool) (failure error) {
	s.entries = slices.DeleteFunc(s.entries, func(e Entry) bool {
		if !chosen(e) {
			return false
		} else if err := os.Remove(s.path(e.ID)); err != nil && !errors.Is(err, os.ErrNotExist) {
			failure = err
			return false
		}
		return true
	})
	return failure
}

func keyOf(paths ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(paths, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}

func commonPath(sorted []string) string {
	common, last := sorted[0], sorted[len(sorted)-1]
	for common != last && !strings.HasPrefix(last, common+"/") && common != path.Dir(common) {
		common = path.Dir(common)
	}
	return common
}
