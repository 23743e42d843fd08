package hook

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/daemon/state"
)

// Daemon is what a hook needs of the daemon.
type Daemon interface {
	// Start makes sure that it runs, and Judge does so too.
	Start(ctx context.Context) error
	Judge(ctx context.Context, request agents.Request) (elfhost.Decision, error)
	// EndSession never starts it.
	EndSession(ctx context.Context, id string) error
}

// Connect returns the daemon of a state folder.
func Connect(place state.Place) Daemon {
	return socket{Client: client.Client{Place: place}, starting: client.Client{Place: place, Start: true}}
}

type socket struct {
	client.Client
	starting client.Client
}

func (s socket) Start(ctx context.Context) error {
	return s.starting.Ping(ctx)
}

func (s socket) Judge(ctx context.Context, request agents.Request) (decision elfhost.Decision, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return decision, err
	}
	err = s.starting.Do(ctx, http.MethodPost, "/v1/hook", body, &decision)
	return decision, err
}
