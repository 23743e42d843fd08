package daemon

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy"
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

func (s *Server) handleExceptions(w http.ResponseWriter, r *http.Request) error {
	return s.editExceptions(w, r, func(context.Context, *policy.Editor) (any, error) {
		return append(exception.OnceIn(s.Dir).List(), exception.Grants(s.config().Allow)...), nil
	})
}

// editExceptions answers with what edit returns. It sees config.toml as it stands now, and nothing reloads meanwhile.
func (s *Server) editExceptions(w http.ResponseWriter, r *http.Request, edit func(context.Context, *policy.Editor) (any, error)) error {
	var answer any
	if err := s.gate.Policy().Edit(r.Context(), func(ctx context.Context, e *policy.Editor) (err error) {
		answer, err = edit(ctx, e)
		return err
	}); err != nil {
		return api.Errorf(http.StatusUnprocessableEntity, "%v", err)
	}
	return writeJSON(w, answer)
}

func (s *Server) handleAllow(w http.ResponseWriter, r *http.Request) error {
	var request api.Allow
	if err := readJSON(r, &request); err != nil {
		return err
	}
	if !slices.Contains(exception.Scopes(), request.Scope) {
		return api.Errorf(http.StatusBadRequest, "scope is one of %q", exception.Scopes())
	}
	return s.editExceptions(w, r, func(ctx context.Context, e *policy.Editor) (_ any, err error) {
		var fix exception.Fix
		if request.Rule != "" {
			fix = exception.ForRule(request.Rule, request.Project, request.Scope, s.config())
		} else if fix, err = s.fixOf(ctx, fmt.Sprint(request.Record)); err != nil {
			return nil, err
		}
		grants, err := s.allow(ctx, e, fix, request.Scope)
		for _, grant := range grants {
			s.gate.Record(grant.Event(audit.ExceptionAdded, callerOf(r).name, fix.Record))
		}
		return grants, err
	})
}

// allow returns the exceptions that it added. Those that config.toml holds already are left out.
func (s *Server) allow(ctx context.Context, e *policy.Editor, fix exception.Fix, scope exception.Scope) ([]exception.Grant, error) {
	entries, err := fix.In(scope)
	if err != nil {
		return nil, err
	}
	if scope == exception.Once {
		grant, err := exception.OnceIn(s.Dir).Add(fix)
		if err != nil {
			return nil, err
		}
		return []exception.Grant{grant}, nil
	}
	c, err := e.Config()
	if err != nil {
		return nil, err
	}
	if entries = slices.DeleteFunc(entries, c.Allow.Has); len(entries) == 0 {
		return nil, nil
	}
	text, err := c.With(entries)
	if err != nil {
		return nil, err
	}
	if err := e.PutConfig(ctx, text); err != nil {
		return nil, err
	}
	return exception.Grants(entries), nil
}

func (s *Server) handleRevoke(w http.ResponseWriter, r *http.Request) error {
	return s.editExceptions(w, r, func(ctx context.Context, e *policy.Editor) (any, error) {
		grant, err := s.revoke(ctx, e, r.PathValue("id"))
		if err == nil {
			s.gate.Record(grant.Event(audit.ExceptionRevoked, callerOf(r).name, 0))
		}
		return grant, err
	})
}

func (s *Server) revoke(ctx context.Context, e *policy.Editor, id string) (revoked exception.Grant, err error) {
	waiting := exception.OnceIn(s.Dir)
	for _, grant := range waiting.List() {
		if grant.ID == id {
			return grant, waiting.Remove(grant)
		}
	}
	// The same entry may have been pasted in twice.
	for i, grant := range slices.Backward(exception.Grants(s.config().Allow)) {
		if grant.ID != id {
			continue
		}
		c, err := e.Config()
		if err != nil {
			return grant, err
		}
		text, err := c.Without(i)
		if err == nil {
			err = e.PutConfig(ctx, text)
		}
		if revoked = grant; err != nil {
			return grant, err
		}
	}
	if revoked.ID == "" {
		err = fmt.Errorf("no exception has the ID %q; `elfhost allow list` shows them", id)
	}
	return revoked, err
}
