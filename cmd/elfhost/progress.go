package main

import (
	"fmt"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/plugin/calls"
)

// progressLine reports on standard error once work has taken a while: on a terminal in one line
// that is cleared at the end, and elsewhere in a line now and then.
type progressLine struct {
	out        io.Writer
	clear, end string
	every      time.Duration
	next       time.Time
}

func newProgressLine(c *cli.Context) *progressLine {
	p := &progressLine{out: c.App.ErrWriter, end: "\n", every: 5 * time.Second, next: time.Now().Add(time.Second)}
	if isTerminal(p.out) {
		p.clear, p.end, p.every = "\r\x1b[K", "", 200*time.Millisecond
	}
	return p
}

func (p *progressLine) show(format string, args ...any) {
	if now := time.Now(); now.After(p.next) {
		p.next = now.Add(p.every)
		_, _ = fmt.Fprintf(p.out, p.clear+format+p.end, args...)
	}
}

// calls returns what reports a count of calls, and how far through files they are. The files may be nil.
func (p *progressLine) calls(done string, files *calls.Files) func(int) {
	return func(count int) {
		if percent, known := files.Percent(); known {
			p.show("%d calls %s, %d%%", count, done, percent)
		} else {
			p.show("%d calls %s", count, done)
		}
	}
}

func (p *progressLine) done() { _, _ = io.WriteString(p.out, p.clear) }
