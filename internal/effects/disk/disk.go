package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// Disk is all that the analyser asks of a machine's files. Names are absolute, with links resolved.
type Disk interface {
	// Lstat says what is at name, without following a link there.
	Lstat(name string) Entry
	// List calls visit for a folder's entries, in no order, until that returns false.
	List(dir string, visit func(name string, kind Kind) bool) error
	// ReadFile returns the first limit bytes of a regular file, with [ErrTooLarge] if there are more.
	ReadFile(name string, limit int) (string, error)
}

// Kind is what a path names.
type Kind uint8

// The kinds. Whatever cannot be examined is Missing.
const (
	Missing Kind = iota
	File
	Folder
	Link
)

// Entry describes a file, folder or link.
type Entry struct {
	Kind Kind
	// Target is where a link points.
	Target string
	// Modified is in nanoseconds since 1970.
	Modified int64
}

// The reasons why a disk gives no answer, beside the system's own.
var (
	ErrHidden     = errors.New("it cannot be seen from here")
	ErrTooLarge   = errors.New("it is too large")
	ErrNotRegular = errors.New("it is not a regular file")
)

// Remote is the disk of another machine, which looks empty.
type Remote struct{}

// Lstat finds nothing.
func (Remote) Lstat(string) Entry { return Entry{} }

// List fails.
func (Remote) List(string, func(string, Kind) bool) error { return ErrHidden }

// ReadFile fails.
func (Remote) ReadFile(string, int) (string, error) { return "", ErrHidden }

// Local is this machine's disk.
type Local struct{}

// visible reports whether the disk can say anything about name. What is under /proc and the
// standard streams would be this process's own, not the agent's.
func visible(name string) bool {
	return HasDrive(name) == (runtime.GOOS == "windows") &&
		!strings.HasPrefix(name, "/proc/") && !strings.HasPrefix(name, "/dev/std") && !Within(name, "/dev/fd")
}

// Lstat implements [Disk].
func (Local) Lstat(name string) Entry {
	if !visible(name) {
		return Entry{}
	}
	info, err := os.Lstat(name)
	if err != nil {
		return Entry{}
	}
	found := Entry{Kind: kindOf(info.Mode()), Modified: info.ModTime().UnixNano()}
	if found.Kind == Link {
		target, err := os.Readlink(name)
		if found.Target = filepath.ToSlash(target); err != nil {
			found.Kind = File
		}
	}
	return found
}

// List implements [Disk]. A folder that this user may not read is empty, as it will be for the agent.
func (Local) List(dir string, visit func(string, Kind) bool) error {
	if !visible(Child(dir, "")) {
		return ErrHidden
	}
	folder, err := open(dir)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	for {
		entries, err := folder.ReadDir(1024)
		for _, entry := range entries {
			if !visit(entry.Name(), kindOf(entry.Type())) {
				return nil
			}
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// ReadFile implements [Disk].
func (Local) ReadFile(name string, limit int) (string, error) {
	if !visible(name) {
		return "", ErrHidden
	}
	info, err := os.Lstat(name)
	if err != nil {
		return "", err
	} else if !info.Mode().IsRegular() { // opening a device can have effects of its own
		return "", ErrNotRegular
	}
	file, err := open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, min(info.Size(), int64(limit)))
	if _, err = io.ReadFull(file, data); err == nil && info.Size() > int64(limit) {
		err = ErrTooLarge
	}
	return string(data), err
}

// open does not wait, even if a named pipe has just taken the file's place.
func open(name string) (*os.File, error) { return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) }

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a Windows junction is irregular
		return Link
	case mode.IsDir():
		return Folder
	}
	return File
}
