// Package client talks to the daemon over its socket, and starts it when it is absent.
package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/daemon/state"
)

// ErrNotRunning is the error of a client that may not start the daemon.
var ErrNotRunning = errors.New("the daemon is not running; `elfhost serve` starts it")

// maxUpgrades bounds how often one request waits for the daemon to be replaced.
const maxUpgrades = 3

// Client makes one connection a request, and is safe for concurrent use.
type Client struct {
	state.Place
	// Start starts the daemon if it is absent, and replaces one that a client started from an older build.
	Start bool
	// Admin sends the admin token, without which a client can only check calls and read the status.
	Admin bool
	// Patience is how long the daemon has to show that it is alive. The default is 10 s.
	Patience time.Duration

	expectsPrompt bool
}

// Do sends body as JSON, or as it is if it is a []byte, and decodes the answer into result. Either may be nil.
func (c Client) Do(ctx context.Context, method, path string, body, result any) error {
	response, err := c.Send(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if result == nil {
		return nil
	}
	if err := json.NewDecoder(response.Body).Decode(result); err != nil {
		return lost(ctx, err)
	}
	return nil
}

// Lines yields the items of a JSON Lines answer. One that is cut short ends with an error.
func Lines[T any](ctx context.Context, c Client, path string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		response, err := c.Send(ctx, http.MethodGet, path, nil)
		if err != nil {
			yield(none, err)
			return
		}
		defer func() { _ = response.Body.Close() }()
		for decoder := json.NewDecoder(response.Body); ; {
			var item T
			if err := decoder.Decode(&item); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				yield(none, lost(ctx, err))
				return
			}
			if !yield(item, nil) {
				return
			}
		}
		if cause := response.Trailer.Get(api.TrailerError); cause != "" {
			yield(none, errors.New(cause))
		}
	}
}

// Send is Do for a caller that reads and closes the body itself. A status of 400 or more is an [*api.Error].
func (c Client) Send(ctx context.Context, method, path string, body any) (*http.Response, error) {
	payload, raw := body.([]byte)
	if !raw && body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	for upgrades := 0; ; upgrades++ {
		response, err := c.roundTrip(ctx, method, path, payload)
		if err != nil || response.StatusCode < http.StatusBadRequest {
			return response, err
		}
		failure := readFailure(response)
		if failure.Status != socket.StatusUpgrading || upgrades == maxUpgrades {
			return nil, failure
		}
		if err := c.awaitSocketGone(ctx); err != nil {
			return nil, err
		}
	}
}

// roundTrip does without http.Transport, whose goroutines a hook would pay for on every call.
func (c Client) roundTrip(ctx context.Context, method, path string, payload []byte) (*http.Response, error) {
	request, err := http.NewRequest(method, "http://elfhost"+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer c.watch(ctx, giveUp)()
	detach := context.AfterFunc(ctx, func() { _ = conn.Close() })
	hangUp := func() error { detach(); giveUp(nil); return conn.Close() }
	if err := c.identify(request); err != nil {
		return nil, errors.Join(err, hangUp())
	}
	// The daemon may refuse a request before it has read it all; the answer says why.
	writeErr := request.Write(conn)
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		err = lost(ctx, errors.Join(writeErr, err))
		_ = hangUp()
		return nil, err
	}
	response.Body = connectionBody{response.Body, hangUp}
	return response, nil
}

func (c Client) identify(request *http.Request) error {
	if c.Start {
		if build, err := socket.BuildOf(""); err == nil {
			request.Header.Set(socket.HeaderBuild, build.String())
		}
	}
	if !c.Admin {
		return nil
	}
	token, err := os.ReadFile(c.Dir.AdminToken())
	request.Header.Set("Authorization", "Bearer "+string(token))
	return err
}

func (c Client) connect(ctx context.Context) (conn net.Conn, err error) {
	// The queue of a daemon that takes no connections fills up.
	if !await(ctx, c.patience(), func() bool { conn, err = c.dial(ctx); return !errors.Is(err, syscall.EAGAIN) }) {
		return nil, cmp.Or(context.Cause(ctx), c.notAnswering())
	}
	switch {
	case err == nil:
		return conn, nil
	case c.Start:
		return c.start(ctx)
	case errors.Is(err, os.ErrPermission), ctx.Err() != nil:
		return nil, err
	}
	if pid := c.Dir.DaemonPID(); pid != 0 {
		return nil, NotAnswering{PID: pid, NoSocket: true}
	}
	return nil, ErrNotRunning
}

func (c Client) dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", c.Dir.Socket())
}

// connectionBody hangs up when it is closed, instead of reading on to the end.
type connectionBody struct {
	io.Reader
	hangUp func() error
}

func (b connectionBody) Close() error { return b.hangUp() }

func readFailure(response *http.Response) *api.Error {
	defer func() { _ = response.Body.Close() }()
	var body struct{ Error, Reason string }
	_ = json.NewDecoder(response.Body).Decode(&body)
	return &api.Error{Status: response.StatusCode, Message: cmp.Or(body.Error, body.Reason, "the daemon answered "+response.Status)}
}

func lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("the connection to the daemon was lost: %w", err)
}
