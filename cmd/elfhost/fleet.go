package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// maxReplicas is JetStream's limit.
const maxReplicas = 5

func fleetCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "fleet", Usage: "Roll rules out to many machines over NATS JetStream",
		Description: "These commands connect with the [fleet] section of config.toml, which must hold an operator's credentials.",
		Subcommands: withArgCounts([]*cli.Command{{
			Name: "init", Usage: "Create the fleet's streams and bucket, or change their settings",
			Description: "Run again, it changes only what is given.",
			Flags: []cli.Flag{
				&cli.IntFlag{Name: "replicas", Usage: "keep `N` copies, on as many servers", DefaultText: "1"},
				&cli.StringFlag{Name: "max-age", Usage: "keep audit records for this `TIME`", DefaultText: "90d"},
				&cli.StringFlag{Name: "max-size", Usage: "keep at most this `SIZE` of audit records, such as 500GB", DefaultText: "no limit"},
			},
			Action: initFleet,
		}, publishCommand(), rollbackCommand(), {
			Name: "status", Usage: "List each node's release, health, last contact and audit lag",
			Flags:  []cli.Flag{jsonFlag("print a line of JSON for each node")},
			Action: fleetStatus,
		}}),
	}}
}

// operate connects to the fleet's broker for as long as action takes.
func operate(c *cli.Context, action func(*fleet.Operator) error) error {
	place, err := placeOf(c)
	if err != nil {
		return err
	}
	operator, err := fleet.Connect(policy.Options{Place: place}, func(err error) { warn(c, "elfhost: warning: %v", err) })
	if err != nil {
		return err
	}
	defer operator.Close()
	return action(operator)
}

func initFleet(c *cli.Context) error {
	var age config.Duration
	var size config.Size
	replicas := c.Int("replicas")
	if err := age.UnmarshalText([]byte(c.String("max-age"))); err != nil && c.IsSet("max-age") {
		return misuse(c, "--max-age: %v", err)
	} else if err := size.UnmarshalText([]byte(c.String("max-size"))); err != nil && c.IsSet("max-size") {
		return misuse(c, "--max-size: %v", err)
	} else if c.IsSet("replicas") && (replicas < 1 || replicas > maxReplicas) {
		return misuse(c, "--replicas must be from 1 to %d", maxReplicas)
	}
	return operate(c, func(operator *fleet.Operator) error {
		s, err := operator.Init(c.Context, fleet.Storage{Replicas: replicas, MaxAge: age.Duration, MaxBytes: size.Bytes})
		if err != nil {
			return err
		}
		bound := fmt.Sprintf("%.4g days", s.MaxAge.Hours()/24)
		if s.MaxBytes > 0 {
			bound += " or " + humanize.Bytes(uint64(s.MaxBytes))
		}
		return say(c, "The fleet is ready. Replicas: %d. Audit records kept: %s.", s.Replicas, bound)
	})
}
