package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/elfhost/elfhost/internal/daemon/api"
)

// Copies lists what can be put back, oldest first. Without all, only the latest routine edits are among it.
func (c Client) Copies(ctx context.Context, all bool) ([]api.Copies, error) {
	return collect[api.Copies](ctx, c, fmt.Sprint("/v1/undo?all=", all))
}

// PlanRestore says what putting back a record's copies would do. The record may be "last".
func (c Client) PlanRestore(ctx context.Context, record string) (plan api.Restore, err error) {
	err = c.Do(ctx, http.MethodGet, "/v1/undo/"+url.PathEscape(record), nil, &plan)
	return plan, err
}

// Restore puts back the copies with this ID.
func (c Client) Restore(ctx context.Context, id int64) (done api.Restore, err error) {
	err = c.Do(ctx, http.MethodPost, fmt.Sprint("/v1/undo/", id), nil, &done)
	return done, err
}

// Forget removes a record's copies. The record may be "last" or "all".
func (c Client) Forget(ctx context.Context, record string) (forgotten api.Forgotten, err error) {
	err = c.Do(ctx, http.MethodDelete, "/v1/undo/"+url.PathEscape(record), nil, &forgotten)
	return forgotten, err
}
