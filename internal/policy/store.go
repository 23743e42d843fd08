package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/session"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/shadow"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var errClosed = errors.New("the gate is closed")

// Store holds the generation in force, and replaces it when the state folder changes.
type Store struct {
	// Shadows takes live calls to the plugins in shadow.
	Shadows *shadow.Queue

	options Options
	apply   func(*config.Config)
	slot    host.Slot[*Generation]
	// open ends when the store is closed.
	open    context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	// reloading is locked while a generation is built. No call ever waits for it.
	reloading sync.Mutex
	history   *history
	// seen is the files as they were last read, and changed is how the watcher has found them since.
	seen, changed snapshot
	// built is the files that the generation in force was built from.
	built snapshot
	// outdated, unless nil, says why the system folder's latest change is not in force. Calls are denied meanwhile.
	outdated atomic.Pointer[error]

	mu       sync.Mutex
	current  *Generation
	status   Status
	replaced chan struct{}
	// projects holds the latest problems with projects' files.
	projects []Problem
}

// Status describes the generation in force.
type Status struct {
	// Generation counts the policies put in force since the start.
	Generation int                `json:"generation"`
	Since      time.Time          `json:"since"`
	Plugins    []judge.PluginInfo `json:"plugins"`
	Problems   []Problem          `json:"problems"`
	// System, Releases and Ignored are those of [Generation].
	System   string         `json:"system,omitempty"`
	Releases []release.Info `json:"releases,omitempty"`
	Ignored  []string       `json:"ignored,omitempty"`
}

// Open puts the state folder's policy in force and watches it. With no last good version to fall
// back on, any problem is an error. Each config is handed to apply as it comes into force.
func Open(ctx context.Context, options Options, apply func(*config.Config)) (*Store, error) {
	history, err := readHistory(options.Dir)
	if err != nil {
		return nil, err
	}
	options.Logger = cmp.Or(options.Logger, hclog.NewNullLogger())
	shadowLabels := session.NewLabels(options.Dir.Join("shadow-labels"), options.Logger)
	s := &Store{Shadows: shadow.NewQueue(options.Audit, shadowLabels), options: options, apply: apply, history: history, replaced: make(chan struct{})}
	s.options.onProject = s.noteProject
	s.open, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := s.Refresh(ctx); s.current == nil {
		return nil, err
	}
	s.running.Go(s.watch)
	s.running.Go(func() {
		s.Shadows.Run(s.open, func() (*judge.Rules, func()) {
			g, release, _ := s.slot.Acquire() // The slot is closed only after this goroutine has ended.
			return g.Rules, release
		})
	})
	return s, nil
}

// Judge judges a call by the generation in force, which it returns as [Store.Current] would.
func (s *Store) Judge(ctx context.Context, call sdk.Call) (judge.Judgement, *Generation) {
	g, release, open := s.slot.Acquire()
	defer release()
	if !open {
		return judge.Refuse(errClosed), s.Current()
	}
	if cause := s.outdated.Load(); cause != nil {
		return judge.Refuse(*cause), g
	}
	// Plugins have budgets of their own, and a caller that leaves must not make one look broken.
	return g.Judge(context.WithoutCancel(ctx), call), g
}

// ParseReply asks the reply parsers in force what a chat message means.
func (s *Store) ParseReply(ctx context.Context, text string) sdk.Reply {
	g, release, open := s.slot.Acquire()
	defer release()
	if !open {
		return sdk.ReplyNone
	}
	return g.ParseReply(ctx, text)
}

// Current returns the generation in force, for its config and its guardian. Its plugins may be closed at any moment.
func (s *Store) Current() *Generation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Config returns the config in force, and a channel that closes with the next generation.
func (s *Store) Config() (*config.Config, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current.Config, s.replaced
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
	return s.reload(ctx, onRequest)
}

// Reload is Refresh at the operator's own request, which alone accepts that config.toml has gone
// missing or empty.
func (s *Store) Reload(ctx context.Context) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	return s.reload(ctx, byOperator)
}

// occasion is why the state folder is read.
type occasion int

const (
	onRequest occasion = iota
	byOperator
	byWatcher
)

// reload builds the next generation and puts it in force. Its problems also go to the log, the audit and the status.
func (s *Store) reload(ctx context.Context, why occasion) error {
	if err := s.Err(); err != nil {
		return err
	}
	seen, builder := s.snapshot(), newBuilder(s.options, s.history, s.current)
	builder.mayEmpty = why == byOperator
	// A folder that has been moved or unmounted is not one with no rules in it.
	if _, err := os.Stat(string(s.options.Dir)); err != nil {
		return s.fail(seen, fmt.Errorf("the state folder is gone: %w", err))
	}
	g, err := builder.build(context.WithoutCancel(ctx)) // A caller that goes away must not make sound plugins look broken.
	switch {
	case err != nil:
		return s.fail(seen, err)
	case !s.history.exists() && len(g.Problems) > 0:
		return s.fail(seen, errors.Join(g.Err(), g.Close()))
	case why == byWatcher && !s.snapshot().equal(seen):
		return g.Close() // The files changed while they were read. The watcher waits for them to stand still again.
	}
	s.commit(seen, g, builder.modules)
	return g.Err()
}

// fail leaves the generation in force as it is, until the files differ from those seen. If that generation
// is older than the system folder, it judges no more: a user's broken file must not hold back the floor.
func (s *Store) fail(seen snapshot, err error) error {
	s.seen, s.changed = seen, nil
	system := s.options.systemFolder().dir
	problem := Problem{File: configFile, Cause: err.Error(), LastGood: s.current != nil}
	if errors.As(err, new(systemError)) {
		problem.File = string(system)
	}
	if now := seen.below(system); len(now) > 0 && !now.equal(s.built.below(system)) {
		s.outdated.Store(&err)
		problem.Cause, problem.LastGood = "every call is denied, because "+problem.Cause, false
	} else {
		s.outdated.Store(nil)
	}
	s.setProblems([]Problem{problem})
	return err
}

// commit puts g, built from the files seen and these modules, in force.
func (s *Store) commit(seen snapshot, g *Generation, modules map[string][]byte) {
	s.seen, s.built, s.changed, s.history = seen, seen, nil, s.history.after(g, modules)
	problems := slices.Clone(g.Problems)
	if err := s.history.save(); err != nil {
		problems = append(problems, Problem{File: historyFolder, Cause: "the last good rules cannot be saved: " + err.Error()})
	}
	before, plugins := s.Status(), g.Plugins.Info()
	s.recordPlugins(before.Plugins, plugins)
	s.recordConfig(g.Config)
	s.recordSystem(g)
	s.apply(g.Config)
	s.slot.Swap(g)
	s.outdated.Store(nil)

	s.mu.Lock()
	s.current, s.status = g, Status{before.Generation + 1, time.Now(), plugins, before.Problems, g.System, g.Releases, g.Ignored}
	close(s.replaced)
	s.replaced = make(chan struct{})
	s.mu.Unlock()
	s.setProblems(problems)
}

func (s *Store) setProblems(problems []Problem) {
	s.recordProblems(s.Status().Problems, problems)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Problems = problems
}

// Err is nil until the store is closed.
func (s *Store) Err() error { return context.Cause(s.open) }

// Close stops watching. Calls under way finish with the generation that they have.
func (s *Store) Close() error {
	s.Shadows.Flush(s.open)
	s.stop(errClosed)
	s.running.Wait()
	s.reloading.Lock()
	defer s.reloading.Unlock()
	return s.slot.Close()
}
