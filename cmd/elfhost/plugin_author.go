package main

import "github.com/urfave/cli/v2"

func pluginAuthorCommands() []*cli.Command { return nil }
