package client

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the daemon alive when the agent's console closes.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
