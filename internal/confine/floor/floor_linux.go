package floor

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// minABI is the first version of Landlock that can stop signals.
	minABI  = 6
	reading = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// handled is every right up to truncating. Running a file needs the right to read it.
	handled = (unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1) &^ unix.LANDLOCK_ACCESS_FS_EXECUTE
)

// devices are all that the tree opens for writing by itself. Some mean another thing in each process.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}

// IsDevice reports whether the kernel lets the tree write to a real path.
func IsDevice(real string) bool {
	return slices.Contains(devices, real) || path.Dir(real) == "/dev/pts"
}

// Check says why this kernel cannot enforce a floor, if it cannot.
func Check() error {
	switch abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); {
	case errno != 0:
		return fmt.Errorf("the kernel has no Landlock, or a container forbids it (%w); it must be among the boot option lsm=", errno)
	case abi < minABI:
		return fmt.Errorf("the kernel has version %d of Landlock, and version %d (Linux 6.12) is needed to protect the daemon", abi, minABI)
	}
	return nil
}

// inode is what a grant holds on to, wherever the file is moved.
type inode struct{ device, number uint64 }

// Floor is one Landlock ruleset. After Grant it is safe for concurrent use.
type Floor struct {
	// Ruleset is the descriptor for [Enter].
	Ruleset int

	split   map[string]bool
	granted map[inode]bool
	spares  spares
}

// New returns a floor that allows nothing.
func New() (*Floor, error) {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: handled, Scoped: unix.LANDLOCK_SCOPE_SIGNAL}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return nil, fmt.Errorf("Landlock refuses the ruleset: %w", errno) //nolint:staticcheck // It is a name.
	}
	return &Floor{Ruleset: int(fd), granted: map[inode]bool{}}, nil
}

// Grant lets the tree read all that is not hidden. It keeps spare folders in the folder store, if one is named.
func (f *Floor) Grant(hidden *Hidden, store string) error {
	for _, device := range devices {
		if err := f.grant(device, unix.LANDLOCK_ACCESS_FS_WRITE_FILE); err != nil {
			return err
		}
	}
	if store == "" {
		return f.grant("/", reading)
	}
	f.split = hidden.split()
	return errors.Join(f.grantBelow("/", hidden), f.makeSpares(store))
}

func (f *Floor) grantBelow(folder string, hidden *Hidden) (err error) {
	entries, _ := os.ReadDir(folder) // What gets no grant is opened by the supervisor.
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case entry.Type()&os.ModeSymlink != 0, hidden.Has(name):
		case f.split[name]:
			err = errors.Join(err, f.grantBelow(name, hidden))
		default:
			err = errors.Join(err, f.grant(name, reading))
		}
	}
	return err
}

func (f *Floor) grant(name string, rights uint64) error {
	fd, err := unix.Open(name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil {
		return nil
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		if rights &^= unix.LANDLOCK_ACCESS_FS_READ_DIR; stat.Nlink > 1 && rights == unix.LANDLOCK_ACCESS_FS_READ_FILE {
			return nil // Its other name may be a hidden one.
		}
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(f.Ruleset), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 && errno != unix.EBADFD {
		return fmt.Errorf("no rule can be made for %s: %w", name, errno)
	}
	f.granted[inode{stat.Dev, stat.Ino}] = true
	return nil
}

// Readable reports whether the kernel lets the tree read a real path.
func (f *Floor) Readable(real string) bool {
	if f.split == nil {
		return true
	}
	// The grant, if any, is on the first name that is not split.
	top := ""
	for name := range strings.SplitSeq(real[1:], "/") {
		if top += "/" + name; !f.split[top] {
			var stat unix.Stat_t
			return unix.Lstat(top, &stat) == nil && f.granted[inode{stat.Dev, stat.Ino}]
		}
	}
	return false
}

// Enter confines the calling thread and all that it starts, for good.
func Enter(ruleset int) error {
	// Root keeps its rights over files, and loses those that reach around Landlock or change the user.
	header, capabilities := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &capabilities[0]); err != nil {
		return err
	}
	kept := capabilities[0].Permitted & (1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_NET_BIND_SERVICE)
	capabilities = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	if err := errors.Join(unix.Capset(&header, &capabilities[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset), 0, 0); errno != 0 {
		return errno
	}
	return nil
}
