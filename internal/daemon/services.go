package daemon

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// retryInterval is how long a service that failed waits before it tries again.
const retryInterval = 5 * time.Second

// service is an optional part of the daemon that follows a part of the config.
type service struct {
	name string
	// settings picks what the service depends on. The service restarts when that changes.
	settings func(*config.Config) any
	// run works until ctx ends, or returns nil at once if the config leaves it off. It reports
	// what `elfhost status` shows for it.
	run func(ctx context.Context, c *config.Config, report func(detail string, err error)) error
}

func (s *Server) startServices() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, service := range append(s.chatServices(),
		service{"tcp", tcpSettings, s.serveTCP},
		service{"console", func(c *config.Config) any { return c.Console }, s.serveConsole},
		service{"undo", func(c *config.Config) any { return c.Undo }, s.expireCopies},
		service{exportService, func(c *config.Config) any { return c.Audit.OTLP }, s.exportAudit},
		service{"fleet", func(c *config.Config) any { return c.Fleet }, s.runFleetNode},
	) {
		running.Go(func() {
			for ctx.Err() == nil {
				s.runUntilChanged(ctx, service)
			}
		})
	}
	return func() { cancel(); running.Wait() }
}

func (s *Server) runUntilChanged(ctx context.Context, service service) {
	c := s.config()
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { s.keepRunning(ctx, service, c) })
	for ctx.Err() == nil {
		latest, replaced := s.gate.Policy().Config()
		if !reflect.DeepEqual(service.settings(latest), service.settings(c)) {
			break
		}
		select {
		case <-replaced:
		case <-ctx.Done():
		}
	}
	cancel()
	running.Wait()
	s.services.set(api.Service{Name: service.name})
}

func (s *Server) keepRunning(ctx context.Context, service service, c *config.Config) {
	report := func(detail string, err error) {
		state := api.Service{Name: service.name, Detail: detail}
		if err != nil {
			state.Error = err.Error()
		}
		if s.services.set(state) && err != nil {
			s.Logger.Error("service failed", "service", service.name, "error", err)
		}
	}
	for {
		err := service.run(ctx, c, report)
		if err == nil || errors.Is(err, ctx.Err()) {
			return
		}
		report("", err)
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) runFleetNode(ctx context.Context, c *config.Config, report func(string, error)) error {
	examiner := doctor.Doctor{Env: agents.Env{Home: s.Home, System: "/etc"}, Command: setup.Command{Place: s.Place}}
	return fleet.Node{
		Config: c.Fleet, Version: api.Version(), Report: report, Policy: s.gate.Policy(), Audit: s.gate, Log: s.gate.Log(), Survey: examiner.Survey,
		ExportFailure: func() string { return s.services.failure(exportService) },
	}.Run(ctx)
}

// services holds what each service last reported.
type services struct {
	mu     sync.Mutex
	states map[string]api.Service
}

func (s *services) set(state api.Service) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.states == nil {
		s.states = map[string]api.Service{}
	}
	changed = s.states[state.Name] != state
	if s.states[state.Name] = state; state.Detail+state.Error == "" {
		delete(s.states, state.Name)
	}
	return changed
}

func (s *services) failure(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.states[name].Error
}

func (s *services) list() []api.Service {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.states), func(a, b api.Service) int { return strings.Compare(a.Name, b.Name) })
}
