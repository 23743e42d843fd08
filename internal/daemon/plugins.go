package daemon

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/plugin/install"
	"github.com/elfhost/elfhost/internal/policy/shadow"
)

// pluginStep serves one of the operator's steps, in the caller's name.
func (s *Server) pluginStep(take func(install.Installer, *http.Request) (install.Result, error)) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		plugin, err := take(install.Installer{Store: s.gate.Policy(), Audit: s.gate, Actor: callerOf(r).name}, r)
		if err != nil {
			return api.Errorf(http.StatusUnprocessableEntity, "%v", err)
		}
		return writeJSON(w, plugin)
	}
}

func installPlugin(in install.Installer, r *http.Request) (install.Result, error) {
	wasm, err := readBody(r)
	if err != nil {
		return install.Result{}, err
	}
	query := r.URL.Query()
	return in.Install(r.Context(), install.Request{Module: wasm, Shadow: query.Has("shadow"), DryRun: query.Has("dry_run"), Origin: query.Get("origin")})
}

func promotePlugin(in install.Installer, r *http.Request) (install.Result, error) {
	return in.Promote(r.Context(), r.PathValue("name"))
}

func rollbackPlugin(in install.Installer, r *http.Request) (install.Result, error) {
	return in.Rollback(r.Context(), r.PathValue("name"))
}

func removePlugin(in install.Installer, r *http.Request) (install.Result, error) {
	return in.Remove(r.Context(), r.PathValue("name"), r.URL.Query().Has("shadow"))
}

// handleShadows answers with a report on each shadow plugin.
func (s *Server) handleShadows(ctx context.Context, w http.ResponseWriter, params url.Values) error {
	examples, err := strconv.Atoi(params.Get("examples"))
	if err != nil && params.Has("examples") {
		return api.Errorf(http.StatusBadRequest, "examples must be a number")
	}
	s.gate.Policy().Shadows.Flush(ctx)
	records := s.gate.Log().List(ctx, audit.Query{Types: []audit.Type{shadow.Judged}})
	reports, err := shadow.Reports(s.gate.Policy().Status().Plugins, records, examples)
	if err != nil {
		return err
	}
	return writeJSON(w, reports)
}
