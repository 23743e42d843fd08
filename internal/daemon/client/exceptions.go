package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/exception"
)

// Fix returns the narrow fix for the call in a record, which is named by its number or as "last".
func (c Client) Fix(ctx context.Context, record string) (fix exception.Fix, err error) {
	err = c.Do(ctx, http.MethodGet, "/v1/fixes/"+url.PathEscape(record), nil, &fix)
	return fix, err
}

// Allow adds exceptions, which are in force when it returns.
func (c Client) Allow(ctx context.Context, request api.Allow) (grants []exception.Grant, err error) {
	err = c.Do(ctx, http.MethodPost, "/v1/exceptions", request, &grants)
	return grants, err
}

// Exceptions lists those in force.
func (c Client) Exceptions(ctx context.Context) (grants []exception.Grant, err error) {
	err = c.Do(ctx, http.MethodGet, "/v1/exceptions", nil, &grants)
	return grants, err
}

// Revoke removes the exception with this ID.
func (c Client) Revoke(ctx context.Context, id string) (grant exception.Grant, err error) {
	err = c.Do(ctx, http.MethodDelete, "/v1/exceptions/"+url.PathEscape(id), nil, &grant)
	return grant, err
}
