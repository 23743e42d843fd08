// Command elfhost is a security gate for AI agents' tool calls.
//
// Results go to standard output; errors, progress and logs go to standard error.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/confine"
	"github.com/elfhost/elfhost/internal/confine/trace"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// exitCode ends the program with a status and no message.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprint("exit status ", int(e)) }

func main() {
	confine.Helper()
	trace.Helper()
	app := newApp()
	err := app.RunContext(context.Background(), flagsFirst(app, os.Args))
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "elfhost:", plain.Text(err.Error()))
		os.Exit(1)
	}
}

func newApp() *cli.App {
	plugin := &cli.Command{
		Name: "plugin", Usage: "Write, test, sign, ship, install and roll back plugins",
		Subcommands: slices.Concat([]*cli.Command{pluginListCommand()}, pluginAuthorCommands(), pluginOperatorCommands()),
	}
	app := &cli.App{
		Name: "elfhost", Usage: "a security gate for AI agents' tool calls", Version: api.Version(),
		Flags: placeFlags(),
		Commands: slices.Concat(
			category("Rules", []*cli.Command{checkCommand(), traceCommand(), allowCommand(), rulesCommand(), plugin}, replayCommands()),
			category("Agents", agentCommands(), mcpCommands(), []*cli.Command{undoCommand(), runCommand()}),
			category("Approvals", approvalCommands(), consoleCommands()),
			category("Daemon", daemonCommands(), auditCommands(), guardianCommands(), fleetCommands()),
			[]*cli.Command{versionCommand(), completionCommand(), manCommand()},
		),
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
		Action:                    showHelp,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	setDefaults(app.Commands)
	return app
}

func category(name string, groups ...[]*cli.Command) []*cli.Command {
	commands := slices.Concat(groups...)
	for _, command := range commands {
		command.Category = name
	}
	return commands
}

func versionCommand() *cli.Command {
	return &cli.Command{
		Name: "version", Usage: "Print the version",
		Action: func(c *cli.Context) error {
			_, err := fmt.Fprintf(c.App.Writer, "elfhost %s (plugin ABI %d, %s)\n", api.Version(), sdk.ABI, runtime.Version())
			return err
		},
	}
}
