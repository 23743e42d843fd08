package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// startTimeout covers compiling every plugin on a slow machine.
	startTimeout = time.Minute
	pollInterval = 10 * time.Millisecond
	// maxLogBytes is the size past which the daemon's log is moved aside at the next start.
	maxLogBytes = 4 << 20
	// failurePrefix starts what the program prints when it ends with an error.
	failurePrefix = "elfhost: "
)

// start runs a daemon and connects to it. Of the clients that race here, one starts it and the rest wait.
func (c Client) start(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("the daemon did not start in time; see %s", c.Dir.Log()))
	defer cancel()
	lock := flock.New(c.Dir.Join("start.lock"))
	err := c.Dir.CheckSocket()
	if err == nil {
		err = c.Dir.Create()
	}
	if err == nil {
		_, err = lock.TryLockContext(ctx, pollInterval)
	}
	if ctx.Err() != nil {
		return nil, errors.Join(context.Cause(ctx), lock.Close())
	} else if err != nil {
		return nil, fmt.Errorf("the daemon cannot start: %w", err)
	}
	defer func() { _ = lock.Close() }()
	if conn, err := c.dial(ctx); err == nil {
		return conn, nil
	}

	exited, err := c.spawn()
	if err != nil {
		return nil, fmt.Errorf("the daemon cannot start: %w", err)
	}
	for {
		var failure error
		select {
		case failure = <-exited:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pollInterval):
		}
		// A daemon that lost to one started by hand has still left us one.
		if conn, err := c.dial(ctx); err == nil {
			return conn, nil
		} else if failure != nil {
			return nil, fmt.Errorf("the daemon cannot start: %w", failure)
		}
	}
}

// spawn starts the daemon, detached and with none of this process's environment, which an agent
// or a project may have set. The channel says why it ended.
func (c Client) spawn() (<-chan error, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(c.Dir.Log()); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(c.Dir.Log(), c.Dir.Log()+".1")
	}
	log, err := os.OpenFile(c.Dir.Log(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	logStart, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	daemon := exec.Command(program, append(c.Flags(), "serve", "--on-demand")...)
	daemon.Env = []string{"HOME=" + c.Home, "TMPDIR=" + c.Temp[0]}
	daemon.Dir, daemon.Stdout, daemon.Stderr, daemon.SysProcAttr = string(c.Dir), log, log, detached()
	if err := daemon.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- c.lastWords(logStart, daemon.Wait()) }()
	return exited, nil
}

func (c Client) lastWords(logStart int64, exit error) error {
	text, _ := os.ReadFile(c.Dir.Log())
	if _, cause, ok := strings.Cut("\n"+string(text[min(logStart, int64(len(text))):]), "\n"+failurePrefix); ok {
		return errors.New(strings.TrimSpace(cause))
	}
	if int64(len(text)) <= logStart {
		return fmt.Errorf("it ended (%v) and wrote nothing to %s, whose disk may be full", exit, c.Dir.Log())
	}
	return fmt.Errorf("it ended (%v); see %s", exit, c.Dir.Log())
}

// awaitSocketGone gives a daemon that is making way a moment to stop listening.
func (c Client) awaitSocketGone(ctx context.Context) error {
	for range 10 {
		if _, err := os.Stat(c.Dir.Socket()); err != nil {
			break
		}
		time.Sleep(pollInterval)
	}
	return context.Cause(ctx)
}
