package elfhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/approve/inbound"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxMessageBytes is more than any chat service lets a person type.
const maxMessageBytes = 128 << 10

// Message is something that a person sent to a chat that an agent is in.
type Message struct {
	Channel permission.Channel `json:"channel"`
	Text    string             `json:"text"`
	// Session goes into the audit log.
	Session string `json:"session,omitempty"`
	// ReplyTo and Sent tie an answer to the right request: see [permission.Message].
	ReplyTo string    `json:"reply_to,omitempty"`
	Sent    time.Time `json:"sent,omitzero"`
}

// Outcome says what became of a [Message].
type Outcome string

// The outcomes. Only a message that is Delivered is for the agent.
const (
	// Delivered means that the agent may read [Delivery.Text].
	Delivered Outcome = "delivered"
	// Answered means that the message was an approver's answer to a pending request.
	Answered Outcome = "answered"
	// RateLimited means that the sender has to wait.
	RateLimited Outcome = "rate_limited"
	// Deflected means that the message is too long, or that the guardian blocked it.
	Deflected Outcome = "deflected"
	// Ignored means that the sender is blocked, or that nothing was left of the text.
	Ignored Outcome = "ignored"
)

// Delivery is the answer to a [Message]. Its zero value delivers nothing.
type Delivery struct {
	Outcome Outcome `json:"outcome"`
	// Text is the sanitized message, and Role its sender's. Both are set only if it is Delivered.
	Text string          `json:"text,omitempty"`
	Role permission.Role `json:"role,omitempty"`
	// Removed counts the characters taken out, by kind: control, bidi, tag, invisible and invalid.
	Removed map[string]int `json:"removed,omitempty"`
	// Reply, if any, is to be sent back to the chat.
	Reply string `json:"reply,omitempty"`
	// Request is the ID of the pending request that the message settled.
	Request string `json:"request,omitempty"`
	// RetryAfter is the number of seconds until a RateLimited sender is heard again.
	RetryAfter int `json:"retry_after,omitempty"`
}

// Receive decides whether an agent may read a chat message. The caller vouches for the sender, in
// whose name the message can approve a call. The error is for an ill-named channel or session, or a closed Gate.
func (g *Gate) Receive(ctx context.Context, message Message) (Delivery, error) {
	g.calls.RLock()
	defer g.calls.RUnlock()
	if err := cmp.Or(message.checkNames(), g.policy.Err()); err != nil {
		return Delivery{}, err
	}
	var removed map[string]int
	if len(message.Text) <= maxMessageBytes {
		message.Text, removed = inbound.Sanitize(message.Text)
	}
	delivery := g.deliver(ctx, message)
	delivery.Removed = removed
	return delivery, nil
}

// deliver takes a sanitized message through the steps. Blocked senders and answers are picked out
// first, so that neither costs a model call and no answer is lost to the limiter.
func (g *Gate) deliver(ctx context.Context, m Message) Delivery {
	if g.roles.Of(m.Channel) == permission.Blocked {
		return Delivery{Outcome: Ignored}
	}
	receipt := g.permissions.Reply(ctx, permission.Message{From: m.Channel, Text: m.Text, ReplyTo: m.ReplyTo, Sent: m.Sent})
	if receipt.Consumed {
		return Delivery{Outcome: Answered, Request: receipt.Request, Reply: receipt.Notice}
	}
	if allowance := g.limiter.Allow(m.Channel.ID, m.Channel.Sender); !allowance.Allowed {
		return g.limited(m, allowance)
	}
	if len(m.Text) > maxMessageBytes {
		return Delivery{Outcome: Deflected, Reply: fmt.Sprintf("That message is longer than %d KiB.", maxMessageBytes>>10)}
	}
	if strings.TrimSpace(m.Text) == "" {
		return Delivery{Outcome: Ignored}
	}
	review := g.policy.Current().Guardian.ReviewMessage(ctx, m.Text, m.Session, m.Channel.User())
	if review.Verdict != sdk.Pass {
		return Delivery{Outcome: Deflected, Reply: review.Deflection}
	}
	if role := g.roles.Of(m.Channel); role != permission.Blocked { // It may have changed during the review.
		return Delivery{Outcome: Delivered, Text: m.Text, Role: role}
	}
	return Delivery{Outcome: Ignored}
}

// limited replies as seldom as it audits, or a flood of messages would draw a flood of replies.
func (g *Gate) limited(m Message, allowance inbound.Allowance) Delivery {
	delivery := Delivery{Outcome: RateLimited, RetryAfter: int(allowance.RetryAfter / time.Second)}
	if allowance.Report > 0 {
		delivery.Reply = fmt.Sprintf("You are sending messages too fast. Try again in %s.", allowance.RetryAfter)
		g.Record(audit.Event{
			Type: audit.RateLimited, Severity: audit.Warn, Session: m.Session, Actor: m.Channel.User(),
			Message: "too many messages",
			Details: map[string]string{"chat": m.Channel.Chat, "refused_since_last": strconv.Itoa(allowance.Report)},
		})
	}
	return delivery
}

func (m Message) checkNames() error {
	if c := m.Channel; c.ID == "" || c.Chat == "" || c.Sender == "" || strings.Contains(c.ID, ":") {
		return errors.New("a message's channel needs an id without a colon, a chat and a sender")
	}
	return checkNames("", m.Session, &m.Channel)
}
