package permission

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// maxReplyBytes is the longest message that is tried as an answer.
	maxReplyBytes = 512
	// sendWait is how long a reply waits for [Messenger.Send] to return, as it can arrive before that does.
	sendWait = 2 * time.Second
	// maxAuditedRefusals keeps bystanders from filling the log through one request.
	maxAuditedRefusals = 5

	answerRefused audit.Type = "answer_refused"
)

// Message is something typed in a chat.
type Message struct {
	From Channel
	Text string
	// ReplyTo is the ID of the message that this one replies to, if any: see [Posted].
	ReplyTo string
	// Sent is when the service received the message. Give it, so that one delivered late or twice
	// cannot answer a newer request. Zero means now.
	Sent time.Time
}

// Receipt says what came of a chat message or a button.
type Receipt struct {
	// Consumed says that this was an approver's answer, and so is not for the agent to read.
	Consumed bool `json:"consumed"`
	// Request is the ID of the request that it settled, if it did.
	Request string `json:"request,omitempty"`
	// Notice tells the sender why it settled nothing.
	Notice string `json:"notice,omitempty"`
}

// Reply offers a chat message as an answer. The message means the request whose ID it holds as a
// word, else the one whose prompt it replies to, else the only one that it can possibly mean.
func (m *Manager) Reply(ctx context.Context, message Message) Receipt {
	if m.options.ParseReply == nil || len(message.Text) > maxReplyBytes || m.options.Roles.Of(message.From) == Blocked {
		return Receipt{}
	}
	m.mu.Lock()
	inChat := m.matching(func(w *waiter) bool { return w.shownTo(message.From) })
	m.mu.Unlock()
	meant, text, explicit := candidates(ctx, message, inChat)
	if len(meant) == 0 {
		return Receipt{}
	}
	reply := m.options.ParseReply(ctx, text)
	if _, ok := behaviorOf[reply]; !ok {
		return Receipt{}
	}
	if !slices.ContainsFunc(meant, func(w *waiter) bool { return m.mayAnswer(w, message.From) }) {
		m.auditRefusal(meant[0], message.From)
		return Receipt{} // a bystander's "ok" is ordinary talk
	}
	if len(meant) > 1 || (!explicit && (len(inChat) > 1 || m.mayMeanAnother(message, meant[0]))) {
		return Receipt{Consumed: true, Notice: "That could mean more than one request, so it answered none. " +
			"Use a button, reply to the request itself, or add its ID, as in: n " + meant[0].ID}
	}
	return m.Press(message.From, meant[0].ID, reply)
}

// candidates returns the requests that a message may mean, its text without an ID, and whether it pointed at them.
func candidates(ctx context.Context, message Message, inChat []*waiter) (meant []*waiter, text string, explicit bool) {
	words := strings.Fields(message.Text)
	for _, w := range inChat {
		isID := func(word string) bool { return strings.EqualFold(strings.Trim(word, ".,:!#`"), w.ID) }
		if slices.ContainsFunc(words, isID) {
			meant, words = append(meant, w), slices.DeleteFunc(words, isID)
		}
	}
	if len(meant) > 0 {
		return meant, strings.Join(words, " "), true
	}
	ctx, cancel := context.WithTimeout(ctx, sendWait)
	defer cancel()
	for _, w := range inChat {
		posted, ok := w.awaitPosted(ctx)
		old := !message.Sent.IsZero() && message.Sent.Before(posted.At)
		if ok && !old && (message.ReplyTo == "" || message.ReplyTo == posted.ID) {
			meant = append(meant, w)
		}
	}
	return meant, message.Text, message.ReplyTo != ""
}

func (w *waiter) awaitPosted(ctx context.Context) (Posted, bool) {
	select {
	case <-w.sent:
	case <-ctx.Done():
	}
	select { // again, as both may have been ready
	case <-w.sent:
		return w.posted, true
	default:
		return Posted{}, false
	}
}

// Press answers the request with this ID for a chat user, as a button does. Only the requester
// or an admin can, in the request's own chat, and only an admin can allow one that has Asks.
func (m *Manager) Press(from Channel, id string, reply sdk.Reply) Receipt {
	role := m.options.Roles.Of(from)
	behavior, ok := behaviorOf[reply]
	if !ok || role == Blocked {
		return Receipt{}
	}
	gone := Receipt{Consumed: true, Notice: "This request is no longer pending."}
	m.mu.Lock()
	found := m.matching(func(w *waiter) bool { return w.ID == id && w.shownTo(from) })
	m.mu.Unlock()
	if len(found) == 0 {
		return gone
	}
	w := found[0]
	if !m.mayAnswer(w, from) {
		m.auditRefusal(w, from)
		return Receipt{Notice: fmt.Sprintf("Only the requester or an admin can answer this. You are %s, a %s.", from.User(), role)}
	}
	if len(w.Asks) > 0 && behavior != Deny && role != Admin {
		m.auditRefusal(w, from)
		return Receipt{Consumed: true, Notice: "This call was flagged, so only an admin can allow it."}
	}
	if _, err := m.Resolve(id, Answer{Behavior: behavior, By: from.User()}); err != nil {
		return gone
	}
	return Receipt{Consumed: true, Request: id}
}

var behaviorOf = map[sdk.Reply]Behavior{sdk.ReplyAllow: Allow, sdk.ReplyDeny: Deny, sdk.ReplyAlways: Always}

func (w *waiter) shownTo(user Channel) bool {
	return w.Channel != nil && w.Channel.ID == user.ID && w.Channel.Chat == user.Chat
}

// mayAnswer reports whether a user is an admin, or the request's requester and still a member.
func (m *Manager) mayAnswer(w *waiter, user Channel) bool {
	role := m.options.Roles.Of(user)
	return role == Admin || (role == Member && w.requester != nil && *w.requester == user)
}

func (m *Manager) auditRefusal(w *waiter, from Channel) {
	m.mu.Lock()
	w.refusals++
	quiet := w.refusals > maxAuditedRefusals
	m.mu.Unlock()
	if !quiet {
		m.options.Audit.Record(audit.Event{
			Type: answerRefused, Severity: audit.Warn, Session: w.Session, Tool: w.Tool, Actor: from.User(),
			Message: "ignored an answer from somebody who may not give it",
			Details: map[string]string{"request": w.ID, "chat": from.Chat},
		})
	}
}
