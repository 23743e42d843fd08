package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/approve/approver"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/permission"
)

func approvalCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name: "pending", Usage: "Show the requests that wait for a person",
			Flags:  []cli.Flag{jsonFlag("print one object a line")},
			Before: countArgs, Action: withRunningDaemon(listPending),
		},
		{
			Name: "approve", Usage: "Allow a pending request or, with no ID, wait for requests and ask about each", ArgsUsage: "[ID]",
			Flags:  []cli.Flag{&cli.BoolFlag{Name: "session", Usage: "also allow this tool until the session ends"}},
			Action: withDaemon(approve),
		},
		{
			Name: "deny", Usage: "Deny a pending request", ArgsUsage: "ID",
			Flags: []cli.Flag{&cli.StringFlag{Name: "message", Usage: "`TEXT` that tells the agent why, or what to do instead"}},
			Action: withDaemon(func(c *cli.Context, daemon client.Client) error {
				return answerRequest(c, daemon, permission.Answer{Behavior: permission.Deny, Message: c.String("message")})
			}),
		},
		userCommand(),
	}
}

func listPending(c *cli.Context, daemon client.Client) error {
	requests, err := daemon.Pending(c.Context)
	if err != nil && !errors.Is(err, client.ErrNotRunning) { // Nothing is pending without a daemon.
		return err
	}
	if c.Bool("json") {
		return printList(c, requests, nil, nil)
	}
	if len(requests) == 0 {
		return say(c, "Nothing is pending.")
	}
	p := newPrinter(c)
	for _, request := range requests {
		p.text(approver.Show(request) + "\n\n")
	}
	p.line("Answer with `elfhost approve ID` or `elfhost deny ID`.")
	return p.flush()
}

func approve(c *cli.Context, daemon client.Client) error {
	switch {
	case c.Bool("session") && c.NArg() == 0:
		return misuse(c, "--session needs an ID")
	case c.Bool("session"):
		return answerRequest(c, daemon, permission.Answer{Behavior: permission.AllowSession})
	case c.NArg() > 0:
		return answerRequest(c, daemon, permission.Answer{Behavior: permission.Allow})
	}
	ctx, cancel := context.WithCancel(c.Context)
	defer cancel()
	changes, err := daemon.Watch(ctx)
	if err != nil {
		return err
	}
	daemon.Start = false
	return approver.Terminal{
		In: c.App.Reader, Out: c.App.Writer, Changes: changes,
		Resolve: func(id string, answer permission.Answer) (permission.Result, error) {
			return daemon.Resolve(ctx, id, answer)
		},
	}.Run(ctx)
}

func answerRequest(c *cli.Context, daemon client.Client, answer permission.Answer) error {
	id := strings.ToLower(strings.TrimSpace(c.Args().First()))
	if c.NArg() != 1 || id == "" {
		return misuse(c, "expected one ID from `elfhost pending`")
	}
	daemon.Start = false // A new daemon would have nothing pending.
	result, err := daemon.Resolve(c.Context, id, answer)
	if errors.Is(err, client.ErrNotRunning) {
		return errors.New("no such request is pending: the daemon is not running")
	} else if err != nil {
		return err
	}
	if result.Outcome != permission.Granted && result.Outcome != permission.Denied {
		return fmt.Errorf("the request was denied: %s", result.Reason)
	}
	return say(c, "%s", approver.Summary(id, answer.Behavior, result))
}
