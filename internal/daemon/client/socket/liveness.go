package socket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// DefaultPatience allows for a machine that is very busy, since giving up denies a call.
const DefaultPatience = 10 * time.Second

// NotAnswering is the error for a daemon that is there and says nothing.
type NotAnswering struct {
	// PID is 0 if the process is not known.
	PID int
	// NoSocket says that it does not listen: it is starting or stopping, or got stuck in that.
	NoSocket bool
}

func (e NotAnswering) Error() string {
	switch {
	case e.PID == 0:
		return "the daemon is not answering, and its pid cannot be seen from here; end the `elfhost serve` process"
	case e.NoSocket:
		return fmt.Sprintf("the daemon (pid %d) is starting or stopping, and not answering; if that lasts, `elfhost stop` ends it", e.PID)
	}
	return fmt.Sprintf("the daemon (pid %d) is not answering; `elfhost stop` ends it", e.PID)
}

func (c Client) patience() time.Duration { return cmp.Or(c.Patience, DefaultPatience) }

func (c Client) notAnswering() error { return NotAnswering{PID: c.Dir.DaemonPID()} }

// watch calls giveUp if the daemon stops answering before stop is called. A request can wait for
// a person or a compiler, so the daemon is pinged meanwhile, and only a ping has a time limit.
func (c Client) watch(ctx context.Context, giveUp func(error)) (stop func()) {
	if c.Quick {
		timer := time.AfterFunc(c.patience(), func() { giveUp(c.notAnswering()) })
		return func() { timer.Stop() }
	}
	ctx, cancel := context.WithCancel(ctx)
	interval := c.patience() / 3
	timer := time.AfterFunc(interval, func() {
		for ctx.Err() == nil {
			response, err := Client{Place: c.Place, Patience: c.Patience, Quick: true}.Send(ctx, "GET", "/livez", nil)
			if err == nil {
				_ = response.Close()
			}
			// A daemon that is stopping has no socket, and still answers what it has taken.
			if silent, is := errors.AsType[NotAnswering](err); is && !silent.NoSocket && ctx.Err() == nil {
				giveUp(silent)
				return
			}
			select {
			case <-time.After(interval):
			case <-ctx.Done():
			}
		}
	})
	return func() { timer.Stop(); cancel() }
}
