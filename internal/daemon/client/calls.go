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

// Ping returns nil if the daemon serves, whatever else is wrong with it.
func (c Client) Ping(ctx context.Context) error {
	return c.doQuickly(ctx, http.MethodGet, "/livez", nil)
}

// Status returns the daemon's state.
func (c Client) Status(ctx context.Context) (status api.Status, err error) {
	err = c.doQuickly(ctx, http.MethodGet, "/v1/status", &status)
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

// ConsoleLink has the daemon serve the console, and returns a one-time login link to it.
func (c Client) ConsoleLink(ctx context.Context, workspace string) (string, error) {
	var link api.ConsoleLink
	err := c.Do(ctx, http.MethodPost, "/v1/console", api.ConsoleRequest{Workspace: workspace}, &link)
	return link.URL, err
}
