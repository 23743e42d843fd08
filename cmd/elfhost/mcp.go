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
		Name: "mcp", Usage: "Run or connect to an MCP server, and check its tool calls and resource reads", ArgsUsage: "-- SERVER [ARGS...] | --url URL",
		Description: "Exits with the server's status.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "url", Usage: "the `URL` of a Streamable HTTP server, in place of a command"},
			&cli.StringSliceFlag{Name: "header-file", Usage: "a `FILE` of headers for --url, each line as in Name: value"},
			&cli.StringFlag{Name: "name", Usage: "the server's `NAME` in mcp__NAME__TOOL", DefaultText: "taken from its command or host"},
			&cli.StringFlag{Name: "workspace", Usage: "the project's `FOLDER`", DefaultText: "this folder, or the server's first"},
		},
		Action: withDaemon(proxyMCP),
	}}
}

func proxyMCP(c *cli.Context, daemon client.Client) error {
	server := mcp.Server{
		Command: c.Args().Slice(), URL: c.String("url"), HeaderFiles: c.StringSlice("header-file"),
		Name: c.String("name"), Workspace: c.String("workspace"),
	}
	if c.Args().Present() == (server.URL != "") {
		return misuse(c, "expected -- SERVER [ARGS...] or --url URL, and not both")
	}
	if server.URL == "" && len(server.HeaderFiles) > 0 {
		return misuse(c, "--header-file goes with --url")
	}
	ctx, cancel := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer cancel()
	err := mcp.Guard(ctx, daemon, server, c.App.Reader, c.App.Writer, c.App.ErrWriter)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "elfhost:", err)
		return exitCode(exit.ExitCode())
	}
	return err
}
