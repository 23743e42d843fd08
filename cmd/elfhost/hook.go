package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/agent/hook"
)

// hookCommand declares its flags for the help alone. The hook reads the arguments itself, as it does in elfhost-hook.
func hookCommand() *cli.Command {
	run := func(c *cli.Context) error {
		return exitCode(hook.Main("", os.Args[1:], c.App.Reader, c.App.Writer, c.App.ErrWriter))
	}
	return &cli.Command{
		Name: "hook", Usage: "Answer one event from an agent, on standard input", ArgsUsage: "AGENT",
		Description: "Agents run this, or the faster elfhost-hook; `elfhost install` sets that up. A pass prints nothing, and any failure prints a denial.",
		Flags: []cli.Flag{
			&cli.DurationFlag{Name: "timeout", Value: hook.DefaultTimeout, Usage: "deny after this long; keep it below the agent's own time-out"},
			&cli.BoolFlag{Name: "system", Usage: "use .elfhost in the account's home folder, whatever flags and variables say"},
		},
		OnUsageError: func(c *cli.Context, _ error, _ bool) error { return run(c) },
		Action:       run,
	}
}
