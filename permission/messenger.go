package permission

import (
	"context"
	"fmt"
	"maps"
	"time"
)

// updateTimeout is how long a chat may take to show an outcome, rate limits included.
const updateTimeout = time.Minute

// Messenger shows requests in the chats of one service. Answers come back through
// [Manager.Reply] and [Manager.Press]. Its methods are called concurrently.
type Messenger interface {
	// Send posts the whole of request.Prompt, and request.ID, to request.Channel.Chat. An error
	// denies the request and is shown to the agent, so it must hold no secret.
	Send(ctx context.Context, request Pending) (Posted, error)
	// Update shows how a request that Send posted was settled.
	Update(ctx context.Context, request Pending, posted Posted, result Result) error
}

// Posted is the chat message that shows a request. Either field may be left out.
type Posted struct {
	// ID is what [Message.ReplyTo] holds in a reply to it.
	ID string
	// At is when it was posted, by the clock of [Message.Sent]. It defaults to when Send was called.
	At time.Time
}

// Chats says how requests reach chats.
type Chats struct {
	// Messengers are keyed by [Channel.ID]. A channel without one finds its requests through
	// [Manager.Pending] or [Manager.Watch].
	Messengers map[string]Messenger
	// RouteChannel and RouteChat name a chat that is also shown the requests that come from no
	// chat. Only admins can answer those there.
	RouteChannel, RouteChat string
}

// SetChats replaces the messengers and the route for later requests.
func (m *Manager) SetChats(chats Chats) {
	chats.Messengers = maps.Clone(chats.Messengers)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.chats = chats
}

// announce starts showing a new request in its chat, if it has one. It needs m.mu.
func (m *Manager) announce(w *waiter) {
	w.posted.At = w.Created
	if w.Channel == nil || m.chats.Messengers[w.Channel.ID] == nil {
		close(w.sent)
		return
	}
	messenger := m.chats.Messengers[w.Channel.ID]
	m.workers.Go(func() { m.postAndUpdate(messenger, w) })
}

// postAndUpdate posts a request, and later its outcome. A send goes on when the request is settled
// elsewhere, as cutting it short could leave a prompt that nobody will ever update.
func (m *Manager) postAndUpdate(messenger Messenger, w *waiter) {
	ctx, cancel := context.WithDeadline(m.ctx, w.Deadline)
	posted, err := messenger.Send(ctx, w.Pending)
	cancel()
	if err != nil {
		m.abandon(w, denial(Unavailable, fmt.Sprintf("this needs a person's approval, but the request could not be sent to %s: %v", w.Channel.ID, err)))
		close(w.sent)
		return
	}
	if posted.At.IsZero() {
		posted.At = w.Created
	}
	w.posted = posted
	close(w.sent)

	<-w.done
	ctx, cancel = context.WithTimeout(m.ctx, updateTimeout)
	defer cancel()
	if err := messenger.Update(ctx, w.Pending, posted, w.result); err != nil {
		m.options.Logger.Warn("a chat prompt does not show its outcome", "channel", w.Channel.ID, "request", w.ID, "error", err)
	}
}
