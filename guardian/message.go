package guardian

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"strconv"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Message is an inbound chat message, on its way to an agent.
type Message struct {
	Text string
	// Session and Sender go into the audit log. The model sees neither.
	Session, Sender string
}

// MessageReview is the decision on a message. Its verdict is Pass or Deny: nobody is asked about a message.
type MessageReview struct {
	Review
	// Deflection is what to answer the sender of a denied message. It gives no reason away.
	Deflection string
}

// ReviewMessage checks a message for prompt injection, under [Config.MessageMode]. It records a
// prompt_review event, then injection_detected if the risk reaches the mode's threshold.
// The events hold the message's hash and length, not its text.
func (g *Guardian) ReviewMessage(ctx context.Context, message Message) MessageReview {
	if g == nil || g.config.MessageMode == Off {
		return MessageReview{Review: Review{Verdict: sdk.Pass}}
	}
	hash := sha256.Sum256([]byte(message.Text))
	answer, err := g.assess(ctx, subject{
		// Hashed again, so that no text can share a flight with the call that it spells out.
		key: sha256.Sum256(hash[:]), size: len(message.Text), prompt: g.config.MessagePrompt,
		document: func() document { return document{body: g.mask.field("message", redact.Prose(message.Text))} },
	})
	review := MessageReview{Review: decide(ctx, g.config.MessageMode, keyRule{}, answer, err)}
	if review.blocked() {
		review.Verdict, review.Deflection = sdk.Deny, g.config.Deflection
	}
	event := g.record(audit.Event{
		Type: audit.PromptReview, Session: message.Session, Actor: message.Sender,
		Details: map[string]string{"sha256": fmt.Sprintf("%x", hash), "bytes": strconv.Itoa(len(message.Text))},
	}, g.config.MessageMode, review.Review)
	if review.Rule == RuleRisk {
		event.Type, event.Details = audit.InjectionDetected, maps.Clone(event.Details)
		g.config.Audit.Record(event)
	}
	return review
}
