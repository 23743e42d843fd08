package undo

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/elfhost/elfhost/audit"
)

// draftName is what a file is called until it is whole. The next restore removes one that a kill left.
const draftName = ".elfhost-undo" + unfinished

// Action is what a restore does with one file.
type Action string

// The actions.
const (
	Create  Action = "create"
	Replace Action = "replace"
	// Same is for a file that is as it was.
	Same Action = "same"
	// Skip is for a file that cannot be put back.
	Skip Action = "skip"
)

// Change is one file's part in a restore.
type Change struct {
	Action Action `json:"action"`
	// Path ends with a slash for a folder.
	Path string `json:"path"`
	// Reason says why the file is skipped.
	Reason string `json:"reason,omitempty"`
}

// Count returns how many changes have each action.
func Count(changes []Change) map[Action]int {
	counts := map[Action]int{}
	for _, change := range changes {
		counts[change.Action]++
	}
	return counts
}

func changeOf(f file, action Action, err error) Change {
	change := Change{Action: action, Path: strings.ToValidUTF8(string(f.Path), "\uFFFD")}
	if f.Mode.IsDir() {
		change.Path += "/"
	}
	if err != nil {
		change.Action, change.Reason = Skip, strings.ToValidUTF8(err.Error(), "\uFFFD")
	}
	return change
}

// Plan returns what Restore would do now.
func (s *Store) Plan(id int64) ([]Change, error) {
	p, err := s.open(id)
	if err != nil {
		return nil, err
	}
	defer func() { _ = p.Close() }()
	return p.plan(), nil
}

// unchanged reports whether every file is as it was kept.
func (s *Store) unchanged(id int64) bool {
	changes, err := s.Plan(id)
	return err == nil && !slices.ContainsFunc(changes, func(c Change) bool { return c.Action != Same })
}

// Restore puts files back, and returns what it did with each. It first keeps copies of those that
// it replaces, and changes nothing if it cannot.
func (s *Store) Restore(id int64, limits Limits) (changes []Change, kept *audit.Undo, err error) {
	s.restoring.Lock()
	defer s.restoring.Unlock()
	p, err := s.open(id)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = p.Close() }()
	changes = p.plan()
	var replaced []string
	for i, change := range changes {
		if change.Action == Replace {
			replaced = append(replaced, string(p.Files[i].Path))
		}
	}
	if kept, err = s.keep(replaced, Restored, limits, id); err != nil {
		return nil, nil, fmt.Errorf("nothing was put back, since what it would replace cannot be kept: %w; move that away, and try again", err)
	}
	dirs := folders{creates: true}
	defer dirs.close()
	for i, f := range p.Files {
		if action := changes[i].Action; action == Create || action == Replace {
			changes[i] = changeOf(f, action, p.put(&dirs, f))
		}
	}
	// Folders get their modes last, since a mode may forbid writing. On a failure one stays private.
	for _, dir := range slices.Backward(dirs.made) {
		if was := p.Folders[rawName(dir)]; was.Mode.IsDir() {
			_ = finishFolder(dir, was)
		}
	}
	return changes, kept, nil
}

func (p pack) plan() []Change {
	var dirs folders
	defer dirs.close()
	changes := make([]Change, len(p.Files))
	for i, f := range p.Files {
		action, err := p.compare(&dirs, f)
		changes[i] = changeOf(f, action, err)
	}
	return changes
}

func (p pack) compare(dirs *folders, f file) (Action, error) {
	dir, name, err := dirs.around(f.Path)
	var now fs.FileInfo
	if err == nil {
		now, err = dir.Lstat(name)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Create, nil
	case err != nil:
		return Skip, err
	case f.Mode.IsDir() && now.IsDir():
		return Same, nil
	case f.Mode.IsDir() || now.Mode().Type()&^fs.ModeSymlink != 0:
		return Skip, errors.New("something of another kind has taken its place")
	case now.Mode() != f.Mode:
	case f.Mode.IsRegular() && now.Size() == f.Size:
		if in, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			defer func() { _ = in.Close() }()
			if bytes.Equal(digest(in), digest(p.contents(f))) {
				return Same, nil
			}
		}
	case !f.Mode.IsRegular():
		if target, _ := dir.Readlink(name); target == string(f.Target) {
			return Same, nil
		}
	}
	return Replace, nil
}

// digest hashes what it could read, so that an error shows as a difference.
func digest(in io.Reader) []byte {
	hash := sha256.New()
	_, _ = io.Copy(hash, in)
	return hash.Sum(nil)
}

// put renames a whole file into place, which replaces a link there instead of following it.
func (p pack) put(dirs *folders, f file) error {
	if f.Mode.IsDir() {
		p.Folders[f.Path] = f
		_, _, err := dirs.around(f.Path + "/" + draftName)
		return err
	}
	dir, name, err := dirs.around(f.Path)
	if err != nil {
		return err
	}
	_ = dir.Remove(draftName)
	if f.Mode.IsRegular() {
		err = p.draft(dir, f)
	} else if err = dir.Symlink(string(f.Target), draftName); err == nil {
		_ = dir.Lchown(draftName, f.Owner[0], f.Owner[1])
	}
	if err == nil {
		err = dir.Rename(draftName, name)
	}
	if err != nil {
		_ = dir.Remove(draftName)
	}
	return err
}

func (p pack) draft(dir *os.Root, f file) error {
	out, err := dir.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.CopyN(out, p.contents(f), f.Size); err == nil {
		err = setOwnerAndMode(out, f)
	}
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	return dir.Chtimes(draftName, time.Time{}, f.Modified)
}

// finishFolder gives a folder the owner and mode that it had.
func finishFolder(name string, was file) error {
	root, err := new(folders).open(name)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	dir, err := root.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(setOwnerAndMode(dir, was), dir.Close())
}

// setOwnerAndMode lets no program run as a user or group other than the one it had.
func setOwnerAndMode(to *os.File, f file) error {
	if to.Chown(f.Owner[0], f.Owner[1]) != nil {
		f.Mode &^= fs.ModeSetuid | fs.ModeSetgid
	}
	return to.Chmod(f.Mode)
}
