package main

import "github.com/urfave/cli/v2"

func replayCommands() []*cli.Command { return nil }
