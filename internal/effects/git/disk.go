package git

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// Disk is all that a session asks of a machine. Lstat may be called from several goroutines.
type Disk interface {
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	ReadLink(name string) (string, error)
	// Resolve returns name without its links.
	Resolve(name string) (string, error)
	// Open returns an [fs.ReadDirFile] for a folder, and an [io.ReaderAt] for a file.
	Open(name string) (fs.File, error)
}

// Local is this machine's disk.
type Local struct{}

// Stat implements [Disk].
func (Local) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// Lstat implements [Disk].
func (Local) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(name) }

// ReadLink implements [Disk].
func (Local) ReadLink(name string) (string, error) { return os.Readlink(name) }

// Resolve implements [Disk].
func (Local) Resolve(name string) (string, error) { return filepath.EvalSymlinks(name) }

// Open implements [Disk]. It does not wait, even if a named pipe has just taken the file's place.
func (Local) Open(name string) (fs.File, error) {
	return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Work is counted and not timed, so that a busy machine gives the same answer. A unit is about what
// it takes to read and parse a byte, and the whole budget is a few seconds.
const (
	budget     = 256 << 20
	fileCost   = 1024 // to open a file, or to keep a record of one
	objectCost = 4096

	maxSmall  = 1 << 20  // a config, ignore or ref file
	maxLarge  = 32 << 20 // the index, packed refs or a reflog
	maxObject = 8 << 20  // an object, or a file whose text is needed
)

// ErrTooLarge is wrapped by the error for anything that is past a limit.
var ErrTooLarge = errors.New("too large to examine")

var errDamaged = errors.New("damaged, or in a format that is not supported")

// reader reads within the budget and keeps its first failure. Its methods then return nothing, so
// whoever hands out an answer must check err. A file that does not exist is no failure.
type reader struct {
	disk  Disk
	spent int64
	err   error
	kept  map[string]fs.File
}

func (r *reader) fail(name string, err error) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %w", name, err)
	}
}

func (r *reader) spend(cost int) bool {
	if r.spent += int64(cost); r.spent > budget {
		r.fail("the repository", ErrTooLarge)
	}
	return r.spent <= budget
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// open returns a regular file and its size, or nil. It looks first, since opening a device can
// have effects of its own.
func (r *reader) open(name string) (fs.File, int64) {
	if name == "/dev/null" || !r.spend(fileCost) {
		return nil, 0
	}
	info, err := r.disk.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	} else if err == nil {
		var file fs.File
		if file, err = r.disk.Open(name); err == nil {
			return file, info.Size()
		}
	}
	if !absent(err) {
		r.fail(name, err)
	}
	return nil, 0
}

func (r *reader) read(name string, limit int64) string {
	file, size := r.open(name)
	if file == nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	if size > limit || !r.spend(int(size)) {
		r.fail(name, ErrTooLarge)
		return ""
	}
	text.Grow(int(size))
	if _, err := io.CopyN(&text, file, size); err != nil {
		r.fail(name, err)
	}
	return text.String()
}

func (r *reader) line(name string) string { return strings.TrimSpace(r.read(name, maxSmall)) }

// keep returns a file that stays open until closeAll, or nil.
func (r *reader) keep(name string) io.ReaderAt {
	if _, tried := r.kept[name]; !tried {
		if r.kept == nil {
			r.kept = map[string]fs.File{}
		}
		r.kept[name], _ = r.open(name)
	}
	file, _ := r.kept[name].(io.ReaderAt)
	return file
}

func (r *reader) closeAll() {
	for _, file := range r.kept {
		if file != nil {
			_ = file.Close()
		}
	}
	r.kept = nil
}

// list returns a folder's entries, in no order.
func (r *reader) list(dir string) []fs.DirEntry {
	entries, err := r.tryList(dir)
	if err != nil {
		r.fail(dir, err)
	}
	return entries
}

func (r *reader) tryList(dir string) (entries []fs.DirEntry, err error) {
	if !r.spend(fileCost) {
		return nil, nil
	}
	folder, err := r.disk.Open(dir + "/.") // which fails for anything but a folder
	if absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	for lister, ok := folder.(fs.ReadDirFile); ok && err == nil; {
		var some []fs.DirEntry
		some, err = lister.ReadDir(1024)
		entries, ok = append(entries, some...), r.spend(len(some)*fileCost/4)
	}
	if err == io.EOF {
		err = nil
	}
	return entries, err
}

func (r *reader) exists(name string) bool {
	_, err := r.disk.Lstat(name)
	return !absent(err)
}

func (r *reader) isFolder(name string) bool {
	info, err := r.disk.Stat(name)
	return err == nil && info.IsDir()
}

// resolve removes the links from as much of name as exists.
func (r *reader) resolve(name string) string {
	if resolved, err := r.disk.Resolve(name); err == nil {
		return filepath.ToSlash(resolved)
	}
	name = path.Clean(filepath.ToSlash(name))
	if parent := path.Dir(name); parent != name && len(name) <= maxPath {
		return path.Join(r.resolve(parent), path.Base(name))
	}
	return name
}

const maxPath = 4096

func isAbs(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }

// join returns name as seen from dir.
func join(dir, name string) string {
	if name = filepath.ToSlash(name); isAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// within reports whether name is dir or lies below it. An empty dir holds everything.
func within(name, dir string) bool {
	rest, found := strings.CutPrefix(name, dir)
	return found && (rest == "" || rest[0] == '/' || cmp.Or(dir, "/") == "/")
}

// plain reports whether a relative path stays below its folder.
func plain(name string) bool {
	return name != "." && !isAbs(name) && !within(name, "..") && path.Clean(name) == name
}
