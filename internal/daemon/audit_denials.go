package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/denials"
	"github.com/elfhost/elfhost/internal/daemon/state/osuser"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// denialInterval is how often the daemon looks for denials that hooks made by themselves.
	denialInterval = time.Second
	// denialDetail is the detail of a record that holds its denial's ID.
	denialDetail   = "entry"
	layerHook      = "hook"
	ruleHookFailed = "elfhost.hook-failed"
)

// watchDenials records hooks' own denials until the daemon stops.
func (s *Server) watchDenials() {
	var last string
	for s.gate.Log() != nil && s.stopping.Err() == nil {
		if err := s.recordDenials(s.stopping); err != nil && err.Error() != last && s.stopping.Err() == nil {
			last = err.Error()
			s.Logger.Warn("hooks' denials are still waiting for the audit log", "error", err)
		}
		select {
		case <-time.After(denialInterval):
		case <-s.stopping.Done():
		}
	}
}

// recordDenials moves the denials that wait into the log. Each is removed only once its record is on
// the disk, and is not recorded again if the daemon died in between.
func (s *Server) recordDenials(ctx context.Context) error {
	s.denials.Lock()
	defer s.denials.Unlock()
	entries, err := denials.In(string(s.Dir)).List()
	if len(entries) == 0 {
		return err
	}
	log := s.gate.Log()
	if err := log.Flush(ctx); err != nil {
		return err
	}
	recorded := map[string]bool{}
	for record, err := range log.List(ctx, audit.Query{Types: []audit.Type{audit.HookDenied}, Since: entries[0].Time.Truncate(time.Second), Brief: true}) {
		if _, broken := errors.AsType[*audit.BrokenError](err); err != nil && !broken {
			return err
		}
		recorded[record.Details[denialDetail]] = true
	}
	dropped := log.Stats().Dropped
	for i, entry := range entries {
		if recorded[entry.ID] || ctx.Err() != nil {
			continue
		}
		if log.Record(s.denialEvent(ctx, entry)); i == denials.MaxEntries-1 {
			log.Record(audit.Event{Type: audit.Gap, Severity: audit.Warn,
				Message: fmt.Sprintf("events may be missing: hooks keep only %d of their own denials", denials.MaxEntries)})
		}
	}
	if err := cmp.Or(ctx.Err(), log.Flush(ctx)); err != nil || log.Stats().Dropped > dropped {
		return err
	}
	for _, entry := range entries {
		err = cmp.Or(err, entry.Remove())
	}
	return err
}

// denialEvent shows the call only through its effects, so that it is masked as any other call is.
func (s *Server) denialEvent(ctx context.Context, entry denials.Entry) audit.Event {
	denial := entry.Take()
	event := audit.Event{
		Type: audit.HookDenied, Severity: audit.Warn, Agent: denial.Agent, User: osuser.Name(),
		Details: map[string]string{denialDetail: entry.ID, "agent": denial.Agent, "denied_at": entry.Time.UTC().Format(time.RFC3339Nano)},
		Message: cmp.Or(denial.Cause, "the cause was not kept"),
	}
	event.Decision = &audit.Decision{Verdict: sdk.Deny, Layer: layerHook, Rule: ruleHookFailed, Reason: event.Message}

	var request elfhost.Request
	agent, payload, err := agents.Read(denial.Agent, denial.Input)
	if err == nil {
		request, err = agent.Translate(payload, payload.Cwd)
	}
	if err != nil {
		var beginning agents.Payload
		_ = json.Unmarshal(denial.Input, &beginning) // Input that is cut short or malformed may still begin with these.
		event.Session, event.Tool = beginning.Session, beginning.Tool
		return event
	}
	event.Session, event.Tool, event.Agent = request.Session, request.Tool, agent.Name
	judgement, _ := s.gate.Policy().Judge(ctx, request.Call)
	event.Effects, event.Decision.Watch = judgement.Effects, judgement.Watch
	if event.Effects != nil {
		event.Project = event.Effects.Workspace
	}
	return event
}
