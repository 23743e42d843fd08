package daemon

import (
	"errors"
	"net/http"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/permission"
)

func (s *Server) handleUsers(w http.ResponseWriter, _ *http.Request) error {
	return writeLines(w, false, each(s.gate.Roles().List()))
}

func (s *Server) handleAddUser(w http.ResponseWriter, r *http.Request) error {
	var user permission.User
	if err := readJSON(r, &user); err != nil {
		return err
	}
	return answerUserChange(w, s.gate.Roles().Add(user, callerOf(r).name))
}

func (s *Server) handleSetRole(w http.ResponseWriter, r *http.Request) error {
	var user permission.User
	if err := readJSON(r, &user); err != nil {
		return err
	}
	return answerUserChange(w, s.gate.Roles().SetRole(r.PathValue("id"), user.Role, callerOf(r).name))
}

func (s *Server) handleRemoveUser(w http.ResponseWriter, r *http.Request) error {
	return answerUserChange(w, s.gate.Roles().Remove(r.PathValue("id"), callerOf(r).name))
}

func answerUserChange(w http.ResponseWriter, err error) error {
	switch {
	case errors.Is(err, permission.ErrInvalidUser):
		return api.Errorf(http.StatusBadRequest, "%v", err)
	case errors.Is(err, permission.ErrUserExists):
		return api.Errorf(http.StatusConflict, "%v; `elfhost user role` changes it", err)
	case errors.Is(err, permission.ErrNoUser):
		return api.Errorf(http.StatusNotFound, "%v; `elfhost user list` shows the users", err)
	case err == nil:
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
