package client

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the daemon alive when the agent's console closes.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// terminate kills the process, since Windows has no gentler signal.
func terminate(process *os.Process) error { return process.Kill() }
