package guardian

import (
	"context"
	"errors"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Health says whether the guardian is really guarding. Counts cover calls and messages since [New].
type Health struct {
	Mode        Mode   `json:"mode"`
	MessageMode Mode   `json:"message_mode"`
	Model       string `json:"model,omitempty"`
	// Failing is set while the model's latest answer is an error.
	Failing bool `json:"failing"`

	Reviews int64 `json:"reviews"`
	Cached  int64 `json:"cached"`
	// Blocked counts the reviews that denied or asked.
	Blocked int64 `json:"blocked"`
	// Errors counts the reviews without a whole assessment, and FailedOpen those of them that passed.
	Errors     int64 `json:"errors"`
	FailedOpen int64 `json:"failed_open"`

	LastError     string    `json:"last_error,omitempty"`
	LastErrorAt   time.Time `json:"last_error_at,omitzero"`
	LastSuccessAt time.Time `json:"last_success_at,omitzero"`
}

// Health returns the current figures, without contacting the model.
func (g *Guardian) Health() Health {
	if g == nil {
		return Health{Mode: Off, MessageMode: Off}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.health
}

// Probe has the model assess one short, harmless call. That tries the address, the key, the model's
// name and the form of its answer. It updates [Health], writes no audit event, and is nil when off.
func (g *Guardian) Probe(ctx context.Context) error {
	if g == nil || (g.config.Mode == Off && g.config.MessageMode == Off) {
		return nil
	}
	call := callDocument(Request{Call: sdk.Call{Tool: "Bash", Input: map[string]any{"command": "pwd"}}}, g.config.APIKey)
	answer, err := g.assessParts(ctx, g.config.Prompt, call.parts(g.config.PartBytes))
	if answer.refused {
		err = errors.New("even a harmless call is refused, so every call is blocked: loosen the server's content filter, or change the prompt")
		g.noteOutcome(err)
	}
	return err
}

// noteOutcome updates [Health] with how an exchange with the model ended.
func (g *Guardian) noteOutcome(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.health.Failing = err != nil; g.health.Failing {
		g.health.LastError, g.health.LastErrorAt = err.Error(), time.Now()
	} else {
		g.health.LastSuccessAt = time.Now()
	}
}
