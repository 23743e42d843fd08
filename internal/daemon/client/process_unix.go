//go:build unix

package client

import (
	"errors"
	"os"
	"syscall"
)

// detached keeps the daemon alive when the agent ends the hook's process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// terminate asks a process to end, and resumes it in case it is suspended.
func terminate(process *os.Process) error {
	return errors.Join(process.Signal(syscall.SIGTERM), process.Signal(syscall.SIGCONT))
}
