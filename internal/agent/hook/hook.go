// Package hook is the process that an agent runs before each tool call. It forwards the agent's
// payload to the daemon and prints the answer. Agents run the call when a hook crashes, stalls or
// prints the wrong thing, so here every failure becomes a denial.
//
// Every call pays for this process's start, so it links no third-party code, JSON package or net.
package hook

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/elfhost/elfhost/internal/agent/denials"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/daemon/state"
)

const (
	// DefaultTimeout leaves a person five minutes to answer, and ends before the time-out that install sets.
	DefaultTimeout = 320 * time.Second
	// inputTimeout bounds the wait for the payload, which an agent sends at once.
	inputTimeout = 10 * time.Second
	// startTimeout and endTimeout end before those that install sets, and before Codex's default second for an end.
	startTimeout = 20 * time.Second
	endTimeout   = 700 * time.Millisecond
	// afterTimeout is short, since the agent waits and the report can as well be left on the disk.
	afterTimeout = 200 * time.Millisecond
	// saveTimeout keeps a stalled disk from holding a denial back until the agent runs the call.
	saveTimeout = time.Second
	// maxPayload is more than the daemon takes. What follows is read only to be dropped, up to maxDropped.
	maxPayload, maxDropped = 33 << 20, 256 << 20

	usage = "usage: elfhost-hook [--dir FOLDER] [--home FOLDER] [--temp FOLDER] [--system] [--timeout DURATION] AGENT"
)

// hook is one run.
type hook struct {
	event   Event
	daemon  socket.Client
	timeout time.Duration
}

// Main answers one event, and returns the status to exit with. It starts program as the daemon, or
// with none, the running program. Even misuse gets a denial and status 0: on status 1 an agent runs the call.
func Main(program string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	const blocks = 2 // With text on standard error, this status blocks in every agent.
	h := hook{daemon: socket.Client{Program: program, Start: true}}
	var answer []byte
	if err := h.configure(args); errors.Is(err, flag.ErrHelp) {
		_, _ = fmt.Fprintln(stderr, usage)
		return blocks
	} else if err != nil {
		answer = h.deny(err)
	} else {
		answer = h.run(stdin)
	}
	if _, err := stdout.Write(answer); err != nil && len(answer) > 0 {
		_, _ = stderr.Write(answer)
		return blocks
	}
	return 0
}

// configure takes flags in any position, and the word "hook" before the agent's name.
func (h *hook) configure(args []string) error {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	dir, home, temp := flags.String("dir", "", ""), flags.String("home", "", ""), flags.String("temp", "", "")
	system := flags.Bool("system", false, "")
	flags.DurationVar(&h.timeout, "timeout", DefaultTimeout, "")
	misuse := flags.Parse(args)
	for ; misuse == nil && flags.NArg() > 0; misuse = flags.Parse(flags.Args()[1:]) {
		if h.event.Agent != "" && h.event.Agent != "hook" {
			misuse = fmt.Errorf("unexpected argument %q", flags.Arg(0))
			break
		}
		h.event.Agent = flags.Arg(0)
	}
	if misuse == nil && (h.event.Agent == "" || h.event.Agent == "hook") {
		misuse = errors.New("the hook's command names no agent")
	}
	h.event.Cwd, _ = os.Getwd() // A folder that is gone is no workspace.
	h.event.ProjectDir = os.Getenv("CLAUDE_PROJECT_DIR")
	if *system { // One command serves every user, and a project can set its environment.
		account, err := state.AccountPlace()
		if err != nil {
			return errors.Join(misuse, err)
		}
		*dir, *home, *temp = string(account.Dir), account.Home, account.Temp[0]
	}
	place, err := state.NewPlace(*dir, *home, *temp)
	if err == nil {
		h.daemon.Place = place
	}
	return errors.Join(misuse, err)
}

// run returns what to print, which for a pass is nothing. It returns within a second of the
// time-out, whatever it is waiting for.
func (h *hook) run(stdin io.Reader) []byte {
	deadline := time.Now().Add(h.timeout)
	var err error
	h.event.Payload, err = within(min(inputTimeout, h.timeout), func(context.Context) ([]byte, error) {
		payload, err := io.ReadAll(io.LimitReader(stdin, maxPayload))
		if len(payload) == maxPayload {
			// An agent that cannot finish writing may take the hook for failed, and ignore its answer.
			_, _ = io.CopyN(io.Discard, stdin, maxDropped)
		}
		return payload, err
	})
	if err != nil {
		return h.deny(fmt.Errorf("the hook's input did not arrive: %w", err))
	}
	switch eventName(h.event.Payload) {
	case "sessionstart":
		return h.notify(startTimeout, true)
	case "sessionend":
		h.daemon.Start = false
		return h.notify(endTimeout, true)
	case "posttooluse", "posttoolusefailure", "aftertool":
		var hasID bool
		h.event.Payload, hasID = report(h.event.Payload)
		h.daemon.Start = false
		return h.notify(afterTimeout, hasID) // Without an ID it holds the call's input, which stays off the disk.
	}
	answer, err := within(time.Until(deadline), h.exchange)
	if err != nil {
		return h.deny(err)
	}
	return answer
}

func (h *hook) mentions(text string) bool { return bytes.Contains(h.event.Payload, []byte(text)) }

// notify sends an event that cannot be denied. If that fails and keep is set, it waits for the daemon on the disk.
func (h *hook) notify(limit time.Duration, keep bool) []byte {
	answer, err := within(limit, h.exchange)
	if err != nil && keep {
		h.save(Missed(h.daemon.Dir), denials.Denial{Input: h.event.encode()})
	}
	return answer
}

// save is best effort, and does nothing if the state folder is unknown or another user's.
func (h *hook) save(folder denials.Folder, entry denials.Denial) {
	if h.daemon.Dir != "" {
		_, _ = within(saveTimeout, func(context.Context) ([]byte, error) { return nil, folder.Save(entry) })
	}
}

// within abandons work that overruns to the process's exit.
func within(limit time.Duration, work func(context.Context) ([]byte, error)) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(context.Background(), limit, fmt.Errorf("nothing came within %s", limit.Round(time.Second/10)))
	defer cancel()
	var result []byte
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
