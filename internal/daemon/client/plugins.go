package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/elfhost/elfhost/internal/plugin/install"
	"github.com/elfhost/elfhost/internal/plugin/replay"
)

// InstallPlugin has the daemon check a module and, unless it is a dry run, put it in force.
func (c Client) InstallPlugin(ctx context.Context, in install.Request) (plugin install.Result, err error) {
	query := url.Values{"origin": {in.Origin}}
	if in.Shadow {
		query.Set("shadow", "")
	}
	if in.DryRun {
		query.Set("dry_run", "")
	}
	err = c.Do(ctx, http.MethodPost, "/v1/plugins?"+query.Encode(), in.Module, &plugin)
	return plugin, err
}

// PromotePlugin enforces a shadow plugin.
func (c Client) PromotePlugin(ctx context.Context, name string) (install.Result, error) {
	return c.changePlugin(ctx, http.MethodPost, name, "/promote")
}

// RollbackPlugin enforces the version before.
func (c Client) RollbackPlugin(ctx context.Context, name string) (install.Result, error) {
	return c.changePlugin(ctx, http.MethodPost, name, "/rollback")
}

// RemovePlugin takes a plugin out of force, or out of shadow.
func (c Client) RemovePlugin(ctx context.Context, name string, shadow bool) (install.Result, error) {
	if shadow {
		return c.changePlugin(ctx, http.MethodDelete, name, "?shadow")
	}
	return c.changePlugin(ctx, http.MethodDelete, name, "")
}

// ShadowReports sums up what each shadow plugin would have changed, with so many examples for each rule.
func (c Client) ShadowReports(ctx context.Context, examples int) (reports []*replay.Report, err error) {
	err = c.Do(ctx, http.MethodGet, fmt.Sprint("/v1/shadows?examples=", examples), nil, &reports)
	return reports, err
}

func (c Client) changePlugin(ctx context.Context, method, name, suffix string) (plugin install.Result, err error) {
	if strings.Trim(name, ".") == "" || strings.ContainsAny(name, `/\`) {
		return plugin, fmt.Errorf("invalid name %q: give a plugin's name, not a path", name)
	}
	err = c.Do(ctx, method, "/v1/plugins/"+url.PathEscape(name)+suffix, nil, &plugin)
	return plugin, err
}
