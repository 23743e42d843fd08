package trap

import (
	"bytes"
	"encoding/binary"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Thread is the number of a thread in the tree.
type Thread int

const (
	// maxArgument is the kernel's limit on one argument, and maxArguments is above its limit on them all.
	maxArgument, maxArguments = 128 << 10, 8 << 20
	// pidfdThread is PIDFD_THREAD.
	pidfdThread = unix.O_EXCL
)

// Proc returns the path of one of the thread's entries in /proc.
func (t Thread) Proc(name string) string { return "/proc/" + strconv.Itoa(int(t)) + "/" + name }

// read stops early where the thread's memory ends.
func (t Thread) read(address uint64, into []byte) ([]byte, error) {
	local := []unix.Iovec{{Base: &into[0]}}
	local[0].SetLen(len(into))
	n, err := unix.ProcessVMReadv(int(t), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	return into[:max(n, 0)], err
}

// Bytes copies from the thread's memory.
func (t Thread) Bytes(address uint64, size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	data, err := t.read(address, make([]byte, size))
	if err == nil && len(data) < size {
		err = unix.EFAULT
	}
	return data, err
}

// Path copies a file's name from the thread's memory.
func (t Thread) Path(address uint64) (string, error) { return t.text(address, unix.PathMax) }

func (t Thread) text(address uint64, limit int) (string, error) {
	var text []byte
	for size := 256; len(text) < limit; size = 4096 {
		part, err := t.read(address+uint64(len(text)), make([]byte, size))
		if err != nil {
			return "", err
		}
		part, _, ended := bytes.Cut(part, []byte{0})
		if text = append(text, part...); ended && len(text) < limit {
			return string(text), nil
		}
	}
	return "", unix.ENAMETOOLONG
}

// Strings copies a list such as a program's arguments.
func (t Thread) Strings(address uint64) (list []string, err error) {
	for size := 0; address != 0; address += 8 {
		pointer, err := t.Bytes(address, 8)
		if err != nil || binary.NativeEndian.Uint64(pointer) == 0 {
			return list, err
		}
		text, err := t.text(binary.NativeEndian.Uint64(pointer), maxArgument)
		if size += len(text) + len(pointer); err == unix.ENAMETOOLONG || size > maxArguments {
			return nil, unix.E2BIG
		} else if err != nil {
			return nil, err
		}
		list = append(list, text)
	}
	return nil, nil
}

// Borrow returns a copy of one of the thread's descriptors, which the caller closes.
func (t Thread) Borrow(fd int) (int, error) {
	process, err := unix.PidfdOpen(int(t), pidfdThread)
	if err != nil {
		return -1, err
	}
	defer func() { _ = unix.Close(process) }()
	return unix.PidfdGetfd(process, fd, 0)
}

// List returns an entry in /proc whose items end in zero bytes.
func (t Thread) List(name string) []string {
	text, _ := os.ReadFile(t.Proc(name))
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
}

// status returns a number from the thread's status, or 0 if the thread is gone.
func (t Thread) status(key string, base int) uint64 {
	text, _ := os.ReadFile(t.Proc("status"))
	_, rest, _ := bytes.Cut(text, []byte("\n"+key+":\t"))
	rest, _, _ = bytes.Cut(rest, []byte("\n"))
	number, _ := strconv.ParseUint(string(rest), base, 64)
	return number
}

// Process returns the first thread of the thread's process.
func (t Thread) Process() Thread { return Thread(t.status("Tgid", 10)) }

// Umask returns the permissions that the thread's new files do not get.
func (t Thread) Umask() uint32 { return uint32(t.status("Umask", 8)) }

// Stopped reports whether the thread is suspended.
func (t Thread) Stopped() bool {
	text, _ := os.ReadFile(t.Proc("status"))
	return bytes.Contains(text, []byte("\nState:\tT"))
}

// Pending returns a bit for each signal that waits for the thread's process, the lowest for signal 1.
func (t Thread) Pending() uint64 { return t.status("ShdPnd", 16) }

// Interrupted reports whether a signal that tells the thread to give up is waiting for it.
func (t Thread) Interrupted() bool {
	const ending = (1<<unix.SIGHUP | 1<<unix.SIGINT | 1<<unix.SIGQUIT | 1<<unix.SIGALRM | 1<<unix.SIGTERM) >> 1
	return (t.status("SigPnd", 16)|t.Pending())&^t.status("SigBlk", 16)&ending != 0
}
