package main

import "github.com/urfave/cli/v2"

func guardianCommands() []*cli.Command { return nil }
