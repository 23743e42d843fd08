package main

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/hook"
)

// hookCommand answers even its own misuse with a denial and status 0: on status 1 an agent runs the call.
func hookCommand() *cli.Command {
	return &cli.Command{
		Name: "hook", Usage: "Answer one event from an agent, on standard input", ArgsUsage: "AGENT",
		Description: "Agents run this; `elfhost install` sets that up. A pass prints nothing, and any failure prints a denial.",
		Flags: []cli.Flag{
			&cli.DurationFlag{Name: "timeout", Value: hook.DefaultTimeout, Usage: "deny after this long; keep it below the agent's own time-out"},
		},
		OnUsageError: func(c *cli.Context, err error, _ bool) error { return refuseCall(c, err) },
		Action:       runHook,
	}
}

func runHook(c *cli.Context) error {
	place, err := placeOf(c)
	if err != nil {
		return refuseCall(c, err)
	}
	if err := wantArgs(c, 1); err != nil {
		return refuseCall(c, err)
	}
	h := hook.Hook{
		Agent: c.Args().First(), Dir: place.Dir, Env: agentEnv(place),
		Daemon: hook.Connect(place), Timeout: c.Duration("timeout"),
	}
	return printAnswer(c, h.Run(c.Context, c.App.Reader))
}

// refuseCall looks for the agent's name itself, as the arguments may not have been parsed.
func refuseCall(c *cli.Context, cause error) error {
	var h hook.Hook
	if place, err := placeOf(c); err == nil {
		h.Dir = place.Dir
	}
	for _, agent := range agents.All() {
		if slices.Contains(os.Args, agent.Name()) {
			h.Agent = agent.Name()
		}
	}
	return printAnswer(c, h.Refuse(cause))
}

func printAnswer(c *cli.Context, answer []byte) error {
	if len(answer) == 0 {
		return nil
	}
	if _, err := c.App.Writer.Write(answer); err != nil {
		_, _ = c.App.ErrWriter.Write(answer)
		return exitCode(2) // With text on standard error, this blocks in every agent.
	}
	return nil
}
