package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/gofrs/flock"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/api"
)

// Check puts a call through all three layers.
func (c Client) Check(ctx context.Context, request elfhost.Request) (decision elfhost.Decision, err error) {
	err = c.Do(ctx, http.MethodPost, "/v1/check", request, &decision)
	return decision, err
}

// EndSession clears what the daemon remembers of a session.
func (c Client) EndSession(ctx context.Context, session string) error {
	return c.Do(ctx, http.MethodDelete, "/v1/sessions/"+url.PathEscape(session), nil, nil)
}

// Status returns the daemon's state.
func (c Client) Status(ctx context.Context) (status api.Status, err error) {
	err = c.Do(ctx, http.MethodGet, "/v1/status", nil, &status)
	return status, err
}

// Reload has the daemon read the state folder now, and returns the state after that.
func (c Client) Reload(ctx context.Context) (status api.Status, err error) {
	err = c.Do(ctx, http.MethodPost, "/v1/reload", nil, &status)
	return status, err
}

// Stop ends the daemon, and returns when it has let go of the state folder.
func (c Client) Stop(ctx context.Context) error {
	if err := c.Do(ctx, http.MethodPost, "/v1/stop", nil, nil); err != nil {
		return err
	}
	lock := flock.New(c.Dir.Lock())
	defer func() { _ = lock.Close() }()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for ctx.Err() == nil {
		if free, err := lock.TryLock(); free || err != nil {
			return err
		}
		// A hook may have started the next daemon already.
		if c.Do(ctx, http.MethodGet, "/healthz", nil, nil) == nil {
			return nil
		}
		time.Sleep(pollInterval)
	}
	return errors.New("the daemon is still stopping")
}
