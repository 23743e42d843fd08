package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/elfhost/elfhost/internal/daemon/client/socket"
)

const (
	// stopTimeout covers draining the requests and flushing the log.
	stopTimeout = 30 * time.Second
	// signalTimeout is how long a daemon that did not answer has to end, after each signal.
	signalTimeout = time.Second
)

// Stop ends the daemon, and returns when it has let go of the state folder.
func (c Client) Stop(ctx context.Context) error {
	pid := c.Dir.DaemonPID()
	var err error
	socket.Await(ctx, cmp.Or(c.Patience, socket.DefaultPatience), func() bool { // One that is starting or stopping may only be slow.
		err = c.doQuickly(ctx, http.MethodPost, "/v1/stop", nil)
		silent, _ := errors.AsType[NotAnswering](err)
		return !silent.NoSocket
	})
	if err != nil {
		return err
	}
	lock := flock.New(c.Dir.Lock(), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	stopped := socket.Await(ctx, stopTimeout, func() bool {
		free, err := lock.TryLock()
		// A hook may have started the next daemon already.
		return free || errors.Is(err, os.ErrNotExist) || c.Ping(ctx) == nil
	})
	if !stopped {
		return NotAnswering{PID: pid}
	}
	return nil
}

// Kill ends a daemon that does not answer. It first gets a chance to flush its log.
func (c Client) Kill(ctx context.Context, silent NotAnswering) error {
	if silent.PID == 0 {
		return silent
	}
	gone := func() bool { return c.Dir.DaemonPID() != silent.PID }
	process, err := os.FindProcess(silent.PID)
	if err != nil || gone() {
		return err
	}
	if socket.Terminate(process) == nil && socket.Await(ctx, signalTimeout, gone) {
		return nil
	}
	if err := process.Kill(); err != nil && !gone() {
		return fmt.Errorf("the daemon (pid %d) cannot be ended: %w", silent.PID, err)
	}
	if !socket.Await(ctx, signalTimeout, gone) {
		return fmt.Errorf("the daemon (pid %d) has been killed, but is still there; it may be waiting for a disk", silent.PID)
	}
	return nil
}
