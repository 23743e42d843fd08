package main

import (
	"errors"
	"io"

	"github.com/urfave/cli/v2"
)

func manCommand() *cli.Command {
	return &cli.Command{
		Name: "man", Usage: "Print the man page",
		Action: func(c *cli.Context) error {
			app, ok := any(newApp()).(interface{ ToManWithSection(int) (string, error) })
			if !ok {
				return errors.New("the build tag urfave_cli_no_docs left the man page out")
			}
			page, err := app.ToManWithSection(1)
			if err == nil {
				_, err = io.WriteString(c.App.Writer, page)
			}
			return err
		},
	}
}
