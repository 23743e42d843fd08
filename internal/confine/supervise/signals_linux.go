package supervise

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/trap"
)

// catchSignals takes the signals that are meant for the program.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 16)
	for _, each := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGWINCH, unix.SIGTSTP, unix.SIGCONT} {
		if !signal.Ignored(each) { // nohup
			signal.Notify(signals, each)
		}
	}
	return signals
}

// forward passes signals on, except those that the program has had as a member of this process group.
func (s *Supervisor) forward(signals <-chan os.Signal, pid int, member *groupMember) {
	for each := range signals {
		held := s.slow.Load() > 0
		toGroup := member.got(each.(unix.Signal))
		if group, _ := unix.Getpgid(pid); !toGroup || group != unix.Getpgrp() {
			_ = unix.Kill(pid, each.(unix.Signal))
		}
		// A program cannot stop while its call waits for a person, who may want the shell to answer from.
		if each == unix.SIGTSTP && held {
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
		}
	}
}

// groupMember tells a signal for the whole process group, as from Ctrl-C, from one for this process alone,
// which Go cannot. It is an idle process that blocks all signals, so that the group's stay pending on it.
type groupMember struct {
	idle *exec.Cmd
	// pending has a bit for each of the group's signals that has not been asked about.
	pending uint64
}

// start leaves idle without a process if there is no cat. The program then gets the group's signals twice.
func (m *groupMember) start() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	all.Val[0] = ^all.Val[0]
	m.idle = &exec.Cmd{Path: "/bin/cat", Env: []string{}, Dir: "/"}
	if _, err := m.idle.StdinPipe(); err == nil && unix.PthreadSigmask(unix.SIG_BLOCK, &all, &before) == nil {
		_ = m.idle.Start() // It ends with its input, when this process does.
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	}
}

// got reports whether the group was sent a signal since got last said so.
func (m *groupMember) got(each unix.Signal) bool {
	if used := m.idle; used.Process != nil && trap.Thread(used.Process.Pid).Pending() != 0 {
		m.start() // Only a new process has none pending.
		m.pending |= trap.Thread(used.Process.Pid).Pending()
		_ = used.Process.Kill()
		_ = used.Wait()
	}
	bit := uint64(1) << (each - 1)
	got := m.pending&bit != 0
	m.pending &^= bit
	return got
}

func inForeground() bool {
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(terminal) }()
	group, err := unix.IoctlGetUint32(terminal, unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

// suspendWith stops this process after the program, for the shell to see. A SIGSTOP away from the
// terminal is left out, since its sender will continue only the program.
func suspendWith(pid int, cause syscall.Signal) {
	if (cause != unix.SIGSTOP || inForeground()) && trap.Thread(pid).Stopped() { // It may have gone on since.
		_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
	}
}

// ExitCode returns the status to exit with. If a signal ended the program, it ends this process too.
func ExitCode(status unix.WaitStatus) int {
	if !status.Signaled() {
		return status.ExitStatus()
	}
	var byDefault [4]uint64 // a struct sigaction, in place of Go's handler
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(status.Signal()), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	runtime.LockOSThread()
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), status.Signal())
	return 128 + int(status.Signal())
}
