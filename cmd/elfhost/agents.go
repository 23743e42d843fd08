package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy"
)

func agentCommands() []*cli.Command {
	flags := func() []cli.Flag {
		return []cli.Flag{
			&cli.BoolFlag{Name: "dry-run", Usage: "show the change and write nothing"},
			&cli.BoolFlag{Name: "system", Usage: "for every user, in the managed settings under /etc; without AGENT, of all agents"},
		}
	}
	which := "AGENT is one of " + agents.Names() + "."
	return []*cli.Command{
		{
			Name: "install", Usage: "Add the hook to an agent's settings", ArgsUsage: "AGENT", Description: which,
			Flags: flags(), Action: orSystem(withSettings(installHook), installManaged),
		},
		{
			Name: "uninstall", Usage: "Remove the hook from an agent's settings", ArgsUsage: "AGENT", Description: which,
			Flags: flags(), Action: orSystem(withSettings(uninstallHook), uninstallManaged),
		},
		{
			Name: "doctor", Usage: "Check that agents are really guarded in this folder", ArgsUsage: "[AGENT...]",
			Description: which + " Without one, every installed hook is examined.\nExits 1 if something is not guarding, or is failing.",
			Action:      withDaemon(runDoctor),
		},
		scanCommand(),
		hookCommand(),
	}
}

func agentEnv(place state.Place) agents.Env {
	cwd, _ := os.Getwd() // A folder that is gone is no workspace, and holds no settings.
	return agents.Env{Home: place.Home, Cwd: cwd, System: "/etc", Getenv: os.Getenv}
}

// withSettings gives an action the settings of the agent named on the command line.
func withSettings(action func(*cli.Context, *setup.Settings) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.NArg() != 1 {
			return misuse(c, "name one agent: %s", agents.Names())
		}
		agent, err := agents.Lookup(c.Args().First())
		if err != nil {
			return err
		}
		place, err := placeOf(c)
		if err != nil {
			return err
		}
		command, err := setup.NewCommand(place)
		if err != nil {
			return err
		}
		settings, err := setup.Open(agent, agentEnv(place), command)
		if err != nil {
			return err
		}
		return action(c, settings)
	}
}

func installHook(c *cli.Context, settings *setup.Settings) error {
	if err := settings.Install(); err != nil {
		return err
	}
	err := saveSettings(c, settings, "Installed the hook in %s.", "The hook is already installed in %s.")
	if err != nil || c.Bool("dry-run") {
		return err
	}
	// Compiling the plugins now spares the first call the wait. What is wrong with them, doctor reports.
	if rules, err := loadRules(c, policy.Options{Replies: true}); err == nil {
		_ = rules.Close()
	}
	return cmp.Or(say(c, "%s", settings.Setup.NextStep), say(c, "Then run `elfhost doctor` in your project to see that it guards."),
		say(c, "Agents often read harmless system files, such as installed libraries. To let them: elfhost allow system.info"))
}

func uninstallHook(c *cli.Context, settings *setup.Settings) error {
	if err := settings.Uninstall(); err != nil {
		return err
	}
	err := saveSettings(c, settings, "Removed the hook from %s.", "The hook is not installed in %s.")
	if err != nil || c.Bool("dry-run") {
		return err
	}
	return printLeftovers(c)
}

// printLeftovers says what remains of elfhost, and how to remove it.
func printLeftovers(c *cli.Context) error {
	place, err := placeOf(c)
	if err != nil {
		return err
	}
	command, err := setup.NewCommand(place)
	if err != nil {
		return err
	}
	p := newPrinter(c)
	p.line("This leaves behind:")
	for _, leftover := range command.Leftovers(agentEnv(place)) {
		p.line("  %s", leftover)
	}
	return p.flush()
}

func saveSettings(c *cli.Context, settings *setup.Settings, changed, unchanged string) error {
	diff, outcome := settings.Diff(), changed
	if diff == "" {
		outcome = unchanged
	} else if c.Bool("dry-run") {
		p := newPrinter(c)
		p.text(strings.ReplaceAll(diff, "\r\n", "\n") + "Dry run: nothing was written.")
		return p.flush()
	}
	if !c.Bool("dry-run") {
		if err := settings.Save(); err != nil {
			return err
		}
	}
	return say(c, outcome, settings.Setup.File)
}

func namedAgents(c *cli.Context) (named []*agents.Agent, err error) {
	for _, name := range c.Args().Slice() {
		agent, err := agents.Lookup(name)
		if err != nil {
			return nil, err
		}
		named = append(named, agent)
	}
	return named, nil
}

func runDoctor(c *cli.Context, daemon client.Client) error {
	named, err := namedAgents(c)
	if err != nil {
		return err
	}
	command, err := setup.NewCommand(daemon.Place)
	if err != nil {
		return err
	}
	results := doctor.Doctor{Env: agentEnv(daemon.Place), Command: command}.Examine(c.Context, daemon, named)
	p := newPrinter(c)
	var verdict error
	for _, result := range results {
		if p.text(result.String()); result.Status == doctor.Fail {
			verdict = exitCode(1)
		}
	}
	return cmp.Or(p.flush(), verdict)
}
