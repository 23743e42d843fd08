package supervise

import (
	"errors"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/floor"
	"github.com/elfhost/elfhost/internal/confine/trap"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// openFlags are those that are passed on. The kernel ignores unknown ones in openat, and not in openat2.
const openFlags = unix.O_ACCMODE | unix.O_CREAT | unix.O_EXCL | unix.O_TRUNC | unix.O_APPEND | unix.O_NONBLOCK | unix.O_SYNC | unix.O_DIRECT | unix.O_DIRECTORY | unix.O_NOATIME

func writes(flags int) bool { return flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) != 0 }

// kernelReads reports whether a read needs nothing from the supervisor. A wrong yes lets nothing
// past the floor, so a program that walks a tree is spared the look at each file after a folder's first.
func (s *Supervisor) kernelReads(c *trap.Call) bool {
	hidden, last, this := s.hidden.Load(), &s.walks[int(c.Thread)%len(s.walks)], walk{c.Thread, c.Args[0]}
	walking := c.Args[2]&unix.O_NOFOLLOW != 0 && int32(this.dir) >= 0 && !hidden.Loose
	file := c.Args[2]&unix.O_DIRECTORY == 0
	if walking && file && *last == this {
		return true
	}
	*last = walk{}
	name, err := c.Path(c.Args[1])
	if err != nil {
		return true
	}
	if walking && name != ".." && !strings.Contains(name, "/") { // All that is in a readable folder is readable.
		if folder, err := os.Readlink(c.Descriptor(int(int32(this.dir)))); err == nil && folder[0] == '/' && s.floor.Readable(folder) {
			if file {
				*last = this
			}
			return true
		}
	}
	f, err := c.Resolve(int(int32(this.dir)), name, c.Args[2]&unix.O_NOFOLLOW == 0)
	return err != nil || !f.Exists() || !hidden.Has(f.Real) && s.floor.Readable(f.Real)
}

func (r *request) open() error {
	flags := r.number(2)
	exclusive := flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	f, err := r.resolve(0, flags&unix.O_NOFOLLOW == 0 && !exclusive)
	if r.Witness != nil && !f.Exists() && !writes(flags) && r.hidden.Load().Has(f.Named) { // That it was looked for is worth telling.
		r.add(&trap.File{Named: f.Named, Real: f.Named}, sdk.Access{Op: sdk.Read})
	}
	switch {
	case errors.Is(err, trap.ErrNameless) && writes(flags) && r.reopenDeleted(f.Real, flags):
		return nil
	case flags&unix.O_PATH != 0, errors.Is(err, trap.ErrNameless), err == nil && floor.IsDevice(f.Real):
		return r.leave()
	case f.Slash && flags&unix.O_CREAT != 0 && err != unix.ENOENT:
		return unix.EISDIR
	case err != nil:
		return err
	case flags&unix.O_TMPFILE == unix.O_TMPFILE:
		return unix.EOPNOTSUPP // Programs then make a file with a name.
	case !f.Exists() && flags&unix.O_CREAT == 0:
		return unix.ENOENT
	case f.Exists() && exclusive:
		return unix.EEXIST
	case f.Is(unix.S_IFLNK):
		return unix.ELOOP
	case !f.Is(unix.S_IFDIR) && flags&unix.O_DIRECTORY != 0:
		return unix.ENOTDIR
	case !writes(flags):
		return r.openToRead(&f, flags)
	case f.Is(unix.S_IFDIR):
		return unix.EISDIR
	case strings.HasPrefix(f.Real, "/proc/"): // The kernel would check this process's rights, which reach the daemon's memory.
		if name := path.Base(f.Real); name != "comm" && name != "oom_score_adj" || !strings.HasPrefix(f.Real, r.Process().Proc("")) {
			return unix.EACCES
		}
		return r.openFor(&f, flags)
	case f.Is(unix.S_IFIFO) && r.isOutsider(&f):
		r.add(&f, sdk.Access{Op: sdk.Connect})
	default:
		overwrites := flags&unix.O_TRUNC != 0 || flags&(unix.O_ACCMODE|unix.O_APPEND) == unix.O_WRONLY && flags&unix.O_CREAT == 0
		r.add(&f, sdk.Access{Op: sdk.Write, Replaces: overwrites && f.Stat.Size > 0})
	}
	if err := r.judge(); err != nil {
		return err
	}
	return r.openFor(&f, flags)
}

func (r *request) openToRead(f *trap.File, flags int) error {
	op := sdk.Read
	if f.Is(unix.S_IFDIR) {
		op = sdk.List
	}
	hidden := r.hidden.Load().Has(f.Real)
	if hidden || r.Witness != nil {
		r.add(f, sdk.Access{Op: op})
	}
	if hidden {
		if err := r.judge(); err != nil {
			return err
		}
	}
	if !hidden && r.floor.Readable(f.Real) || strings.HasPrefix(f.Real, "/proc/") {
		return r.leave()
	}
	return r.openFor(f, flags)
}

// reopenDeleted hands the caller a deleted file that it already has open for writing, at a link in /proc, and
// reports whether it did. That is what /dev/stderr is under a test runner that captures output.
func (r *request) reopenDeleted(link string, flags int) bool {
	number, err := strconv.Atoi(strings.TrimPrefix(link, r.Process().Proc("fd/")))
	if err != nil {
		return false
	}
	held, err := r.Borrow(number)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(held) }()
	var f trap.File
	mode, _ := unix.FcntlInt(uintptr(held), unix.F_GETFL, 0)
	if mode &= unix.O_ACCMODE; mode != unix.O_RDWR && mode != flags&unix.O_ACCMODE || mode == unix.O_RDONLY {
		return false
	} else if f.Look(held, "") != nil || !f.Is(unix.S_IFREG) || f.Stat.Nlink != 0 {
		return false
	}
	fd, err := unix.Open(ownPath(held), flags&openFlags|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	r.answered = true
	r.ReturnFile(fd, flags&unix.O_CLOEXEC != 0)
	return true
}

// openFor opens the file and hands it to the caller.
func (r *request) openFor(f *trap.File, flags int) error {
	own, mode := flags&openFlags|unix.O_NOCTTY, uint32(0)
	if flags&unix.O_CREAT != 0 {
		mode = uint32(r.Args[3]) & 0o7777 &^ r.Umask()
	}
	// A pipe's writer waits for a reader, but must not go on waiting when the caller is gone.
	waits := f.Is(unix.S_IFIFO) && flags&(unix.O_ACCMODE|unix.O_NONBLOCK) == unix.O_WRONLY
	if waits {
		own |= unix.O_NONBLOCK
	}
	fd, err := trap.OpenExact(f.Real, own, mode)
	for ; waits && err == unix.ENXIO; fd, err = trap.OpenExact(f.Real, own, mode) {
		if time.Sleep(patience / 20); !r.Waiting() || r.Interrupted() {
			return unix.EINTR
		}
	}
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	if waits {
		_ = unix.SetNonblock(fd, false)
	} else if !f.Exists() {
		r.remember(fd, "")
	}
	r.witness(nil)
	r.answered = true
	r.ReturnFile(fd, flags&unix.O_CLOEXEC != 0)
	return nil
}
