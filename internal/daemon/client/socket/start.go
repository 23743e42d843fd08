package socket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	// startTimeout covers compiling every plugin on a slow machine.
	startTimeout = time.Minute
	// maxLogBytes is the size past which the daemon's log is moved aside at the next start.
	maxLogBytes = 4 << 20
	// failurePrefix starts what the program prints when it ends with an error.
	failurePrefix = "elfhost: "
)

// start runs a daemon and connects to it. Of the clients that race here, one starts it and the rest wait.
func (c Client) start(ctx context.Context) (conn io.ReadWriteCloser, err error) {
	if err := c.Dir.CheckSocket(); err != nil {
		return nil, err
	}
	created := c.Dir.Create()
	lock, err := os.OpenFile(c.Dir.Join("start.lock"), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, cmp.Or(created, err)
	}
	defer func() { _ = lock.Close() }()

	var exited <-chan error
	var failure error
	settled := Await(ctx, startTimeout, func() bool {
		select {
		case failure = <-exited:
		default:
		}
		locked := exited == nil && tryLock(lock)
		// This comes after both: whoever won the lock, or the folder, may have left us a daemon.
		if conn, err = dial(c.Dir.Socket()); err != nil && locked {
			exited, failure = c.spawn()
		}
		return err == nil || failure != nil
	})
	switch {
	case !settled:
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("it is taking too long; see %s", c.Dir.Log()))
	case err != nil:
		return nil, failure
	}
	return conn, nil
}

// spawn starts the daemon, detached and with none of this process's environment, which an agent
// or a project may have set. The channel says why it ended.
func (c Client) spawn() (<-chan error, error) {
	program, err := BuildOf(c.Program)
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
	daemon := exec.Command(program.Path, append(c.Flags(), "serve", "--on-demand")...)
	daemon.Env = []string{"HOME=" + c.Home, "TMPDIR=" + c.Temp[0]}
	daemon.Dir, daemon.Stdout, daemon.Stderr, daemon.SysProcAttr = string(c.Dir), log, log, &detached
	if err := daemon.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- c.whyItEnded(logStart, daemon.Wait()) }()
	return exited, nil
}

// whyItEnded finds the daemon's error in what it has logged from logStart on.
func (c Client) whyItEnded(logStart int64, exit error) error {
	text, _ := os.ReadFile(c.Dir.Log())
	if _, cause, ok := strings.Cut("\n"+string(text[min(logStart, int64(len(text))):]), "\n"+failurePrefix); ok {
		return errors.New(strings.TrimSpace(cause))
	}
	if int64(len(text)) <= logStart {
		return fmt.Errorf("it ended (%v) and wrote nothing to %s, whose disk may be full", exit, c.Dir.Log())
	}
	return fmt.Errorf("it ended (%v); see %s", exit, c.Dir.Log())
}
