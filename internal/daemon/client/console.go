package client

import (
	"context"
	"net/http"

	"github.com/elfhost/elfhost/internal/daemon/api"
)

// ConsoleLink has the daemon serve the console, and returns a one-time login link to it.
func (c Client) ConsoleLink(ctx context.Context, workspace string) (string, error) {
	var link api.ConsoleLink
	err := c.Do(ctx, http.MethodPost, "/v1/console", api.ConsoleRequest{Workspace: workspace}, &link)
	return link.URL, err
}
