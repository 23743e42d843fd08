package daemon

import (
	"net/http"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/config"
)

func (s *Server) inboundRoutes() []route {
	return []route{{"POST /v1/messages", config.RightChat, s.handleMessage}}
}

func (s *Server) handleMessage(w http.ResponseWriter, r *http.Request) error {
	var message elfhost.Message
	if err := readJSON(r, &message); err != nil {
		return err
	}
	delivery, err := s.gate.Receive(r.Context(), message)
	if err != nil {
		return api.Errorf(http.StatusBadRequest, "%v", err)
	}
	return writeJSON(w, delivery)
}
