package supervise

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/floor"
	"github.com/elfhost/elfhost/internal/confine/owner"
	"github.com/elfhost/elfhost/internal/confine/trap"
)

// cannotRun is the status that shells give for a program that was found and did not start.
const cannotRun = 126

// Check says why no tree can be supervised here, if none can.
func Check() error {
	if !trap.Supported() {
		return fmt.Errorf("it works on amd64 and arm64, and this is %s", runtime.GOARCH)
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if level := strings.TrimSpace(string(scope)); level > "1" {
		return fmt.Errorf("kernel.yama.ptrace_scope is %s, so a program's system calls cannot be read; it must be 0 or 1", level)
	}
	switch fd, err := trap.Thread(os.Getpid()).Borrow(0); err {
	case unix.EPERM, unix.ENOSYS:
		return errors.New("a container, or a sandbox such as another elfhost run, forbids pidfd_getfd here; in Docker, add --cap-add SYS_PTRACE")
	case nil:
		_ = unix.Close(fd)
	}
	return floor.Check()
}

// Helper returns at once, unless this process was started to become the confined program. Call it first in main.
func Helper() {
	if len(os.Args) < 5 || os.Args[0] != helperName {
		return
	}
	runtime.LockOSThread() // The floor and the filter are this thread's, and exec ends the others.
	ruleset, _ := strconv.Atoi(os.Args[1])
	line, _ := strconv.Atoi(os.Args[2])
	unix.CloseOnExec(ruleset)
	unix.CloseOnExec(line)
	if n, _ := unix.Read(line, make([]byte, 1)); n != 1 { // The supervisor has failed, and says why.
		os.Exit(cannotRun)
	}
	listener, err := -1, floor.Enter(ruleset)
	if err == nil {
		listener, err = trap.Install(filter())
	}
	if err == nil {
		err = unix.Sendmsg(line, []byte{0}, unix.UnixRights(listener), nil, 0)
	}
	if err == nil {
		err = syscall.Exec(os.Args[3], os.Args[4:], os.Environ())
	}
	if err == unix.ENOEXEC { // As in a shell, a file with no #! line is a script.
		err = syscall.Exec("/bin/sh", append([]string{"sh", os.Args[3]}, os.Args[5:]...), os.Environ())
	}
	fmt.Fprintf(os.Stderr, "elfhost: %q cannot be run confined: %v\n", os.Args[4], err)
	os.Exit(cannotRun)
}

// Run runs a program to its end, and ends what that leaves behind. prepare must call [Supervisor.Hide],
// and runs while the program's process starts. store is as for [floor.Floor.Grant].
func (s *Supervisor) Run(argv []string, store string, prepare func() error) (status unix.WaitStatus, err error) {
	program, err := exec.LookPath(argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) { // A shell honours a relative folder on the PATH too.
		return 0, err
	}
	if s.floor, err = floor.New(); err != nil {
		return 0, err
	}
	signals := catchSignals()
	runtime.LockOSThread() // The program is killed when the thread that started it ends.
	pid, line, err := s.spawn(program, argv)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(line) }()
	member := new(groupMember)
	member.start()
	go s.forward(signals, pid, member)
	if err = prepare(); err == nil {
		err = s.floor.Grant(s.hidden.Load(), store)
	}
	if err != nil {
		return 0, err
	}
	others := slices.DeleteFunc(children(), func(child int) bool { return child == pid }) // such as a daemon that prepare started
	defer endAllBut(others)
	if err := s.listen(line, pid); err != nil {
		return 0, err
	}
	return wait(pid)
}

func (s *Supervisor) spawn(program string, argv []string) (pid, line int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, 0, err
	}
	// These copies are inherited under their own numbers, which leaves the user's descriptors as they are.
	ruleset, err1 := unix.Dup(s.floor.Ruleset)
	theirs, err2 := unix.Dup(pair[1])
	// Orphans stay descendants, whose memory may be read and which can be ended.
	if err = errors.Join(err1, err2, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)); err == nil {
		pid, err = syscall.ForkExec("/proc/self/exe", append([]string{helperName, strconv.Itoa(ruleset), strconv.Itoa(theirs), program}, argv...),
			&syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}})
	}
	return pid, pair[0], errors.Join(err, unix.Close(ruleset), unix.Close(theirs), unix.Close(pair[1]))
}

// listen lets the helper go on, and answers the calls of what it becomes.
func (s *Supervisor) listen(line, pid int) error {
	s.owners, s.handlers, s.older = owner.NewRegistry(&s.Folders), handlers(), olderCalls()
	s.made, _ = lru.New[any, struct{}](remembered)
	s.served, _ = lru.New[any, struct{}](remembered)
	s.told, _ = lru.New[string, struct{}](64)
	for fd := range 3 { // Opening /dev/stderr anew is no change to the user's files.
		s.remember(fd, "")
	}
	unix.Umask(0) // Each caller's own is applied.

	control := make([]byte, unix.CmsgSpace(4))
	_, _ = unix.Write(line, []byte{0})
	_, size, _, _, err := unix.Recvmsg(line, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return err // With none, the helper has said why it failed.
	}
	listeners, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return err
	}
	go func() {
		if err := trap.Listen(listeners[0], s.handle); err != nil {
			fmt.Fprintln(os.Stderr, "elfhost: the program's system calls cannot be received:", err)
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}()
	return nil
}

// wait collects orphans until the program ends.
func wait(pid int) (status unix.WaitStatus, err error) {
	for {
		switch ended, err := unix.Wait4(-1, &status, unix.WUNTRACED, nil); {
		case err != nil && err != unix.EINTR:
			return 0, err
		case ended == pid && !status.Stopped():
			return status, nil
		case ended == pid:
			suspendWith(pid, status.StopSignal())
		}
	}
}

func children() (pids []int) {
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		text, _ := os.ReadFile("/proc/self/task/" + thread.Name() + "/children")
		for word := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(word); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// endAllBut kills the rest of the tree, which could open no file without a supervisor.
func endAllBut(spared []int) {
	for more := true; more; {
		more = false
		for _, pid := range children() {
			if !slices.Contains(spared, pid) && unix.Kill(pid, unix.SIGKILL) == nil {
				_, _ = unix.Wait4(pid, nil, 0, nil)
				more = true
			}
		}
	}
}
