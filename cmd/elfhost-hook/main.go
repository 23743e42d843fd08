// Command elfhost-hook is `elfhost hook` as a small program, which starts in a fraction of the time.
// It lies beside elfhost, which it starts as the daemon.
package main

import (
	"os"

	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
)

func main() {
	self, _ := os.Executable() // Without it the daemon cannot be started, and calls are denied.
	os.Exit(hook.Main(socket.Beside(self, "elfhost"), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
