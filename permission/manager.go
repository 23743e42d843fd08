package permission

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// defaultTimeout is how long a request waits for a person.
	defaultTimeout = 5 * time.Minute
	// maxPending bounds the requests that wait at once, each of which holds a whole call.
	maxPending = 4096
	// maxPendingBytes bounds their prompts together, as a call can be megabytes long.
	maxPendingBytes = 64 << 20
	// maxPendingPerChannel keeps a runaway agent from flooding a chat.
	maxPendingPerChannel = 5
	// closeGrace is how long Close lets chats mark their prompts as denied.
	closeGrace = 2 * time.Second
)

// Options configure a [Manager]. The zero value works.
type Options struct {
	// ParseReply says what a typed chat message means. Without it only buttons answer.
	ParseReply func(ctx context.Context, text string) sdk.Reply
	// Roles says who is who in chats. Without it everybody is a guest.
	Roles *Roles
	// Audit is told of answers from people who may not give them. Recording each [Result] is
	// left to the caller of [Manager.Decide].
	Audit audit.Sink
	// Logger is told of prompts that could not be updated.
	Logger hclog.Logger
}

// Manager holds the pending requests and the remembered answers. Both live in memory alone, so a
// restart approves nothing. It is safe for concurrent use.
type Manager struct {
	options Options

	// ctx ends in Close, which waits for the workers that watch and talk to chats.
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu           sync.Mutex
	closed       bool
	timeout      time.Duration
	chats        Chats
	waiting      []*waiter // oldest first
	pendingBytes int       // of their prompts
	departures   []departure
	sessions     sessions
	watchers     int
	changed      chan struct{} // closed and replaced whenever waiting or closed changes
}

// NewManager returns a manager, which the caller must close.
func NewManager(options Options) *Manager {
	options.Roles = cmp.Or(options.Roles, &Roles{})
	options.Audit = cmp.Or(options.Audit, audit.Discard)
	options.Logger = cmp.Or(options.Logger, hclog.NewNullLogger())
	m := &Manager{options: options, timeout: defaultTimeout, sessions: newSessions(), changed: make(chan struct{})}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	return m
}

// SetTimeout changes how long later requests wait. Zero means five minutes, the default.
func (m *Manager) SetTimeout(timeout time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.timeout = cmp.Or(timeout, defaultTimeout)
}

// Decide settles a request, waiting for a person if it needs one. Ending ctx withdraws it.
func (m *Manager) Decide(ctx context.Context, req Request) Result {
	role := m.requesterRole(req.Channel)
	switch _, err := ParseMode(string(req.Mode)); {
	case !role.usesTools():
		return blockedRole(*req.Channel, role)
	case err != nil:
		return denial(BlockedByMode, err.Error())
	case req.Mode.blocks(req.Call.Tool, req.Safe):
		return denial(BlockedByMode, fmt.Sprintf("plan mode allows only read-only tools, and %s is not one", req.Call.Tool))
	case ctx.Err() != nil:
		return withdrawn()
	}
	m.recall(req.Session, nil) // Any call keeps its session from going idle.
	if len(req.Asks) == 0 && role == Admin && !req.Mode.confirms(req.Call.Tool, req.Safe) {
		return Result{Verdict: sdk.Pass, Outcome: AutoAllowed}
	}
	grants := grantsFor(req, role)
	if result, remembered := m.recall(req.Session, grants); remembered {
		return result
	}
	if req.CanAsk && req.Channel == nil {
		return Result{Verdict: sdk.Ask, Outcome: Delegated, Reason: whyAsk(req)}
	}
	return m.await(ctx, req, grants)
}

// requesterRole gives a call from outside any chat an admin's role: it follows the mode.
func (m *Manager) requesterRole(channel *Channel) Role {
	if channel == nil {
		return Admin
	}
	return m.options.Roles.Of(*channel)
}

func (m *Manager) recall(session string, wanted grants) (Result, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sessions.recall(session, wanted)
}

func blockedRole(channel Channel, role Role) Result {
	return denial(BlockedByRole, fmt.Sprintf("%s has the role %s and may use no tools; an operator can change that with `elfhost user`", channel.User(), role))
}

// whyAsk says why a request needs a person.
func whyAsk(req Request) string {
	if len(req.Asks) > 0 {
		return cmp.Or(req.Asks[0].Reason, req.Asks[0].Rule)
	}
	return req.Call.Tool + " needs confirmation"
}

// EndSession forgets a session's remembered answers and denies its pending requests.
func (m *Manager) EndSession(id string) {
	if id == "" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sessions.byID.Remove(id)
	for _, w := range m.matching(func(w *waiter) bool { return w.Session == id }) {
		m.settle(w, denial(Cancelled, "the session ended before anybody answered"))
	}
}

// Close denies whatever is pending and every later request that needs a person, and ends all watches.
func (m *Manager) Close() {
	m.mu.Lock()
	m.closed = true
	for len(m.waiting) > 0 {
		m.settle(m.waiting[0], shutDown())
	}
	m.wakeWatchers()
	m.mu.Unlock()

	defer m.cancel()
	defer time.AfterFunc(closeGrace, m.cancel).Stop()
	m.workers.Wait()
}

func withdrawn() Result {
	return denial(Cancelled, "the caller stopped waiting before anybody answered")
}

func shutDown() Result { return denial(Cancelled, "elfhost stopped before anybody answered") }
