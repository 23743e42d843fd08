package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy"
)

// orSystem runs one action for the user's own settings, and another with --system.
func orSystem(own, system cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.Bool("system") {
			return system(c)
		}
		return own(c)
	}
}

// editManaged edits in memory the managed settings of the agents named, or of all. So an error leaves every file as it is.
func editManaged(c *cli.Context, edit func(*setup.Settings) error) (all []*setup.Settings, err error) {
	named, err := namedAgents(c)
	if err != nil {
		return nil, err
	} else if len(named) == 0 {
		named = agents.All
	}
	if os.Geteuid() != 0 && !c.Bool("dry-run") {
		return nil, errors.New("only root can change the agents' managed settings; run this with sudo")
	}
	command, err := setup.NewCommand(state.Place{})
	if err != nil {
		return nil, err
	}
	for _, agent := range named {
		settings, err := setup.OpenManaged(agent, agentEnv(command.Place), command)
		if err == nil {
			err = edit(settings)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, settings)
	}
	return all, nil
}

func installManaged(c *cli.Context) error {
	all, err := editManaged(c, (*setup.Settings).Install)
	for _, settings := range all {
		if err == nil {
			err = saveSettings(c, settings, "Installed the hook for every user in %s.", "The hook is already installed in %s.")
		}
		if limit := settings.Setup.Limit; err == nil && limit != "" {
			err = say(c, "  %s", limit)
		}
	}
	if err != nil || c.Bool("dry-run") {
		return err
	}
	if _, missing := os.Lstat(policy.SystemFolder); missing != nil {
		err = say(c, "Each user's own config.toml can still loosen the rules. To prevent that, create %s.", policy.SystemFolder)
	}
	return cmp.Or(err, say(c, "Running sessions need a restart. Then `elfhost doctor`, run as a user, shows that the hook guards."))
}

func uninstallManaged(c *cli.Context) error {
	all, err := editManaged(c, (*setup.Settings).Uninstall)
	for _, settings := range all {
		if err == nil {
			err = saveSettings(c, settings, "Removed the hook from %s.", "The hook is not installed in %s.")
		}
	}
	if _, missing := os.Lstat(policy.SystemFolder); err != nil || missing != nil {
		return err
	}
	return say(c, "This leaves %s in force, and each user's own hooks and state folder.", policy.SystemFolder)
}
