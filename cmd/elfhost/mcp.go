package main

import "github.com/urfave/cli/v2"

func mcpCommands() []*cli.Command { return nil }
