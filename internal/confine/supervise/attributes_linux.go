package supervise

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/floor"
	"github.com/elfhost/elfhost/internal/confine/trap"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Landlock does not govern a file's attributes, so none of these calls is ever left to the kernel.

// The units of the older calls that set times, as flags that no real call has.
const inSeconds, inMicroseconds = 1 << 40, 1 << 41

// maxAttribute is the kernel's limit on an extended attribute.
const maxAttribute = 64 << 10

// hold opens the file at a path from a folder, or with no path, the descriptor's own file.
func (r *request) hold(dir int, address, flags uint64) (fd int, f trap.File, err error) {
	var name string
	if address != 0 {
		if name, err = r.Path(address); err != nil {
			return -1, f, err
		}
	}
	if address == 0 || name == "" && flags&unix.AT_EMPTY_PATH != 0 {
		if fd, err = unix.Open(r.Descriptor(dir), unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
			return -1, f, unix.EBADF
		}
		f.Real, _ = os.Readlink(ownPath(fd))
		f.Real = strings.TrimSuffix(f.Real, " (deleted)")
		f.Named = f.Real
	} else if f, err = r.Resolve(dir, name, flags&unix.AT_SYMLINK_NOFOLLOW == 0); err != nil {
		return -1, f, err
	} else if fd, err = trap.OpenExact(f.Real, unix.O_PATH, 0); err != nil {
		return -1, f, err
	}
	if err := f.Look(fd, ""); err != nil || f.Real == "" {
		return -1, f, errors.Join(unix.EIO, unix.Close(fd))
	}
	return fd, f, nil
}

// ownPath leads to the very file that one of this process's descriptors has, even if that is a link.
func ownPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// alter judges a change to a file that is there, and has do make it.
func (r *request) alter(dir int, address, flags uint64, access sdk.Access, do func(path string) error) error {
	fd, f, err := r.hold(dir, address, flags)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	nameless := f.Real[0] != '/' || f.Stat.Nlink == 0
	// Unpacking sets the times of each file that it makes, and a new terminal gets its mode.
	routine := r.Number == unix.SYS_UTIMENSAT && r.isMade(&f) || floor.IsDevice(f.Real) && strings.HasPrefix(f.Real, "/dev/pts/")
	if !nameless && !routine {
		access.Op, access.Recursive = sdk.Write, access.Recursive && f.Is(unix.S_IFDIR)
		r.add(&f, access)
		if err := r.judge(); err != nil {
			return err
		}
	}
	return do(ownPath(fd))
}

func (r *request) truncate() error {
	return r.alter(unix.AT_FDCWD, r.Args[0], 0, sdk.Access{Replaces: true}, func(path string) error { return unix.Truncate(path, int64(r.Args[1])) })
}

// chmod reaches all that is below a folder if it shuts the owner out.
func (r *request) chmod() error {
	access := sdk.Access{Attributes: true, Recursive: r.Args[2]&0o500 != 0o500}
	return r.alter(r.number(0), r.Args[1], r.Args[3], access, func(path string) error { return unix.Chmod(path, uint32(r.Args[2])) })
}

func (r *request) chown() error {
	return r.alter(r.number(0), r.Args[1], r.Args[4], sdk.Access{Attributes: true}, func(path string) error { return unix.Chown(path, r.number(2), r.number(3)) })
}

func (r *request) utimes() error {
	var times []unix.Timespec
	if r.Args[2] != 0 {
		size := 32
		if r.Args[3] == inSeconds {
			size = 16
		}
		data, err := r.Bytes(r.Args[2], size)
		if err != nil {
			return err
		}
		if r.Args[3] == inSeconds {
			data = append(append(append(data[:8:8], make([]byte, 8)...), data[8:]...), make([]byte, 8)...)
		}
		times = make([]unix.Timespec, 2)
		if _, _ = binary.Decode(data, binary.NativeEndian, times); r.Args[3] == inMicroseconds {
			times[0].Nsec, times[1].Nsec = times[0].Nsec*1000, times[1].Nsec*1000
		}
	}
	return r.alter(r.number(0), r.Args[1], r.Args[3], sdk.Access{Attributes: true}, func(path string) error { return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, 0) })
}

func (r *request) xattr() error {
	name, err := r.Path(r.Args[1])
	if err != nil {
		return err
	}
	do := func(path string) error { return unix.Removexattr(path, name) }
	if r.Number == unix.SYS_SETXATTR || r.Number == unix.SYS_LSETXATTR || r.Number == unix.SYS_FSETXATTR {
		if r.Args[3] > maxAttribute {
			return unix.E2BIG
		}
		value, err := r.Bytes(r.Args[2], int(r.Args[3]))
		if err != nil {
			return err
		}
		do = func(path string) error { return unix.Setxattr(path, name, value, r.number(4)) }
	}
	switch access := (sdk.Access{Attributes: true}); r.Number {
	case unix.SYS_FSETXATTR, unix.SYS_FREMOVEXATTR:
		return r.alter(r.number(0), 0, 0, access, do)
	case unix.SYS_LSETXATTR, unix.SYS_LREMOVEXATTR:
		return r.alter(unix.AT_FDCWD, r.Args[0], unix.AT_SYMLINK_NOFOLLOW, access, do)
	default:
		return r.alter(unix.AT_FDCWD, r.Args[0], 0, access, do)
	}
}
