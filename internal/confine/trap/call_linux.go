package trap

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Call is a system call that waits for its answer. It must get exactly one.
type Call struct {
	Thread
	Number uint32
	Args   [6]uint64

	listener int
	id       uint64
}

// notification, response and addition are the kernel's seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd.
type (
	notification struct {
		id                   uint64
		thread, _, number, _ uint32
		_                    uint64
		args                 [6]uint64
	}
	response struct {
		id, value uint64
		errno     int32
		flags     uint32
	}
	addition struct {
		id                                 uint64
		flags, source, target, targetFlags uint32
	}
)

func ioctl(fd int, request uintptr, data unsafe.Pointer) error {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(data))
	return asError(errno)
}

// Listen hands each trapped call to handle, one at a time, until the tree has ended.
func Listen(listener int, handle func(*Call)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// The caller and this thread then take turns on one processor, which is several times faster.
	if err := unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP); err != nil {
		return err
	}
	for {
		var n notification
		switch err := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)); {
		case err == nil:
			handle(&Call{Thread: Thread(n.thread), Number: n.number, Args: n.args, listener: listener, id: n.id})
		case err == unix.ENOENT: // The caller was interrupted, or nobody is left.
			state := []unix.PollFd{{Fd: int32(listener)}}
			if _, _ = unix.Poll(state, 0); state[0].Revents&unix.POLLHUP != 0 {
				return nil
			}
		case err != unix.EINTR:
			return err
		}
	}
}

func (c *Call) send(r response) {
	for r.id = c.id; ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) == unix.EINTR; {
	}
}

// Continue leaves the call to the kernel. Another thread can change its arguments first, so this
// is only for what the kernel itself confines.
func (c *Call) Continue() { c.send(response{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}) }

// Return ends the call with 0 or an error. An error that has no number is a lack of permission.
func (c *Call) Return(err error) {
	errno, numbered := errors.AsType[unix.Errno](err)
	if err != nil && !numbered {
		errno = unix.EACCES
	}
	c.send(response{errno: -int32(errno)})
}

// ReturnFile ends the call with a copy of one of this process's descriptors.
func (c *Call) ReturnFile(fd int, closeOnExec bool) {
	add := addition{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd)}
	if closeOnExec {
		add.targetFlags = unix.O_CLOEXEC
	}
	if err := c.add(add); err != nil {
		c.Return(err)
	}
}

// Replace puts a copy of one of this process's descriptors in place of the caller's target.
func (c *Call) Replace(target, fd int) error {
	return c.add(addition{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SETFD, source: uint32(fd), target: uint32(target), targetFlags: unix.O_CLOEXEC})
}

// add blocks signals meanwhile: one that interrupted it would leave the call answered, with descriptor 0.
func (c *Call) add(a addition) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	all.Val[0] = ^all.Val[0]
	if err := unix.PthreadSigmask(unix.SIG_BLOCK, &all, &before); err != nil {
		return err
	}
	defer func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) }()
	return ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&a))
}

// Waiting reports whether the caller is still there, and so whether what was read by its number was its own.
func (c *Call) Waiting() bool {
	id := c.id
	return ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id)) != unix.ENOENT
}
