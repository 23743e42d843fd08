//go:build unix

package state

import (
	"os"
	"syscall"
)

// MarkDaemon makes this process the one that [Dir.DaemonPID] names, until unmark. The mark is a
// record lock, whose holder the kernel reports: unlike a number in a file, it cannot be stale or
// belong to another container.
func (d Dir) MarkDaemon() (unmark func()) {
	file, err := os.OpenFile(d.process(), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return func() {} // The daemon works without it, as on a full disk.
	}
	_ = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
	return func() { _ = file.Close() }
}

// DaemonPID identifies the folder's daemon without its help. It is 0 if there is none, if it is
// this process, or if it cannot be seen from here.
func (d Dir) DaemonPID() int {
	file, err := os.Open(d.process())
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	lock := syscall.Flock_t{Type: syscall.F_RDLCK}
	if syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock) != nil || lock.Type == syscall.F_UNLCK {
		return 0
	}
	return max(int(lock.Pid), 0)
}

func (d Dir) process() string { return d.Join("process.lock") }
