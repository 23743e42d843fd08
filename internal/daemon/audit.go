package daemon

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
)

// withLog gives a handler the request's parameters, a log that is up to date, and a context that ends when the daemon stops.
func (s *Server) withLog(handle func(context.Context, http.ResponseWriter, url.Values) error) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		if s.gate.Log() == nil {
			return api.Errorf(http.StatusNotFound, "this daemon keeps no audit log")
		}
		params, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return api.Errorf(http.StatusBadRequest, "%v", err)
		}
		ctx, cancel := s.streamContext(r)
		defer cancel()
		s.applyMissedEvents(ctx)
		_ = s.recordDenials(ctx) // watchDenials logs a failure, and tries again.
		return handle(ctx, w, params)
	}
}

// handleAudit sends records as they are stored, so that the client can check their hashes.
func (s *Server) handleAudit(follow bool) func(http.ResponseWriter, *http.Request) error {
	return s.withLog(func(ctx context.Context, w http.ResponseWriter, params url.Values) error {
		q, err := api.ParseAuditQuery(params, time.Now())
		if err != nil {
			return api.Errorf(http.StatusBadRequest, "%v", err)
		}
		q.Brief = true
		read := (*audit.Log).List
		if follow {
			read = (*audit.Log).Follow
		}
		return writeLines(w, follow, func(yield func(jsontext.Value, error) bool) {
			for record, err := range read(s.gate.Log(), ctx, q) {
				if !yield(record.Raw, whyCutShort(err)) {
					return
				}
			}
		})
	})
}

func (s *Server) handleAuditVerify(ctx context.Context, w http.ResponseWriter, params url.Values) error {
	for name, values := range params {
		if name != "head" {
			return api.Errorf(http.StatusBadRequest, "%s: the only parameter is head", name)
		} else if err := api.CheckHead(values[0]); err != nil {
			return api.Errorf(http.StatusBadRequest, "%v", err)
		}
	}
	outcome, err := api.NewVerification(s.gate.Log().Verify(ctx, params.Get("head")))
	if err != nil {
		return whyCutShort(err)
	}
	return writeJSON(w, outcome)
}

// whyCutShort words a cancellation for a client that is still there to hear it.
func whyCutShort(err error) error {
	if errors.Is(err, context.Canceled) {
		return api.Errorf(http.StatusServiceUnavailable, "the daemon stopped")
	}
	return err
}
