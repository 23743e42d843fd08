package policy

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Store keeps the generation in force, and replaces it when the state folder changes.
type Store struct {
	options Options
	apply   func(*config.Config)
	slot    host.Slot[*Generation]
	// open ends when the store is closed.
	open    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	shadows shadowQueue

	// reloading is held while a generation is built. No call ever waits for it.
	reloading sync.Mutex
	kept      *kept
	current   *Generation
	seen      snapshot

	mu       sync.Mutex
	status   Status
	config   *config.Config
	replaced chan struct{}
}

// Status describes the generation in force.
type Status struct {
	// Generation counts the policies put in force since the start.
	Generation int          `json:"generation"`
	Since      time.Time    `json:"since"`
	Plugins    []PluginInfo `json:"plugins"`
	Problems   []Problem    `json:"problems"`
	// Releases and Ignored are those of [Generation].
	Releases []ReleaseInfo `json:"releases,omitempty"`
	Ignored  []string      `json:"ignored,omitempty"`
}

// Open puts the state folder's policy in force and watches it. With no last good version to fall
// back on, any problem is an error. Each config is handed to apply as it comes into force.
func Open(ctx context.Context, options Options, apply func(*config.Config)) (*Store, error) {
	kept, err := readKept(options.Dir)
	if err != nil {
		return nil, err
	}
	options.Logger = cmp.Or(options.Logger, hclog.NewNullLogger())
	s := &Store{options: options, apply: apply, kept: kept, replaced: make(chan struct{})}
	if err := s.Refresh(ctx); s.current == nil {
		return nil, err
	}
	s.open, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.running.Go(func() { s.watch(s.open) })
	s.shadows.calls = make(chan shadowCall, shadowBacklog)
	s.running.Go(func() { s.runShadows(s.open) })
	return s, nil
}

// Acquire returns the generation in force, which stays usable until release. It fails after Close.
func (s *Store) Acquire() (g *Generation, release func(), ok bool) { return s.slot.Acquire() }

// Current returns the generation in force, for its config and its guardian. Its plugins may be
// closed at any moment: to use those, see [Store.Acquire].
func (s *Store) Current() *Generation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Judge judges a call by the generation in force, which it returns as [Store.Current] would.
func (s *Store) Judge(ctx context.Context, call sdk.Call) (Judgement, *Generation) {
	g, release, open := s.Acquire()
	defer release()
	if !open {
		return Refuse(errors.New("the gate is closed")), nil
	}
	// Plugins have budgets of their own, and a caller that leaves must not make one look broken.
	return g.Judge(context.WithoutCancel(ctx), call), g
}

// ParseReply asks the reply parsers in force what a chat message means.
func (s *Store) ParseReply(ctx context.Context, text string) sdk.Reply {
	g, release, open := s.Acquire()
	defer release()
	if !open {
		return sdk.ReplyNone
	}
	return g.ParseReply(ctx, text)
}

// Config returns the config in force, and a channel that closes with the next generation.
func (s *Store) Config() (*config.Config, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config, s.replaced
}

// Status describes the generation in force, and what keeps files out of it.
func (s *Store) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

// Refresh reads the state folder now. It puts in force whatever is sound, and reports the rest.
func (s *Store) Refresh(ctx context.Context) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	// A caller that goes away must not make sound plugins look broken.
	return s.reload(context.WithoutCancel(ctx))
}

// Reload is Refresh at the operator's own request, which alone accepts that config.toml has gone
// missing or empty.
func (s *Store) Reload(ctx context.Context) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	return s.rebuild(context.WithoutCancel(ctx), true)
}

func (s *Store) reload(ctx context.Context) error { return s.rebuild(ctx, false) }

func (s *Store) rebuild(ctx context.Context, mayEmpty bool) error {
	if s.replaced == nil {
		return errors.New("the gate is closed")
	}
	s.seen = s.snapshot()
	// A folder that has been moved or unmounted is not one with no rules in it.
	if _, err := os.Stat(string(s.options.Dir)); err != nil {
		s.setProblems([]Problem{{File: configFile, Cause: "the state folder is gone: " + err.Error(), Kept: s.current != nil}})
		return err
	}
	builder := newBuilder(s.options, s.kept, s.current)
	builder.mayEmpty = mayEmpty
	g, err := builder.build(ctx)
	if err == nil && !s.kept.exists() && len(g.Problems) > 0 {
		err = errors.Join(g.Err(), g.Close())
	}
	if err != nil {
		s.setProblems([]Problem{{File: configFile, Cause: err.Error(), Kept: s.current != nil}})
		return err
	}
	s.commit(g, builder.modules)
	return g.Err()
}

// commit puts g, built from these modules, in force.
func (s *Store) commit(g *Generation, modules map[string][]byte) {
	s.kept = s.kept.after(g, modules)
	problems := slices.Clone(g.Problems)
	if err := s.kept.save(); err != nil {
		problems = append(problems, Problem{File: keptFolder, Cause: "the last good rules cannot be saved: " + err.Error()})
	}
	s.swap(g)
	s.setProblems(problems)
}

func (s *Store) swap(g *Generation) {
	before, plugins := s.Status(), g.Describe()
	s.recordPlugins(before.Plugins, plugins)
	s.recordConfig(g.Config)
	s.apply(g.Config)
	s.slot.Swap(g)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Generation, s.status.Since, s.status.Plugins, s.config = before.Generation+1, time.Now(), plugins, g.Config
	s.current = g
	s.status.Releases, s.status.Ignored = g.Releases, g.Ignored
	close(s.replaced)
	s.replaced = make(chan struct{})
}

func (s *Store) setProblems(problems []Problem) {
	s.recordProblems(s.Status().Problems, problems)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Problems = problems
}

// Close stops watching. Calls under way finish with the generation that they have.
func (s *Store) Close() error {
	s.AwaitShadows(s.open)
	s.stop()
	s.running.Wait()
	s.reloading.Lock()
	defer s.reloading.Unlock()
	s.mu.Lock()
	s.replaced = nil
	s.mu.Unlock()
	return s.slot.Close()
}
