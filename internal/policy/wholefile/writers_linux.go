package wholefile

import (
	"errors"

	"golang.org/x/sys/unix"
)

// BeingWritten reports whether a process holds the file open for writing, which is just when
// the kernel refuses a read lease on it.
func BeingWritten(name string) bool {
	fd, err := unix.Open(name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	var system unix.Statfs_t
	if unix.Fstatfs(fd, &system) != nil || networked(uint32(system.Type)) {
		return false
	}
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}

// networked file systems refuse leases whether or not anybody is writing.
func networked(system uint32) bool {
	return system == unix.NFS_SUPER_MAGIC || system == unix.CIFS_SUPER_MAGIC || system == unix.SMB2_SUPER_MAGIC
}
