package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// folders opens the folders of a restore through no link. The last one stays open until close.
type folders struct {
	// creates says to make missing folders, for this user alone. Those are then listed in made.
	creates bool
	made    []string

	name string
	root *os.Root
}

// around returns the folder that holds a file, and the file's name in it.
func (f *folders) around(name rawName) (_ *os.Root, base string, err error) {
	if dir := path.Dir(string(name)); f.root == nil || f.name != dir {
		f.close()
		f.root, err = f.open(dir)
		f.name = dir
	}
	return f.root, path.Base(string(name)), err
}

func (f *folders) close() {
	if f.root != nil {
		_ = f.root.Close()
		f.root = nil
	}
}

// open goes down from the top one folder at a time, since an [os.Root] follows links that stay inside it.
func (f *folders) open(dir string) (*os.Root, error) {
	if dir == path.Dir(dir) || dir == filepath.VolumeName(dir) {
		return os.OpenRoot(strings.TrimSuffix(dir, "/") + "/")
	}
	base, lstat, openRoot := dir, os.Lstat, os.OpenRoot
	parent, err := f.open(path.Dir(dir))
	if err == nil {
		defer func() { _ = parent.Close() }()
		base, lstat, openRoot = path.Base(dir), parent.Lstat, parent.OpenRoot
	} else if !errors.Is(err, fs.ErrPermission) { // A folder such as /home may be passable, though not readable.
		return nil, err
	}
	seen, err := lstat(base)
	if errors.Is(err, fs.ErrNotExist) && f.creates && parent != nil {
		if err = parent.Mkdir(base, 0o700); err == nil {
			f.made = append(f.made, dir)
			seen, err = lstat(base)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case seen.Mode().Type() == fs.ModeSymlink:
		return nil, fmt.Errorf("%s is now a link", dir)
	case !seen.IsDir():
		return nil, fmt.Errorf("%s is no longer a folder", dir)
	}
	root, err := openRoot(base)
	if err != nil {
		return nil, err
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(opened, seen) {
		return nil, errors.Join(fmt.Errorf("%s was replaced while it was being opened", dir), root.Close())
	}
	return root, nil
}
