package permission

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// idLength gives 50 random bits: short enough to type on a phone.
const idLength = 10

// ErrNotPending is returned for a request that was already settled, or never existed.
var ErrNotPending = errors.New("no such request is pending: it may have been answered, withdrawn or timed out")

// waiter is a pending request and its progress.
type waiter struct {
	Pending
	requester *Channel
	grants    grants
	refusals  int

	// othersLeft is when another request last left this one's chat, by who answered it ("" for nobody).
	// followsAnother says that one left just before this came. See [Manager.mayMeanAnother].
	othersLeft     map[string]time.Time
	followsAnother bool

	done   chan struct{} // closed once result is set
	result Result

	sent   chan struct{} // closed once posted is set
	posted Posted
}

// await makes a request pending, and returns whatever settles it first.
func (m *Manager) await(ctx context.Context, req Request, grants grants) Result {
	w := newWaiter(req, grants)
	if result, waits := m.admit(w, req); !waits {
		return result
	}
	timeout := w.Deadline.Sub(w.Created)
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-w.done:
	case <-ctx.Done():
		m.abandon(w, withdrawn())
	case <-timer.C:
		m.abandon(w, denial(TimedOut, fmt.Sprintf("this needs a person's approval, and nobody answered within %s", timeout)))
	}
	return w.result
}

func newWaiter(req Request, grants grants) *waiter {
	return &waiter{
		Pending: Pending{
			ID:           strings.ToLower(rand.Text()[:idLength]),
			Call:         req.Call,
			Effects:      req.Effects,
			Session:      req.Session,
			Channel:      req.Channel,
			Asks:         req.Asks,
			Opinion:      req.Opinion,
			Prompt:       prompt(req),
			Rememberable: len(grants) > 0,
		},
		requester:  req.Channel,
		grants:     grants,
		othersLeft: map[string]time.Time{},
		done:       make(chan struct{}),
		sent:       make(chan struct{}),
	}
}

// admit shows a request to the approvers, or settles one that cannot or need not wait.
func (m *Manager) admit(w *waiter, req Request) (_ Result, waits bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if result, ok := m.sessions.recall(w.Session, w.grants); ok { // An answer has come since Decide looked.
		return result, false
	}
	if w.Channel == nil && m.chats.RouteChannel != "" {
		w.Channel = &Channel{ID: m.chats.RouteChannel, Chat: m.chats.RouteChat}
	}
	sameChannel := func(other *waiter) bool { return other.Channel != nil && other.Channel.ID == w.Channel.ID }
	obstacle := ""
	switch {
	case m.closed:
		return shutDown(), false
	case req.Mode == BypassPermissions && w.Channel == nil && m.watchers == 0:
		obstacle = "no approver is present: keep `elfhost approve` or `elfhost console` open, or route requests to a chat, then try again"
	case len(m.waiting) >= maxPending:
		obstacle = fmt.Sprintf("%d requests are pending already: answer some (`elfhost pending`), then try again", maxPending)
	case m.pendingBytes >= maxPendingBytes:
		obstacle = fmt.Sprintf("%d MiB of calls are pending already: answer some (`elfhost pending`), then try again", maxPendingBytes>>20)
	case w.Channel != nil && len(m.matching(sameChannel)) >= maxPendingPerChannel:
		obstacle = fmt.Sprintf("%d requests are pending in %s already: answer some, then try again", maxPendingPerChannel, w.Channel.ID)
	}
	if obstacle != "" {
		return denial(Unavailable, "this needs a person's approval, but "+obstacle), false
	}
	w.Created = time.Now()
	w.Deadline = w.Created.Add(m.timeout)
	m.noteArrival(w)
	m.waiting, m.pendingBytes = append(m.waiting, w), m.pendingBytes+len(w.Prompt)
	m.wakeWatchers()
	m.announce(w)
	return Result{}, true
}

// abandon is [Manager.settle] for a caller that does not hold m.mu.
func (m *Manager) abandon(w *waiter, result Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.settle(w, result)
}

// settle is the only place where a request ends, and only its first call counts. It needs m.mu.
func (m *Manager) settle(w *waiter, result Result) {
	i := slices.Index(m.waiting, w)
	if i < 0 {
		return
	}
	m.waiting, m.pendingBytes = slices.Delete(m.waiting, i, i+1), m.pendingBytes-len(w.Prompt)
	w.result = result
	close(w.done)
	m.noteDeparture(w)
	m.wakeWatchers()
}

// matching returns the pending requests that keep accepts. It needs m.mu.
func (m *Manager) matching(keep func(*waiter) bool) (found []*waiter) {
	for _, w := range m.waiting {
		if keep(w) {
			found = append(found, w)
		}
	}
	return found
}

// Pending returns the requests that wait for a person, oldest first.
func (m *Manager) Pending() []Pending {
	m.mu.Lock()
	defer m.mu.Unlock()
	pending := make([]Pending, len(m.waiting))
	for i, w := range m.waiting {
		pending[i] = w.Pending
	}
	return pending
}

// Resolve answers a request for an operator, whose right to do so the caller has checked. Of
// several answers the first wins, and the others get [ErrNotPending]. An answer that is remembered
// also allows the pending requests that it covers.
func (m *Manager) Resolve(id string, answer Answer) (Result, error) {
	if !slices.Contains([]Behavior{Allow, Deny, AllowSession, Always}, answer.Behavior) {
		return Result{}, fmt.Errorf("unknown behavior %q: use allow, deny, allowSession or always", answer.Behavior)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	found := m.matching(func(w *waiter) bool { return w.ID == id })
	if len(found) == 0 {
		return Result{}, ErrNotPending
	}
	w := found[0]
	m.settle(w, m.apply(w, answer))
	for _, other := range m.matching(func(other *waiter) bool { return other.Session == w.Session }) {
		if result, ok := m.sessions.recall(other.Session, other.grants); ok && m.requesterRole(other.requester).usesTools() {
			m.settle(other, result)
		}
	}
	return w.result, nil
}

// apply turns an answer into a result, and remembers it if it may be. It needs m.mu.
func (m *Manager) apply(w *waiter, answer Answer) Result {
	by := ""
	if answer.By != "" {
		by = " by " + answer.By
	}
	if answer.Behavior == Deny {
		reason := strings.TrimSuffix("denied"+by+": "+answer.Message, ": ")
		return Result{Verdict: sdk.Deny, Outcome: Denied, Reason: reason, By: answer.By, Behavior: Deny}
	}
	// The requester may have lost their role while the request waited.
	if role := m.requesterRole(w.requester); !role.usesTools() {
		return blockedRole(*w.requester, role)
	}
	behavior := w.grants.narrow(answer.Behavior)
	if behavior != Allow {
		m.sessions.remember(w.Session, w.grants[behavior], answer.By)
	}
	return Result{Verdict: sdk.Pass, Outcome: Granted, Reason: "allowed" + by, By: answer.By, Behavior: behavior}
}
