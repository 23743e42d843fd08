package trap

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Action is what the kernel does with a system call.
type Action uint32

// The actions, beside [Fail].
const (
	Allow  Action = unix.SECCOMP_RET_ALLOW
	Notify Action = unix.SECCOMP_RET_USER_NOTIF
)

// Fail has the call return an error, or with 0, succeed and do nothing.
func Fail(errno unix.Errno) Action { return unix.SECCOMP_RET_ERRNO | Action(errno) }

// Rule gives the action for a system call. The first rule that matches decides, and with none the call is allowed.
type Rule struct {
	Call   uint32
	Action Action
	// If Mask is not zero, the rule only holds where the low half of argument Arg, masked, is Value.
	Arg, Mask, Value uint32
}

// newest is the last system call that the rules were written for. A later one may be another way to change a file.
const newest = unix.SYS_MSEAL

var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// Supported reports whether this processor's system calls are known.
func Supported() bool { return architectures[runtime.GOARCH] != 0 }

func assemble(rules []Rule) []unix.SockFilter {
	const number, architecture, arguments = 0, 4, 16 // offsets in struct seccomp_data
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	unless := func(test uint16, value uint32, skip uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jf: skip}
	}
	give := func(action Action) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: uint32(action)} }

	program := []unix.SockFilter{
		load(architecture), {Code: unix.BPF_JMP | unix.BPF_JEQ, K: architectures[runtime.GOARCH], Jt: 1}, give(Fail(unix.ENOSYS)),
		load(number), unless(unix.BPF_JGT, newest, 1), give(Fail(unix.ENOSYS)),
	}
	for _, r := range rules {
		if r.Mask == 0 {
			program = append(program, unless(unix.BPF_JEQ, r.Call, 1), give(r.Action))
			continue
		}
		program = append(program, unless(unix.BPF_JEQ, r.Call, 5), load(arguments+8*r.Arg),
			unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND, K: r.Mask}, unless(unix.BPF_JEQ, r.Value, 1), give(r.Action), load(number))
	}
	return append(program, give(Allow))
}

// Install puts the rules on the calling thread and all that it starts, and returns the descriptor for [Listen].
func Install(rules []Rule) (int, error) {
	program := assemble(rules)
	// Once a call is received, only a fatal signal ends its wait. Otherwise a restart would repeat what was done for it.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})))
	return int(fd), asError(errno)
}

func asError(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
