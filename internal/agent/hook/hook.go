// Package hook is the process that an agent runs before each tool call. Agents run the call when
// a hook crashes, stalls or prints the wrong thing, so here every failure becomes a denial.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/denials"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// DefaultTimeout leaves a person five minutes to answer, and ends before the time-out that install sets.
	DefaultTimeout = 320 * time.Second
	// inputTimeout bounds the wait for the payload, which an agent sends at once.
	inputTimeout = 10 * time.Second
	// startTimeout and endTimeout end before those that install sets, and before Codex's default second for an end.
	startTimeout = 20 * time.Second
	endTimeout   = 700 * time.Millisecond
	// saveTimeout keeps a stalled disk from holding a denial back until the agent runs the call.
	saveTimeout = time.Second
	// maxDrained bounds how much of an oversized payload is read only to be dropped.
	maxDrained = 256 << 20
)

// Hook answers one event.
type Hook struct {
	// Agent is the name that the hook was installed under.
	Agent   string
	Dir     state.Dir
	Env     agents.Env
	Daemon  Daemon
	Timeout time.Duration
}

// Run reads one payload and returns what to print, which for a pass is nothing. It returns within
// a second of the time-out whatever it is waiting for; the process is expected to exit then.
func (h Hook) Run(ctx context.Context, stdin io.Reader) []byte {
	deadline := time.Now().Add(h.Timeout)
	in, err := guarded(ctx, min(inputTimeout, h.Timeout), func(context.Context) (input, error) { return h.read(stdin) })
	if in.dialect == nil {
		return h.Refuse(fmt.Errorf("the hook's input did not arrive: %w", err))
	} else if err != nil {
		return h.deny(in, err)
	}
	dialect, payload := in.dialect, in.payload
	// A session's start and end cannot be denied, and a failure there shows at the next call.
	switch payload.Kind() {
	case agents.SessionStart:
		_, _ = guarded(ctx, startTimeout, func(ctx context.Context) (any, error) { return nil, h.start(ctx, dialect, payload) })
	case agents.SessionEnd:
		h.sessions().end(payload.Session)
		_, _ = guarded(ctx, endTimeout, func(ctx context.Context) (any, error) { return nil, h.Daemon.EndSession(ctx, payload.Session) })
	case agents.ToolCall:
		answer, err := guarded(ctx, time.Until(deadline), func(ctx context.Context) ([]byte, error) { return h.judge(ctx, dialect, payload) })
		if err != nil {
			return h.deny(in, err)
		}
		return answer
	}
	return nil
}

type input struct {
	data    []byte
	dialect agents.Dialect
	payload *agents.Payload
}

func (h Hook) read(stdin io.Reader) (in input, err error) {
	data, err := io.ReadAll(io.LimitReader(stdin, strictjson.MaxBytes+1))
	if err != nil {
		return in, err
	}
	if len(data) > strictjson.MaxBytes {
		// An agent that cannot finish writing may take the hook for failed, and ignore its answer.
		_, _ = io.CopyN(io.Discard, stdin, maxDrained)
	}
	in.data = data
	in.dialect, in.payload, err = agents.Read(h.Agent, data)
	return in, err
}

func (h Hook) sessions() sessions { return sessions(h.Dir.Join("sessions")) }

// start fixes the workspace, and starts the daemon so that the first call need not wait for it.
func (h Hook) start(ctx context.Context, dialect agents.Dialect, p *agents.Payload) error {
	workspace := p.Cwd
	if p.Source != "startup" || !filepath.IsAbs(workspace) {
		workspace = dialect.Origin(p, h.Env) // by now the model may have changed folder
	}
	return errors.Join(h.sessions().start(p.Session, workspace), h.Daemon.Start(ctx))
}

func (h Hook) judge(ctx context.Context, dialect agents.Dialect, p *agents.Payload) ([]byte, error) {
	workspace, known, err := h.sessions().workspace(p.Session)
	if err != nil {
		return nil, err
	}
	if !known {
		workspace = dialect.Origin(p, h.Env)
	}
	request, err := dialect.Translate(p, workspace)
	if err != nil {
		return nil, err
	}
	decision, err := h.Daemon.Judge(ctx, request)
	switch {
	case err != nil:
		return nil, err
	case decision.Verdict == sdk.Pass && decision.ApprovedBy != "":
		return dialect.Answer(agents.Approve, "A person approved this call through elfhost."), nil
	case decision.Verdict == sdk.Pass:
		return nil, nil
	case decision.Verdict == sdk.Ask && request.CanAsk:
		return dialect.Answer(agents.Ask, decision.String()), nil
	}
	return dialect.Answer(agents.Deny, decision.String()), nil
}

// guarded turns work that panics or overruns into an error. Work that overruns is abandoned to the process's exit.
func guarded[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("nothing came within %s", limit.Round(time.Second/10)))
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var result outcome
		defer func() {
			if cause := recover(); cause != nil {
				result.err = fmt.Errorf("internal error: %v", cause)
			}
			done <- result
		}()
		result.value, result.err = work(ctx)
	}()
	var result outcome
	select {
	case result = <-done:
	case <-ctx.Done():
		result.err = ctx.Err()
	}
	if result.err != nil && ctx.Err() != nil {
		result.err = context.Cause(ctx)
	}
	return result.value, result.err
}

// Refuse returns the denial for a hook that failed before it read its payload. It needs only
// Agent, and Dir if that is known.
func (h Hook) Refuse(cause error) []byte {
	dialect, _, _ := agents.Read(h.Agent, nil)
	return h.deny(input{dialect: dialect}, cause)
}

// The words around the cause, in a denial that is no verdict on the call.
const (
	FailureOpening = "elfhost could not check this call, so it is denied: "
	FailureClosing = ". If this persists, ask the user to run `elfhost doctor` in a terminal of their own."
)

// deny leaves the denial for the daemon to record, and returns it whether or not that worked.
func (h Hook) deny(in input, cause error) []byte {
	if h.Dir != "" {
		_, _ = guarded(context.Background(), saveTimeout, func(context.Context) (any, error) {
			return nil, denials.In(string(h.Dir)).Save(denials.Denial{Agent: h.Agent, Cause: cause.Error(), Input: in.data})
		})
	}
	return in.dialect.Answer(agents.Deny, FailureOpening+strings.TrimSuffix(cause.Error(), ".")+FailureClosing)
}
