package main

import "github.com/urfave/cli/v2"

func fleetCommands() []*cli.Command { return nil }
