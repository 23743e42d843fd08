package main

import "github.com/urfave/cli/v2"

func pluginOperatorCommands() []*cli.Command { return nil }
