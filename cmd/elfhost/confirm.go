package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func yesFlag(usage string) cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: usage}
}

// confirmed reports whether --yes is given, or a person at a terminal says yes.
func confirmed(c *cli.Context, question string) bool {
	if c.Bool("yes") || !isTerminal(c.App.Reader) {
		return c.Bool("yes")
	}
	_, _ = fmt.Fprint(c.App.ErrWriter, question, " [y/N] ")
	answer, _ := bufio.NewReader(c.App.Reader).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
