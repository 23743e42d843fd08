package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon/api"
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
	err = c.prompt().Do(ctx, http.MethodGet, "/v1/status", nil, &status)
	return status, err
}

// Reload has the daemon read the state folder now, and returns the state after that.
func (c Client) Reload(ctx context.Context) (status api.Status, err error) {
	err = c.Do(ctx, http.MethodPost, "/v1/reload", nil, &status)
	return status, err
}

// Refresh is Reload, except that a config.toml which has gone missing or empty stays a problem.
func (c Client) Refresh(ctx context.Context) (status api.Status, err error) {
	err = c.Do(ctx, http.MethodPost, "/v1/reload?keep_config", nil, &status)
	return status, err
}
