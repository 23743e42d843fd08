package main

import "github.com/urfave/cli/v2"

func approvalCommands() []*cli.Command { return nil }
