package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/text/redact"
)

func daemonCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "serve", Usage: "Run the daemon: all three layers, the audit log and hot reload",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "log-level", Value: "info", Usage: "trace, debug, info, warn or error"},
			&cli.StringFlag{Name: "log-format", Value: "text", Usage: "text or json"},
			&cli.BoolFlag{Name: "on-demand", Hidden: true},
		},
		Action: serve,
	}, {
		Name: "status", Usage: "Show what the daemon enforces, and whatever is wrong",
		Description: "Exits 1 if the daemon is not running, or something is wrong with it.",
		Flags:       []cli.Flag{jsonFlag("print the status as JSON")},
		Action:      withRunningDaemon(status),
	}, {
		Name: "reload", Usage: "Have the daemon read config.toml and the plugins now",
		Description: "Only this accepts that config.toml has gone missing or empty.",
		Action:      withRunningDaemon(reload),
	}, {
		Name: "stop", Usage: "End the daemon; whatever is pending is denied",
		Action: withRunningDaemon(stop),
	}}
}

func serve(c *cli.Context) error {
	place, err := placeOf(c)
	if err := errors.Join(err, wantArgs(c, 0)); err != nil {
		return err
	}
	level, format := hclog.LevelFromString(c.String("log-level")), c.String("log-format")
	if level == hclog.NoLevel || (format != "text" && format != "json") {
		return misuse(c, "unknown log level or format")
	}
	logger := hclog.New(&hclog.LoggerOptions{Output: redact.Writer{To: c.App.ErrWriter}, Level: level, JSONFormat: format == "json"})

	ctx, cancel := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer cancel()
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)
	return daemon.Run(ctx, daemon.Options{Place: place, Logger: logger, OnDemand: c.Bool("on-demand")}, reloads)
}

func reload(c *cli.Context, daemon client.Client) error {
	status, err := daemon.Reload(c.Context)
	if errors.Is(err, client.ErrNotRunning) {
		if forgotten, cause := policy.ForgetVanishedConfig(daemon.Dir); cause != nil {
			return errors.Join(err, cause)
		} else if forgotten {
			return say(c, "The daemon is not running. The earlier config.toml no longer applies.")
		}
	}
	for _, problem := range status.Problems {
		err = errors.Join(err, problem)
	}
	if err != nil {
		return err
	}
	return say(c, "Reloaded: generation %d, %d plugins.", status.Generation, len(status.Plugins))
}

func stop(c *cli.Context, daemon client.Client) error {
	err := daemon.Stop(c.Context)
	if silent, is := errors.AsType[client.NotAnswering](err); is {
		if err := daemon.Kill(c.Context, silent); err != nil {
			return err
		}
		return say(c, "Stopped pid %d, which was not answering.", silent.PID)
	}
	if errors.Is(err, client.ErrNotRunning) {
		return say(c, "The daemon is not running.")
	} else if err != nil {
		return err
	}
	return say(c, "Stopped.")
}
