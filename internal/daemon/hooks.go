package daemon

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/session"
	"github.com/elfhost/elfhost/permission"
)

// handleHook answers an agent's event in that agent's dialect. On an error the hook denies by itself.
func (s *Server) handleHook(w http.ResponseWriter, r *http.Request) error {
	if !callerOf(r).local {
		return api.Errorf(http.StatusForbidden, "hooks use the socket; use /v1/check from elsewhere")
	}
	body, err := readBody(r)
	if err != nil {
		return err
	}
	s.applyMissedEvents(r.Context())
	answer, err := s.answerEvent(r.Context(), body)
	if err != nil {
		return api.Errorf(http.StatusBadRequest, "%v", err)
	}
	body = hook.EncodeAnswer(answer)
	allowWrites(w, writeTimeout)
	w.Header().Set("Content-Length", strconv.Itoa(len(body))) // The hook cannot read chunks.
	_, _ = w.Write(body)
	return nil
}

// applyMissedEvents takes, in order, the events other than calls that came while no daemon answered.
func (s *Server) applyMissedEvents(ctx context.Context) {
	s.missedEvents.Lock()
	defer s.missedEvents.Unlock()
	entries, _ := hook.Missed(s.Dir).List()
	for _, entry := range entries {
		if _, err := s.answerEvent(ctx, entry.Take().Input); errors.Join(err, entry.Remove()) != nil {
			s.Logger.Warn("an agent's event was lost", "error", err)
		}
	}
}

// answerEvent returns what the hook is to print.
func (s *Server) answerEvent(ctx context.Context, body []byte) ([]byte, error) {
	event, err := hook.DecodeEvent(body)
	if err != nil {
		return nil, err
	}
	agent, payload, err := agents.Read(event.Agent, event.Payload)
	if err != nil {
		return nil, err
	}
	payload.HookCwd, payload.ProjectDir = event.Cwd, event.ProjectDir
	switch payload.Kind() {
	case agents.ToolCall:
		return s.answerCall(ctx, agent, payload)
	case agents.ToolRan:
		s.recordRun(agent, payload)
	case agents.SessionStart:
		// A session starts again when it is resumed or compacted, and keeps its workspace.
		return nil, s.sessions.Update(payload.Session, func(state *session.State) {
			state.Workspace = cmp.Or(state.Workspace, agent.Workspace(payload))
		})
	case agents.SessionEnd:
		s.sessions.End(payload.Session)
	}
	return nil, nil
}

// answerCall checks a call from an agent that has a permission prompt of its own. That prompt is
// the third layer, unless the config sets a mode: then elfhost's approvers take its place.
func (s *Server) answerCall(ctx context.Context, agent *agents.Agent, payload *agents.Payload) ([]byte, error) {
	state, err := s.sessions.Get(payload.Session)
	if err != nil {
		return nil, err
	}
	request, err := agent.Translate(payload, cmp.Or(state.Workspace, agent.Workspace(payload)))
	if err != nil {
		return nil, err
	}
	request.Agent, request.ID = agent.Name, s.callIDs.before(payload)
	request.Mode = permission.BypassPermissions
	request.CanAsk = request.CanAsk && s.config().Permission.Mode == ""
	return agent.Answer(s.check(ctx, request)), nil
}
