//go:build unix

package socket

import (
	"cmp"
	"io"
	"os"
	"syscall"
)

// detached keeps the daemon alive when the agent ends the hook's process group.
var detached = syscall.SysProcAttr{Setsid: true}

// dial fails with EAGAIN, instead of waiting, if the daemon's queue is full.
func dial(path string) (io.ReadWriteCloser, error) {
	syscall.ForkLock.RLock() // No child may inherit the socket before it is marked.
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(fd)
	if err := cmp.Or(syscall.SetNonblock(fd, true), syscall.Connect(fd, &syscall.SockaddrUnix{Name: path})); err != nil {
		_ = syscall.Close(fd)
		return nil, &os.PathError{Op: "connect to", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// tryLock locks the file until it is closed, unless another process has.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != syscall.EWOULDBLOCK
}

// Terminate asks a process to end, and resumes it in case it is suspended.
func Terminate(process *os.Process) error {
	return cmp.Or(process.Signal(syscall.SIGTERM), process.Signal(syscall.SIGCONT))
}
