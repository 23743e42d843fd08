package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/confine"
	"github.com/elfhost/elfhost/internal/text/plain"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "Run an agent or any program, and hold all that it does to the rules", ArgsUsage: "-- PROGRAM [ARGS...]",
		Description: "Needs Linux 6.12. Exits with the program's status.",
		Flags:       []cli.Flag{&cli.StringFlag{Name: "workspace", Usage: "the project's `FOLDER`", DefaultText: "the current folder"}},
		Before:      wantProgram,
		Action:      runConfined,
	}
}

func wantProgram(c *cli.Context) error {
	if !c.Args().Present() {
		return misuse(c, "expected %s", c.Command.ArgsUsage)
	}
	return nil
}

func runConfined(c *cli.Context) error {
	if err := confine.Check(); err != nil {
		return fmt.Errorf("run is not available, so nothing was started: %w", err)
	}
	options, err := confineOptions(c)
	if err != nil {
		return err
	}
	status, err := confine.Run(c.Context, options)
	if failed, ok := errors.AsType[*exec.Error](err); ok { // The statuses are a shell's.
		code, cause := 126, failed.Err.Error()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			code, cause = 127, "no such program"
		}
		_, _ = fmt.Fprintln(c.App.ErrWriter, "elfhost:", plain.Line(failed.Name+": "+cause))
		return exitCode(code)
	} else if err != nil {
		return err
	}
	return exitCode(status)
}

func confineOptions(c *cli.Context) (o confine.Options, err error) {
	if o.Place, err = placeOf(c); err == nil {
		o.Workspace, err = filepath.Abs(c.String("workspace"))
	}
	if info, missing := os.Stat(o.Workspace); err == nil && (missing != nil || !info.IsDir()) {
		err = fmt.Errorf("the workspace %s is not a folder", o.Workspace)
	}
	o.Argv = c.Args().Slice()
	return o, err
}
