package daemon

import (
	"net/http"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/permission"
)

func (s *Server) hookRoutes() []route {
	return []route{
		{"POST /v1/hook", config.RightCheck, s.handleHook},
		{"POST /v1/guardian/probe", config.RightAdmin, s.handleProbe},
	}
}

// handleHook checks a call from an agent that has a permission prompt of its own. That prompt is
// the third layer, unless the config sets a mode: then elfhost's approvers take its place.
func (s *Server) handleHook(w http.ResponseWriter, r *http.Request) error {
	if !callerOf(r).local {
		return api.Errorf(http.StatusForbidden, "hooks use the socket; use /v1/check from elsewhere")
	}
	var request agents.Request
	if err := readJSON(r, &request); err != nil {
		return writeJSON(w, s.refuse(err))
	}
	takenOver := s.config().Permission.Mode != ""
	decision := s.check(r.Context(), elfhost.Request{
		Call: request.Call, Session: request.Session, Safe: request.Safe,
		Mode: permission.BypassPermissions, CanAsk: request.CanAsk && !takenOver,
	})
	return writeJSON(w, decision)
}

// handleProbe tries the guardian's model from here, where keys and addresses may differ from a terminal's.
func (s *Server) handleProbe(w http.ResponseWriter, r *http.Request) error {
	if err := s.gate.Policy().Current().Guardian.Probe(r.Context()); err != nil {
		return api.Errorf(http.StatusBadGateway, "%v", err)
	}
	allowWrites(w, writeTimeout)
	w.WriteHeader(http.StatusNoContent)
	return nil
}
