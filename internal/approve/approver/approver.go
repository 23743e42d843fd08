// Package approver asks a person at a terminal about each pending request in turn.
package approver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/permission"
)

// These pauses keep an answer that was meant for one request from allowing the next.
const (
	// quietTime is how long the keyboard must be still before a request is shown.
	quietTime = 250 * time.Millisecond
	// afterAnswer replaces quietTime after an answer, which may be typed twice.
	afterAnswer = 800 * time.Millisecond
	// afterGone replaces quietTime when a request went while it was on show. Whoever was
	// about to answer that one gets time to notice.
	afterGone = 3 * time.Second
	// lateAnswerTime is how long after that the first answer may still be meant for the one that went.
	lateAnswerTime = 15 * time.Second
	// screenLines is how much of a request a small terminal shows above the question.
	screenLines = 20
)

// The ways in which [Terminal.Run] ends badly.
var (
	ErrStopped  = errors.New("the daemon stopped, which denied whatever was pending")
	ErrNoAnswer = errors.New("the input ended with nothing answered; a script can use `elfhost approve ID`")
)

// Terminal is a person's keyboard and screen, and the requests to put to them.
type Terminal struct {
	In  io.Reader
	Out io.Writer
	// Changes is as from [permission.Manager.Watch].
	Changes <-chan permission.Change
	Resolve func(id string, answer permission.Answer) (permission.Result, error)
}

// dialogue is the state of one Run.
type dialogue struct {
	Terminal
	keyboard *keyboard
	queue    []permission.Pending
	// asking says that the first in the queue is on show. At any other time input is thrown away.
	asking   bool
	line     []byte
	quiet    time.Duration
	answered bool
	// goneAt is when a request went while on show, until the person next presses Enter.
	goneAt time.Time
}

// Run asks until the input or the changes end. A run that answered nothing is an error, so that
// a script which pipes in a "y" does not take that for an approval.
func (t Terminal) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d := &dialogue{Terminal: t, keyboard: newKeyboard(ctx, t.In), quiet: quietTime}
	d.say("Waiting for requests. Ctrl-C leaves them to other approvers.\n")
	for {
		var err error
		if !d.asking && len(d.queue) > 0 {
			err = d.askNext(ctx)
		} else {
			err = d.await(ctx)
		}
		switch {
		case errors.Is(err, io.EOF) && d.answered:
			return nil
		case errors.Is(err, io.EOF):
			return ErrNoAnswer
		case err != nil:
			return err
		}
	}
}

func (d *dialogue) await(ctx context.Context) error {
	select {
	case change, open := <-d.Changes:
		return d.applyChange(change, open)
	case keys, open := <-d.keyboard.keys:
		if !open {
			return io.EOF
		}
		d.typed(keys)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *dialogue) applyChange(change permission.Change, open bool) error {
	if !open {
		return ErrStopped
	}
	if change.Result == nil {
		d.queue = append(d.queue, change.Pending)
		return nil
	}
	if d.asking && d.queue[0].ID == change.ID {
		d.say("\nRequest %s is gone: %s\n", change.ID, plain.Line(change.Result.Reason))
		d.asking, d.quiet, d.goneAt = false, afterGone, time.Now()
	}
	d.queue = slices.DeleteFunc(d.queue, func(p permission.Pending) bool { return p.ID == change.ID })
	return nil
}

// askNext shows the oldest request, once all that was typed before it has been thrown away.
func (d *dialogue) askNext(ctx context.Context) error {
	if err := d.keyboard.drain(ctx, d.quiet, d.typed); err != nil {
		return err
	}
	for caughtUp := false; !caughtUp; {
		select {
		case change, open := <-d.Changes:
			if err := d.applyChange(change, open); err != nil {
				return err
			}
		default:
			caughtUp = true
		}
	}
	d.quiet, d.line = quietTime, nil
	if d.asking = len(d.queue) > 0; d.asking {
		d.say("\n%s\n%s", Show(d.queue[0]), reminder(d.queue[0]))
		d.question()
	}
	return nil
}

// reminder is for a request whose start and flags may have scrolled away.
func reminder(request permission.Pending) string {
	const columns = 80
	lines := 1
	for line := range strings.Lines(request.Prompt) {
		lines += 1 + len(line)/columns
	}
	if lines <= screenLines {
		return ""
	}
	text := fmt.Sprintf("This request starts about %d lines up: read it from there.\n", lines)
	for _, ask := range request.Asks {
		text += plain.Line("Flagged: "+ask.Reason+" ("+ask.Rule+")") + "\n"
	}
	return text
}

func (d *dialogue) question() {
	choices := "yes or no"
	if d.queue[0].Rememberable {
		choices = "yes, no, or session (to allow this tool until the session ends)"
	}
	d.say("Allow request %s? Type %s, then Enter: ", d.queue[0].ID, choices)
}

// maxLineBytes is longer than any answer. More of a line is not kept, and makes it no answer.
const maxLineBytes = 64

func (d *dialogue) typed(keys []byte) {
	for _, key := range keys {
		switch {
		case !d.asking && (key == '\n' || key == '\r'):
			d.goneAt = time.Time{} // That was the late answer.
		case !d.asking:
		case key == '\n':
			line := string(d.line)
			d.line = nil
			d.answer(line)
		case len(d.line) <= maxLineBytes:
			d.line = append(d.line, key)
		}
	}
}

func (d *dialogue) answer(line string) {
	request := d.queue[0]
	choices := map[string]permission.Behavior{"y": permission.Allow, "yes": permission.Allow, "n": permission.Deny, "no": permission.Deny}
	if request.Rememberable {
		choices["session"] = permission.AllowSession
	}
	behavior, ok := choices[strings.ToLower(strings.TrimSpace(line))]
	if !ok || len(line) > maxLineBytes {
		d.question()
		return
	}
	if time.Since(d.goneAt) < lateAnswerTime {
		d.goneAt, d.asking, d.quiet = time.Time{}, false, afterAnswer
		d.say("Not answered: the request before this one went a moment ago, and you may have meant that one.\n")
		return
	}
	d.asking, d.quiet = false, afterAnswer
	result, err := d.Resolve(request.ID, permission.Answer{Behavior: behavior})
	if err != nil { // The request is asked about again, unless the changes say that it is gone.
		d.say("Not answered: %s\n", plain.Line(err.Error()))
		return
	}
	d.answered, d.queue = true, d.queue[1:]
	d.say("%s\n", Summary(request.ID, behavior, result))
}

// say ignores errors: the approver's own answers are all that can approve.
func (d *dialogue) say(format string, args ...any) { _, _ = fmt.Fprintf(d.Out, format, args...) }

// Show is a whole request as a terminal shows it.
func Show(request permission.Pending) string {
	left := max(time.Until(request.Deadline), 0).Round(time.Second)
	return plain.Text(fmt.Sprintf("Request %s, denied in %s unless answered:\n%s", request.ID, left, request.Prompt))
}

// Summary says what came of an answer.
func Summary(id string, wanted permission.Behavior, result permission.Result) string {
	what := "allowed"
	switch {
	case result.Outcome == permission.Denied:
		what = "denied"
	case result.Outcome != permission.Granted:
		what = "denied all the same: " + result.Reason
	case result.Behavior == permission.AllowSession:
		what = "allowed, and so is this tool until the session ends"
	case result.Behavior == permission.Always:
		what = "allowed, and so is this exact call until the session ends"
	case wanted != permission.Allow:
		what = "allowed this once: an answer is not remembered for a flagged call, or without a session"
	}
	return plain.Line("Request " + id + " is " + what + ".")
}
