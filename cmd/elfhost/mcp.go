package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/agent/mcp"
	"github.com/elfhost/elfhost/internal/daemon/client"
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
	if !c.Args().Present() {
		return misuse(c, "expected %s", c.Command.ArgsUsage)
	}
	ctx, cancel := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer cancel()
	server := mcp.Server{Command: c.Args().Slice(), Name: c.String("name"), Workspace: c.String("workspace")}
	err := mcp.Guard(ctx, daemon, server, c.App.Reader, c.App.Writer, c.App.ErrWriter)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "elfhost:", err)
		return exitCode(exit.ExitCode())
	}
	return err
}
