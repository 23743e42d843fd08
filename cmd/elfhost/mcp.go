package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/mcp"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func mcpCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "mcp", Usage: "Run an MCP server, and check its tool calls and resource reads", ArgsUsage: "-- SERVER [ARGS...]",
		Description: "Exits with the server's status.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "the server's `NAME` in mcp__NAME__TOOL", DefaultText: "taken from its command"},
			&cli.StringFlag{Name: "workspace", Usage: "the project's `FOLDER`", DefaultText: "this folder, or the server's first"},
		},
		Action: withDaemon(proxyMCP),
	}}
}

func proxyMCP(c *cli.Context, daemon client.Client) error {
	proxy, err := newProxy(c)
	if err != nil {
		return err
	}
	daemon.Admin = false
	session := mcpSession{daemon, "mcp-" + proxy.Name + "-" + rand.Text()[:8]}
	defer session.end(c.Context)
	proxy.Checker = session
	// A first start compiles the rules, which no call should have to wait for.
	if _, err := daemon.Status(c.Context); err != nil {
		proxy.Logger.Error("calls are denied until the daemon runs", "error", err)
	}
	ctx, cancel := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer cancel()
	err = proxy.Run(ctx, c.Args().Slice(), c.App.Reader, c.App.Writer, c.App.ErrWriter)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		proxy.Logger.Error(err.Error())
		return exitCode(exit.ExitCode())
	}
	return err
}

func newProxy(c *cli.Context) (*mcp.Proxy, error) {
	if !c.Args().Present() {
		return nil, misuse(c, "expected %s", c.Command.ArgsUsage)
	}
	name := cmp.Or(c.String("name"), mcp.DefaultName(c.Args().Slice()))
	if !mcp.ValidName(name) {
		return nil, misuse(c, "a name is letters, digits, '-' and single '_' between them")
	}
	place, err := placeOf(c)
	cwd, cwdErr := os.Getwd()
	if err := errors.Join(err, cwdErr); err != nil {
		return nil, err
	}
	// The server takes "~" from the environment that it inherits, whatever --home says.
	if home, err := os.UserHomeDir(); err == nil {
		place.Home = home
	}
	workspace := c.String("workspace")
	if workspace != "" && !filepath.IsAbs(workspace) {
		workspace = filepath.Join(cwd, workspace)
	}
	return &mcp.Proxy{
		Name: name, Logger: hclog.New(&hclog.LoggerOptions{Name: "elfhost", Output: c.App.ErrWriter}),
		Folders: mcp.NewFolders(&policy.ToolAnalyser{Place: place}, c.Args().Tail(), cwd, place.Home, workspace),
	}, nil
}

// mcpSession has the daemon decide one proxy's calls.
type mcpSession struct {
	daemon client.Client
	id     string
}

func (s mcpSession) Check(ctx context.Context, call sdk.Call) (allowed bool, reason string) {
	// The agent has prompted for the call already, unless config sets a mode.
	decision, err := s.daemon.Check(ctx, elfhost.Request{Call: call, Session: s.id, Mode: permission.BypassPermissions})
	if err != nil {
		return false, fmt.Sprintf("elfhost could not check this call, so it is denied: %v. Tell the user to run `elfhost doctor`.", err)
	}
	return decision.Allowed(), decision.String()
}

func (s mcpSession) end(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	s.daemon.Start = false
	_ = s.daemon.EndSession(ctx, s.id) // A daemon that is gone remembers nothing.
}
