package daemon

import (
	"net/http"
	"os"
	"strings"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// handleHealth names the failing parts and no causes, since it takes no token.
func (s *Server) handleHealth(w http.ResponseWriter, r *http.Request) error {
	if parts := s.status().FailingParts(); len(parts) > 0 {
		return api.Errorf(http.StatusServiceUnavailable, "failing: %s; `elfhost status` says why", strings.Join(parts, ", "))
	}
	return s.handleLiveness(w, r)
}

func (s *Server) handleLiveness(w http.ResponseWriter, _ *http.Request) error {
	if s.stopping.Err() != nil {
		return api.Errorf(http.StatusServiceUnavailable, "the daemon is stopping")
	}
	return writeJSON(w, map[string]string{"status": "ok"})
}

func (s *Server) handleStatus(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, s.status())
}

func (s *Server) handleReload(w http.ResponseWriter, r *http.Request) error {
	reload := s.gate.Reload
	if r.URL.Query().Has("keep_config") {
		reload = s.gate.Policy().Refresh
	}
	_ = reload(r.Context()) // The status lists the problems.
	return writeJSON(w, s.status())
}

func (s *Server) handleStop(w http.ResponseWriter, _ *http.Request) error {
	s.stop()
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *Server) status() api.Status {
	c := s.config()
	status := api.Status{
		Version: api.Version(), PID: os.Getpid(), Started: s.started, Status: s.gate.Policy().Status(),
		Observe: c.Firewall.Observe, Mode: c.Permission.Mode, Pending: len(s.gate.Permissions().Pending()),
		Guardian: s.gate.Policy().Current().Guardian.Health(), Services: s.services.list(), Projects: s.gate.Policy().ProjectProblems(),
		RulesOff: s.gate.Policy().Current().SwitchedOff(),
	}
	if log := s.gate.Log(); log != nil {
		status.Audit = log.Stats()
	}
	if exporter := s.exporter.Load(); exporter != nil {
		status.Export = new(exporter.Stats())
	}
	return status
}

// config returns the config in force.
func (s *Server) config() *config.Config { return s.gate.Policy().Current().Config }
