package socket

import (
	"io"
	"net"
	"os"
	"syscall"
)

const detachedProcess = 0x8

// detached keeps the daemon alive when the agent's console closes.
var detached = syscall.SysProcAttr{CreationFlags: detachedProcess | syscall.CREATE_NEW_PROCESS_GROUP}

// dial can use net, which needs no C library on Windows.
func dial(path string) (io.ReadWriteCloser, error) { return net.Dial("unix", path) }

// tryLock lets every client start a daemon. All but one of those find the folder taken, and exit.
func tryLock(*os.File) bool { return true }

// Terminate kills the process, since Windows has no gentler signal.
func Terminate(process *os.Process) error { return process.Kill() }
