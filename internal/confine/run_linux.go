package confine

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/elfhost/elfhost/internal/confine/supervise"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Check says why no program can be confined here, if none can.
func Check() error { return supervise.Check() }

// Helper is [supervise.Helper].
func Helper() { supervise.Helper() }

// Run runs a program confined, and returns its exit status.
func Run(ctx context.Context, o Options) (int, error) {
	if err := checkOwnSandbox(o.Argv, o.Home, o.Workspace); err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	s := &supervise.Supervisor{Folders: sdk.Effects{Workspace: realPath(o.Workspace)}, Sockets: map[string]func(net.Conn){}}
	for _, temp := range o.Temp {
		s.Folders.Temp = append(s.Folders.Temp, realPath(temp))
	}
	// The gate's programs can do no more than check calls here, and the hook is one of them.
	for _, program := range []string{self, socket.Beside(self, "elfhost-hook")} {
		if info, err := os.Stat(program); err == nil {
			s.Unjudged = append(s.Unjudged, info)
		}
	}
	d := newDaemon(o, s, "run-"+strings.ToLower(rand.Text()[:10]))
	s.Judge = d.judge
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	status, err := s.Run(o.Argv, o.Dir.Join("run"), func() error {
		if err := d.start(ctx); err != nil {
			return err
		}
		go d.refresh(ctx)
		s.Sockets[realPath(os.Getenv("SSH_AUTH_SOCK"))] = nil
		s.Sockets[realPath(o.Dir.Socket())] = d.serveChecks
		return nil
	})
	if err != nil {
		return 0, err
	}
	return supervise.ExitCode(status), nil
}

func realPath(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	return name
}
