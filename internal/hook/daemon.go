package hook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agents"
	"github.com/elfhost/elfhost/internal/client"
	"github.com/elfhost/elfhost/internal/state"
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
	return socket{Client: client.Client{Place: place}, starting: client.Client{Place: place, Start: true}, pulse: 7 * time.Second}
}

type socket struct {
	client.Client
	starting client.Client
	// pulse is how often a waiting hook asks whether the daemon is alive, and how long it gives it to say so.
	pulse time.Duration
}

func (s socket) Start(ctx context.Context) error {
	return s.starting.Do(ctx, http.MethodGet, "/healthz", nil, nil)
}

func (s socket) Judge(ctx context.Context, request agents.Request) (decision elfhost.Decision, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return decision, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(s.pulse, func() { cancel(s.awaitHang(ctx)) }).Stop()
	err = s.starting.Do(ctx, http.MethodPost, "/v1/hook", body, &decision)
	return decision, err
}

// awaitHang returns when ctx ends or the daemon stops answering. Only a daemon that is waiting
// for a person is worth the hook's whole time-out.
func (s socket) awaitHang(ctx context.Context) error {
	hung := fmt.Errorf("the daemon is not answering: end its process, which the next call replaces, and see %s", s.Dir.Log())
	for ctx.Err() == nil {
		beat, cancel := context.WithTimeoutCause(ctx, s.pulse, hung)
		err := s.Do(beat, http.MethodGet, "/healthz", nil, nil)
		<-beat.Done()
		if cancel(); errors.Is(err, hung) {
			return hung
		}
	}
	return nil
}
