package daemon

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/plugin/replay"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
)

func (s *Server) pluginRoutes() []route {
	return []route{
		{"POST /v1/plugins", config.RightAdmin, pluginStep(s.install)},
		{"POST /v1/plugins/{name}/promote", config.RightAdmin, pluginStep(s.promote)},
		{"POST /v1/plugins/{name}/rollback", config.RightAdmin, pluginStep(s.rollback)},
		{"DELETE /v1/plugins/{name}", config.RightAdmin, pluginStep(s.remove)},
		{"GET /v1/shadows", config.RightAdmin, s.withLog(s.handleShadows)},
	}
}

func pluginStep(take func(*http.Request) (policy.Vetted, error)) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		plugin, err := take(r)
		if err != nil {
			return api.Errorf(http.StatusUnprocessableEntity, "%v", err)
		}
		return writeJSON(w, plugin)
	}
}

func (s *Server) install(r *http.Request) (policy.Vetted, error) {
	wasm, err := readBody(r)
	if err != nil {
		return policy.Vetted{}, err
	}
	query := r.URL.Query()
	return s.gate.Policy().Install(r.Context(), policy.Installation{
		Module: wasm, Shadow: query.Has("shadow"), DryRun: query.Has("dry_run"),
		Actor: callerOf(r).name, Origin: query.Get("origin"),
	})
}

func (s *Server) promote(r *http.Request) (policy.Vetted, error) {
	return s.gate.Policy().Promote(r.Context(), r.PathValue("name"), callerOf(r).name)
}

func (s *Server) rollback(r *http.Request) (policy.Vetted, error) {
	return s.gate.Policy().Rollback(r.Context(), r.PathValue("name"), callerOf(r).name)
}

func (s *Server) remove(r *http.Request) (policy.Vetted, error) {
	return s.gate.Policy().Remove(r.Context(), r.PathValue("name"), r.URL.Query().Has("shadow"), callerOf(r).name)
}

// handleShadows answers with a report on each shadow plugin.
func (s *Server) handleShadows(ctx context.Context, w http.ResponseWriter, params url.Values) error {
	examples, err := strconv.Atoi(params.Get("examples"))
	if err != nil && params.Has("examples") {
		return api.Errorf(http.StatusBadRequest, "examples must be a number")
	}
	s.gate.Policy().AwaitShadows(ctx)
	records := s.gate.Log().List(ctx, audit.Query{Types: []audit.Type{policy.ShadowJudged}})
	reports, err := replay.Shadows(s.gate.Policy().Status().Plugins, records, examples)
	if err != nil {
		return err
	}
	return writeJSON(w, reports)
}
