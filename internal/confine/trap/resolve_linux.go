package trap

import (
	"cmp"
	"errors"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const maxLinks = 40

// ErrNameless is the error for a descriptor of something that has no path, such as a pipe or a deleted file.
// [File.Real] is then the descriptor's link in /proc.
var ErrNameless = errors.New("it has no path")

// File is where a thread's path leads.
type File struct {
	// Named is the path made absolute, and Real has no link in it but perhaps the last name.
	Named, Real string
	// Stat is zero if only the file's folder exists.
	Stat unix.Statx_t
	// Slash says that the path ended in one, and Dots holds its last name if that was "." or "..".
	Slash bool
	Dots  string
}

// Exists reports whether the file is there.
func (f *File) Exists() bool { return f.Stat.Mode != 0 }

// Is reports whether the file has a type such as S_IFDIR.
func (f *File) Is(kind uint16) bool { return f.Stat.Mode&unix.S_IFMT == kind }

// Look fills in Stat from a name in a folder, or with no name, from the descriptor itself.
func (f *File) Look(fd int, name string) error {
	f.Stat = unix.Statx_t{}
	return unix.Statx(fd, name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &f.Stat)
}

// OpenExact opens an absolute path, and fails if there is a link on the way. With O_PATH, the last name may be one.
func OpenExact(name string, flags int, mode uint32) (int, error) {
	for {
		fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{Flags: uint64(flags | unix.O_NOFOLLOW | unix.O_CLOEXEC), Mode: uint64(mode), Resolve: unix.RESOLVE_NO_SYMLINKS})
		if err != unix.EINTR {
			return fd, err
		}
	}
}

// Descriptor returns the link in /proc for one of the thread's descriptors, or for AT_FDCWD.
func (t Thread) Descriptor(fd int) string {
	if fd == unix.AT_FDCWD {
		return t.Proc("cwd")
	}
	return t.Proc("fd/" + strconv.Itoa(fd))
}

// Resolve follows a path from the folder of descriptor dir, as the thread's own call would. With
// follow it goes through a last link too.
func (t Thread) Resolve(dir int, name string, follow bool) (f File, err error) {
	if name == "" {
		return f, unix.ENOENT
	}
	f.Slash = strings.HasSuffix(name, "/")
	follow = follow || f.Slash
	if name[0] != '/' {
		base, err := os.Readlink(t.Descriptor(dir))
		if err != nil {
			return f, unix.EBADF
		} else if base[0] != '/' {
			return f, unix.ENOTDIR
		}
		name = base + "/" + name
	}
	f.Named = path.Clean(name)
	// Most paths have no link in them, which one call can tell.
	if fd, err := OpenExact(name, unix.O_PATH, 0); err == nil {
		f.Real, err = f.Named, f.Look(fd, "")
		if _ = unix.Close(fd); err != nil || !follow || !f.Is(unix.S_IFLNK) {
			return f, err
		}
	}
	if err = t.walk(&f, name, follow); err == nil && f.Slash && f.Exists() && !f.Is(unix.S_IFDIR) {
		err = unix.ENOTDIR
	}
	// Such a spelling says nothing of the file, and rules would take it for a use of the kernel's files.
	if err == nil && (strings.Contains(name, "/../") || strings.HasPrefix(f.Named, "/proc/") || strings.HasPrefix(f.Named, "/dev/")) {
		f.Named = f.Real
	}
	return f, err
}

// Entry is [Thread.Resolve] for the calls that add, move or remove a name. They follow no last link, even before a slash.
func (t Thread) Entry(dir int, name string) (File, error) {
	bare := cmp.Or(strings.TrimRight(name, "/"), name)
	f, err := t.Resolve(dir, bare, false)
	if f.Slash = bare != name; path.Base(bare) == "." || path.Base(bare) == ".." {
		f.Dots = path.Base(bare)
	}
	return f, err
}

func (t Thread) walk(f *File, name string, follow bool) error {
	f.Real = "/"
	rest := strings.TrimRight(name, "/")
	if folder, last := path.Split(rest); folder != "" { // Usually only the last name is missing, or a link.
		if fd, err := OpenExact(folder, unix.O_PATH|unix.O_DIRECTORY, 0); err == nil {
			f.Real, rest, _ = path.Clean(folder), last, unix.Close(fd)
		} else if err == unix.ENOENT {
			return err
		}
	}
	for links, more := 0, true; more; {
		var part string
		part, rest, more = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		folder := f.Real
		f.Real = path.Join(folder, part)
		switch err := f.Look(unix.AT_FDCWD, f.Real); {
		case err == unix.ENOENT && !more:
			return nil
		case err != nil:
			return err
		case !f.Is(unix.S_IFLNK) && more && !f.Is(unix.S_IFDIR):
			return unix.ENOTDIR
		case !f.Is(unix.S_IFLNK) || !more && !follow:
			continue
		}
		target, err := t.readLink(f.Real)
		if links++; err != nil {
			return err
		} else if links > maxLinks {
			return unix.ELOOP
		} else if f.Real = folder; target[0] == '/' {
			f.Real = "/"
		}
		rest, more = strings.TrimRight(target+"/"+rest, "/"), true
	}
	return nil
}

func (t Thread) readLink(link string) (string, error) {
	switch link {
	case "/proc/self":
		return t.Process().Proc(""), nil
	case "/proc/thread-self":
		return t.Proc(""), nil
	}
	target, err := os.Readlink(link)
	if err == nil && strings.HasPrefix(link, "/proc/") && (strings.HasSuffix(target, " (deleted)") || target[0] != '/' && strings.Contains(target, ":")) {
		err = ErrNameless
	}
	return target, err
}
