package daemon

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon/api"
)

// handleAct judges a system call for elfhost run. An act with no program only asks for the rules.
func (s *Server) handleAct(w http.ResponseWriter, r *http.Request) error {
	if !callerOf(r).local {
		return api.Errorf(http.StatusForbidden, "elfhost run uses the socket")
	}
	body, err := readBody(r)
	if err != nil {
		return err
	}
	var act api.Act
	if err := json.Unmarshal(body, &act, jsontext.AllowInvalidUTF8(true)); err != nil { // File names need not be UTF-8.
		return api.Errorf(http.StatusBadRequest, "%v", err)
	}
	var answer api.ActAnswer
	if act.Program != "" {
		answer.Decision = s.check(r.Context(), elfhost.Request{Call: act.Call(), Session: act.Session})
	}
	if generation := s.gate.Policy().Status().Since.UnixNano(); generation != act.Generation {
		answer.Rules = &api.RunRules{Generation: generation, Hidden: s.gate.Policy().Current().Hidden(act.Workspace), Home: s.Home}
	}
	return writeJSON(w, answer)
}
