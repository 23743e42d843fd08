//go:build unix

package client

import "syscall"

// detached keeps the daemon alive when the agent ends the hook's process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
