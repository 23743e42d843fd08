package daemon

import (
	"context"
	"net/http"
	"time"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/text/strictjson"
)

func (s *Server) checkRoutes() []route {
	return []route{
		{"POST /v1/check", config.RightCheck, s.handleCheck},
		{"DELETE /v1/sessions/{session}", config.RightCheck, s.handleEndSession},
		{"POST /v1/hook", config.RightCheck, s.handleHook},
		{"POST /v1/run", config.RightCheck, s.handleAct},
		{"POST /v1/guardian/probe", config.RightAdmin, s.handleProbe},
	}
}

// handleCheck answers even a request that it cannot read with a verdict.
func (s *Server) handleCheck(w http.ResponseWriter, r *http.Request) error {
	request, err := readRequest(r)
	if err != nil {
		decision := s.gate.Refuse(err)
		s.metrics.observe(decision, 0)
		writeStatus(w, asAPIError(err).Status, decision)
		return nil
	}
	request.Remote = callerOf(r).remote
	if who := callerOf(r); !who.local {
		request.User = who.name
	}
	return writeJSON(w, s.check(r.Context(), request))
}

func readRequest(r *http.Request) (request elfhost.Request, err error) {
	body, err := readBody(r)
	if err != nil {
		return request, err
	}
	var sent struct {
		elfhost.Request
		Agent any `json:"agent"` // A label, so one that is no text is ignored.
	}
	if err = strictjson.Decode(body, &sent); err == nil {
		request = sent.Request
		request.Agent, _ = sent.Agent.(string)
		err = calls.CheckInput(body, request.Input)
	}
	if err != nil {
		return request, api.Errorf(http.StatusBadRequest, "%v", err)
	}
	return request, nil
}

// check is the way to the gate for every route.
func (s *Server) check(ctx context.Context, request elfhost.Request) elfhost.Decision {
	start := time.Now()
	decision := s.gate.Check(ctx, request)
	s.metrics.observe(decision, time.Since(start))
	return decision
}

func (s *Server) handleEndSession(w http.ResponseWriter, r *http.Request) error {
	s.sessions.End(r.PathValue("session"))
	w.WriteHeader(http.StatusNoContent)
	return nil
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
