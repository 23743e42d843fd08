package main

import (
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy"
)

func placeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "dir", Usage: "the state `FOLDER`", DefaultText: "$ELFHOST_DIR, or ~/.elfhost"},
		&cli.StringFlag{Name: "home", Usage: "the home `FOLDER` that rules speak of", DefaultText: "$HOME"},
		&cli.StringFlag{Name: "temp", Usage: "the temporary `FOLDER` that rules speak of", DefaultText: "$TMPDIR"},
	}
}

func placeOf(c *cli.Context) (state.Place, error) {
	return state.NewPlace(c.String("dir"), c.String("home"), c.String("temp"))
}

// operatorPatience lets a command say within five seconds that the daemon is stuck.
const operatorPatience = 3 * time.Second

// withDaemon gives an action an operator's client, which starts the daemon if it is absent.
func withDaemon(action func(*cli.Context, client.Client) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		place, err := placeOf(c)
		if err != nil {
			return err
		}
		return action(c, client.Client{Place: place, Start: true, Admin: true, Patience: operatorPatience})
	}
}

// withRunningDaemon is withDaemon for a command that has no business starting one. It writes
// nothing in the state folder, so root can use it on any user's.
func withRunningDaemon(action func(*cli.Context, client.Client) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		place, err := state.Locate(c.String("dir"), c.String("home"), c.String("temp"))
		if err != nil {
			return err
		}
		return action(c, client.Client{Place: place, Admin: true, Patience: operatorPatience})
	}
}

// withRules gives an action the state folder's firewall, in this process. A config or plugin that does not load is an error.
func withRules(action func(*cli.Context, *policy.Generation) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		rules, err := loadRules(c, policy.Options{})
		if err != nil {
			return err
		}
		defer func() { _ = rules.Close() }()
		if err := rules.Err(); err != nil {
			return err
		}
		return action(c, rules)
	}
}

// loadRules returns the rules even if some files have problems. The caller closes them.
func loadRules(c *cli.Context, options policy.Options) (_ *policy.Generation, err error) {
	if options.Place, err = placeOf(c); err != nil {
		return nil, err
	}
	_ = options.Dir.Create() // Only the compilation cache needs it.
	level := hclog.Warn
	if c.Bool("explain") {
		level = hclog.Debug
	}
	options.Logger = hclog.New(&hclog.LoggerOptions{Output: c.App.ErrWriter, Level: level, DisableTime: true})
	return policy.Load(c.Context, options)
}
