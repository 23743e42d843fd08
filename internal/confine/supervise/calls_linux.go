package supervise

import (
	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/trap"
)

// args are a system call's arguments.
type args = [6]uint64

// handlers holds the system calls that are trapped. Each handler returns what the call does.
func handlers() map[uint32]func(*request) error {
	return map[uint32]func(*request) error{
		unix.SYS_OPENAT: (*request).open, unix.SYS_TRUNCATE: (*request).truncate,
		unix.SYS_MKDIRAT: (*request).mkdir, unix.SYS_MKNODAT: (*request).mknod, unix.SYS_SYMLINKAT: (*request).symlink,
		unix.SYS_LINKAT: (*request).link, unix.SYS_UNLINKAT: (*request).unlink, unix.SYS_RENAMEAT2: (*request).rename,
		unix.SYS_FCHMODAT2: (*request).chmod, unix.SYS_FCHOWNAT: (*request).chown, unix.SYS_UTIMENSAT: (*request).utimes,
		unix.SYS_SETXATTR: (*request).xattr, unix.SYS_LSETXATTR: (*request).xattr, unix.SYS_FSETXATTR: (*request).xattr,
		unix.SYS_REMOVEXATTR: (*request).xattr, unix.SYS_LREMOVEXATTR: (*request).xattr, unix.SYS_FREMOVEXATTR: (*request).xattr,
		unix.SYS_EXECVEAT: (*request).exec, unix.SYS_CONNECT: (*request).connect, unix.SYS_BIND: (*request).bind,
	}
}

// cwd is AT_FDCWD as an argument.
const cwd = 1<<64 + unix.AT_FDCWD

// older respells an older system call as the one that has a handler.
type older struct {
	as   uint32
	args func(args) args
}

func olderCalls() map[uint32]older {
	calls := oldestCalls()
	calls[unix.SYS_EXECVE] = older{unix.SYS_EXECVEAT, func(a args) args { return args{cwd, a[0], a[1], a[2]} }}
	calls[unix.SYS_RENAMEAT] = older{unix.SYS_RENAMEAT2, func(a args) args { return args{a[0], a[1], a[2], a[3]} }}
	calls[unix.SYS_FCHMODAT] = older{unix.SYS_FCHMODAT2, func(a args) args { return args{a[0], a[1], a[2]} }}
	calls[unix.SYS_FCHMOD] = older{unix.SYS_FCHMODAT2, func(a args) args { return args{a[0], 0, a[1]} }}
	calls[unix.SYS_FCHOWN] = older{unix.SYS_FCHOWNAT, func(a args) args { return args{a[0], 0, a[1], a[2]} }}
	return calls
}

func filter() []trap.Rule {
	const all = 1<<32 - 1
	missing, forbidden := trap.Fail(unix.ENOSYS), trap.Fail(unix.EPERM)
	rules := []trap.Rule{
		{Call: unix.SYS_OPENAT, Arg: 2, Mask: unix.O_PATH, Value: unix.O_PATH, Action: trap.Allow},
		// Programs do without these. A sandbox of the tree's own would not hold for what is done on its behalf.
		{Call: unix.SYS_OPENAT2, Action: missing}, {Call: unix.SYS_IO_URING_SETUP, Action: missing}, {Call: unix.SYS_LANDLOCK_CREATE_RULESET, Action: missing},
		// Paths are followed from the real root.
		{Call: unix.SYS_CHROOT, Action: forbidden},
		// These would take over a program that is given credentials, a dead supervisor's place, the user's shell or the daemon's limits.
		{Call: unix.SYS_PTRACE, Action: forbidden}, {Call: unix.SYS_PIDFD_GETFD, Action: forbidden},
		{Call: unix.SYS_PROCESS_VM_READV, Action: forbidden}, {Call: unix.SYS_PROCESS_VM_WRITEV, Action: forbidden},
		{Call: unix.SYS_SECCOMP, Arg: 1, Mask: unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, Value: unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, Action: forbidden},
		{Call: unix.SYS_IOCTL, Arg: 1, Mask: all, Value: unix.TIOCSTI, Action: forbidden},
		{Call: unix.SYS_IOCTL, Arg: 1, Mask: all, Value: unix.TIOCLINUX, Action: forbidden},
		{Call: unix.SYS_IOCTL, Arg: 1, Mask: all, Value: unix.FS_IOC_ENABLE_VERITY, Action: forbidden},
		{Call: unix.SYS_PRLIMIT64, Mask: all, Value: 0, Action: trap.Allow}, {Call: unix.SYS_PRLIMIT64, Action: forbidden},
		// The supervisor could not read the calls of a process that hides its memory.
		{Call: unix.SYS_PRCTL, Mask: all, Value: unix.PR_SET_DUMPABLE, Action: trap.Fail(0)},
	}
	for call := range handlers() {
		rules = append(rules, trap.Rule{Call: call, Action: trap.Notify})
	}
	for call := range olderCalls() {
		rules = append(rules, trap.Rule{Call: call, Action: trap.Notify})
	}
	return rules
}
