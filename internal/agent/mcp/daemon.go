package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Server is an MCP server to guard.
type Server struct {
	// Command starts the server, unless URL says where it runs already.
	Command []string
	URL     string
	// HeaderFiles hold the HTTP headers for URL, one a line.
	HeaderFiles []string
	// Name and Workspace may be empty, and are then worked out from Command or URL.
	Name, Workspace string
}

// Guard runs a server behind a proxy, as one session of the daemon's, until it exits. A server that
// fails gives an [*os/exec.ExitError].
func Guard(ctx context.Context, daemon client.Client, server Server, stdin io.Reader, stdout, stderr io.Writer) error {
	name := cmp.Or(server.Name, defaultName(server.Command))
	var remote *endpoint
	var args []string
	var err error
	if server.URL == "" {
		args = server.Command[1:]
	} else if remote, err = newEndpoint(server.URL, server.HeaderFiles); err != nil {
		return err
	} else {
		name = cmp.Or(server.Name, remote.name())
	}
	if !validName(name) {
		return errors.New("--name takes letters, digits, '-' and single '_' between them")
	}
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	if server.Workspace != "" && !filepath.IsAbs(server.Workspace) {
		server.Workspace = filepath.Join(cwd, server.Workspace)
	}
	// The server takes "~" from the environment that it inherits, whatever --home says.
	place := daemon.Place
	home, _ := os.UserHomeDir()
	place.Home = cmp.Or(home, place.Home)

	daemon.Admin = false
	session := "mcp-" + name + "-" + rand.Text()[:8]
	defer endSession(daemon, session)
	p := &proxy{
		name: name, logger: hclog.New(&hclog.LoggerOptions{Name: "elfhost", Output: stderr}),
		folders: newFolders(&policy.ToolAnalyser{Place: place}, args, cwd, place.Home, server.Workspace),
		check: func(ctx context.Context, call sdk.Call) (bool, string) {
			// The agent has prompted for the call already, unless config sets a mode.
			decision, err := daemon.Check(ctx, elfhost.Request{Call: call, Session: session, Agent: "mcp", Mode: permission.BypassPermissions})
			if err != nil {
				return false, hook.Failure(err)
			}
			if decision.Allowed() {
				return true, decision.Advice
			}
			return false, decision.String()
		},
	}
	// A first start compiles the rules, which no call should have to wait for.
	if _, err := daemon.Status(ctx); err != nil {
		p.logger.Error("calls are denied until the daemon runs", "error", err)
	}
	if remote != nil {
		return p.runRemote(ctx, remote, stdin, stdout)
	}
	return p.run(ctx, server.Command, stdin, stdout, stderr)
}

func endSession(daemon client.Client, session string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	daemon.Start = false
	_ = daemon.EndSession(ctx, session) // A daemon that is gone remembers nothing.
}
