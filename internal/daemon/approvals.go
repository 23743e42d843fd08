package daemon

import (
	"errors"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/permission"
)

func (s *Server) handlePending(w http.ResponseWriter, _ *http.Request) error {
	return writeLines(w, false, each(s.gate.Permissions().Pending()))
}

// handleChannelPending shows a chat platform its own users' requests, for it to put to them.
func (s *Server) handleChannelPending(w http.ResponseWriter, r *http.Request) error {
	return writeLines(w, false, each(slices.DeleteFunc(s.gate.Permissions().Pending(), func(p permission.Pending) bool {
		return p.Channel == nil || p.Channel.Sender == "" || p.Channel.ID != r.PathValue("channel")
	})))
}

func (s *Server) handleWatch(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := s.streamContext(r)
	defer cancel()
	changes := s.gate.Permissions().Watch(ctx)
	return writeLines(w, true, func(yield func(permission.Change, error) bool) {
		for change := range changes {
			if !yield(change, nil) {
				return
			}
		}
	})
}

func (s *Server) handleResolve(w http.ResponseWriter, r *http.Request) error {
	var answer api.Answer
	if err := readJSON(r, &answer); err != nil {
		return err
	}
	result, err := s.resolve(r, answer)
	if err != nil {
		return err
	}
	return writeJSON(w, result)
}

// resolve gives the caller's answer to the request that the path names.
func (s *Server) resolve(r *http.Request, answer api.Answer) (permission.Result, error) {
	if answer.Behavior != permission.Deny && !answer.Expires.IsZero() && time.Now().After(answer.Expires) {
		return permission.Result{}, api.Errorf(http.StatusConflict, "the answer arrived too late to count: answer again")
	}
	answer.By = callerOf(r).name // whatever the body says
	result, err := s.gate.Permissions().Resolve(r.PathValue("id"), answer.Answer)
	if errors.Is(err, permission.ErrNotPending) {
		return result, api.Errorf(http.StatusNotFound, "%v", err)
	} else if err != nil {
		return result, api.Errorf(http.StatusBadRequest, "%v", err)
	}
	return result, nil
}

func each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
