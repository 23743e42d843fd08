// Package socket sends requests to the daemon's Unix socket, starts the daemon when it is absent,
// and notices when it is frozen. The small hook program links it, so it does without third-party
// code and without net, which loads the C library at every start.
package socket

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

// ErrNotRunning is the error of a client that may not start the daemon.
var ErrNotRunning = errors.New("the daemon is not running; `elfhost serve` starts it")

const (
	// maxUpgrades bounds how often one request waits for the daemon to be replaced.
	maxUpgrades  = 3
	pollInterval = 10 * time.Millisecond
)

// Client makes one connection a request, and is safe for concurrent use.
type Client struct {
	state.Place
	// Start starts the daemon if it is absent, and replaces one that a client started from an older build.
	Start bool
	// Program is the file to start as the daemon. The default is the running program's.
	Program string
	// Admin sends the admin token, without which a client can only check calls and read the status.
	Admin bool
	// Patience is how long the daemon has to show that it is alive. The default is 10 s.
	Patience time.Duration
	// Quick says that the daemon answers the request at once, so that Patience limits the request itself.
	Quick bool
}

// Response is an HTTP response, still unread from its status line on.
type Response struct {
	*bufio.Reader
	Status int
	// Close hangs up, without reading on to the end.
	Close func() error
}

// Send makes an HTTP request, and returns when the response begins. The caller closes that.
func (c Client) Send(ctx context.Context, method, path string, body []byte) (Response, error) {
	for upgrades := 0; ; upgrades++ {
		response, err := c.roundTrip(ctx, method, path, body)
		if response.Status != StatusUpgrading || upgrades == maxUpgrades {
			return response, err
		}
		_ = response.Close()
		// The daemon that is making way needs a moment to stop listening.
		Await(ctx, 10*pollInterval, func() bool { _, err := os.Stat(c.Dir.Socket()); return err != nil })
	}
}

func (c Client) roundTrip(ctx context.Context, method, path string, body []byte) (Response, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return Response{}, err
	}
	headers, err := c.headers()
	if err != nil {
		return Response{}, errors.Join(err, conn.Close())
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer c.watch(ctx, giveUp)()
	detach := context.AfterFunc(ctx, func() { _ = conn.Close() })
	response := Response{Reader: bufio.NewReader(conn), Close: func() error { detach(); giveUp(nil); return conn.Close() }}

	head := fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: elfhost\r\nConnection: close\r\nContent-Length: %d\r\n%s\r\n", method, path, len(body), headers)
	// The daemon may refuse a request before it has read it all; the response says why.
	_, writeErr := conn.Write(append(head, body...))
	line, err := response.Peek(len("HTTP/1.1 200"))
	if err == nil {
		response.Status, err = strconv.Atoi(string(line[len("HTTP/1.1 "):]))
	}
	if err != nil {
		err = Lost(ctx, errors.Join(writeErr, err))
		_ = response.Close()
	}
	return response, err
}

// headers is called after connecting, since each daemon has a token of its own.
func (c Client) headers() (lines string, err error) {
	if build, err := BuildOf(c.Program); c.Start && err == nil {
		lines = HeaderBuild + ": " + build.String() + "\r\n"
	}
	if !c.Admin {
		return lines, nil
	}
	token, err := os.ReadFile(c.Dir.AdminToken())
	return lines + "Authorization: Bearer " + string(token) + "\r\n", err
}

func (c Client) connect(ctx context.Context) (conn io.ReadWriteCloser, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// The queue of a daemon that takes no connections fills up.
	if !Await(ctx, c.patience(), func() bool { conn, err = dial(c.Dir.Socket()); return !errors.Is(err, syscall.EAGAIN) }) {
		return nil, cmp.Or(context.Cause(ctx), c.notAnswering())
	}
	switch {
	case err == nil:
		return conn, nil
	case c.Start:
		if conn, err = c.start(ctx); err != nil {
			err = fmt.Errorf("the daemon cannot start: %w", err)
		}
		return conn, err
	case errors.Is(err, os.ErrPermission):
		return nil, err
	}
	if pid := c.Dir.DaemonPID(); pid != 0 {
		return nil, NotAnswering{PID: pid, NoSocket: true}
	}
	return nil, ErrNotRunning
}

// Lost explains an error in reading a response.
func Lost(ctx context.Context, err error) error {
	return cmp.Or(context.Cause(ctx), fmt.Errorf("the connection to the daemon was lost: %w", err))
}

// Await reports whether a condition comes to hold within the limit.
func Await(ctx context.Context, limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(pollInterval) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
