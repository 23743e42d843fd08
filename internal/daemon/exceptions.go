package daemon

import (
	"context"
	"net/http"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/exception"
)

// fixOf returns the narrow fix for the call in a record, which is named by its number or as "last".
func (s *Server) fixOf(ctx context.Context, name string) (exception.Fix, error) {
	if s.gate.Log() == nil {
		return exception.Fix{}, api.Errorf(http.StatusNotFound, "this daemon keeps no audit log")
	}
	_ = s.recordDenials(ctx) // watchDenials logs a failure, and tries again.
	record, err := exception.Find(ctx, s.gate.Log(), name)
	if err != nil {
		return exception.Fix{}, api.Errorf(http.StatusNotFound, "%v", err)
	}
	return exception.ForRecord(record, s.config()), nil
}

func (s *Server) handleFix(w http.ResponseWriter, r *http.Request) error {
	fix, err := s.fixOf(r.Context(), r.PathValue("record"))
	if err != nil {
		return err
	}
	return writeJSON(w, fix)
}
