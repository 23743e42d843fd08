// Package client is the daemon's API, as Go methods.
package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/text/strictjson"
)

// ErrNotRunning is the error of a client that may not start the daemon.
var ErrNotRunning = socket.ErrNotRunning

// NotAnswering is the error for a daemon that is there and says nothing.
type NotAnswering = socket.NotAnswering

// Client is safe for concurrent use. Its fields are those of [socket.Client].
type Client struct {
	state.Place
	Start, Admin bool
	Patience     time.Duration
	quick        bool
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
	if err := json.UnmarshalRead(response.Body, result, decoding()); err != nil {
		return socket.Lost(ctx, err)
	}
	return nil
}

// doQuickly is Do for a request that the daemon answers at once.
func (c Client) doQuickly(ctx context.Context, method, path string, result any) error {
	c.quick = true
	return c.Do(ctx, method, path, nil, result)
}

// decoding keeps the digits of the numbers in a call, and lets a damaged audit record through to be reported.
func decoding() json.Options {
	return json.JoinOptions(strictjson.ExactNumbers(), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Lines yields the items of the JSON Lines answer to a GET. One that is cut short ends with an error.
func Lines[T any](ctx context.Context, c Client, path string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		response, err := c.Send(ctx, http.MethodGet, path, nil)
		if err == nil {
			err = readLines(ctx, response, func(item T) bool { return yield(item, nil) })
		}
		if err != nil {
			yield(*new(T), err)
		}
	}
}

// readLines passes on a response's items while each returns true, and closes it.
func readLines[T any](ctx context.Context, response *http.Response, each func(T) bool) error {
	defer func() { _ = response.Body.Close() }()
	for decoder := jsontext.NewDecoder(response.Body, decoding()); ; {
		var item T
		switch err := json.UnmarshalDecode(decoder, &item); {
		case err == io.EOF && response.Trailer.Get(api.TrailerError) != "":
			return errors.New(response.Trailer.Get(api.TrailerError))
		case err != nil && err != io.EOF:
			return socket.Lost(ctx, err)
		case err != nil || !each(item):
			return nil
		}
	}
}

// Send is Do for a caller that reads and closes the body itself. A status of 400 or more is an [*api.Error].
func (c Client) Send(ctx context.Context, method, path string, body any) (response *http.Response, err error) {
	payload, raw := body.([]byte)
	if !raw && body != nil {
		if payload, err = json.Marshal(body, jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, err
		}
	}
	stream, err := socket.Client{Place: c.Place, Start: c.Start, Admin: c.Admin, Patience: c.Patience, Quick: c.quick}.Send(ctx, method, path, payload)
	if err != nil {
		return nil, err
	}
	if response, err = http.ReadResponse(stream.Reader, nil); err != nil {
		return nil, errors.Join(socket.Lost(ctx, err), stream.Close())
	}
	response.Body = connectionBody{response.Body, stream.Close}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	var failure struct{ Error, Reason string }
	_ = json.UnmarshalRead(response.Body, &failure, json.MatchCaseInsensitiveNames(true))
	_ = stream.Close()
	return nil, &api.Error{Status: response.StatusCode, Message: cmp.Or(failure.Error, failure.Reason, "the daemon answered "+response.Status)}
}

// connectionBody hangs up when it is closed, instead of reading on to the end.
type connectionBody struct {
	io.Reader
	hangUp func() error
}

func (b connectionBody) Close() error { return b.hangUp() }
