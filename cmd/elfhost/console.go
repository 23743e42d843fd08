package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/approve/console"
	"github.com/elfhost/elfhost/internal/daemon/client"
)

// openerPatience is how long an opener gets to fail. Some run for as long as the browser does.
const openerPatience = 2 * time.Second

func consoleCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "console", Usage: "Print a one-time login link to the web console, and open it",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "no-open", Usage: "only print the link"}},
		Before: countArgs, Action: withDaemon(openConsole),
	}}
}

func openConsole(c *cli.Context, daemon client.Client) error {
	workspace, _ := os.Getwd() // It only fills in a form.
	link, err := daemon.ConsoleLink(c.Context, workspace)
	if err != nil {
		return err
	}
	if err := say(c, "%s", link); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(c.App.ErrWriter, "The link works once, within %.0f minutes.\n", console.LinkLife.Minutes())
	if c.Bool("no-open") {
		return nil
	}
	if err := openInBrowser(link); err != nil {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "No browser opened (%v): paste the link into one.\n", err)
	}
	return nil
}

func openInBrowser(link string) error {
	opener := exec.Command("xdg-open", link)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", link)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	ended := make(chan error, 1)
	go func() { ended <- opener.Run() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(openerPatience):
		return nil
	}
}
