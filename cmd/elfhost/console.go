package main

import "github.com/urfave/cli/v2"

func consoleCommands() []*cli.Command { return nil }
