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

// ReviewMessage checks an inbound chat message for prompt injection, under [Config.MessageMode]. It records a
// prompt_review event, then injection_detected if the risk reaches the mode's threshold.
// The events hold the session, the sender, and the text's hash and length; the model sees the text
// alone. The verdict is Pass or Deny: nobody is asked about a message.
func (g *Guardian) ReviewMessage(ctx context.Context, text, session, sender string) Review {
	if g == nil || g.config.MessageMode == Off {
		return Review{Verdict: sdk.Pass}
	}
	hash := sha256.Sum256([]byte(text))
	// Hashed again, so that a message that spells out a call never shares that call's request.
	answer, err := g.assess(ctx, sha256.Sum256(hash[:]), g.config.MessagePrompt, len(text), func() document {
		return document{body: field("message", redact.Encode(redact.Prose(text)), g.config.APIKey)}
	})
	review := decide(ctx, g.config.MessageMode, keyRule{}, answer, err)
	if review.blocked() {
		review.Verdict, review.Deflection = sdk.Deny, g.config.Deflection
	}
	event := g.record(audit.Event{
		Type: audit.PromptReview, Session: session, Actor: sender,
		Details: map[string]string{"sha256": fmt.Sprintf("%x", hash), "bytes": strconv.Itoa(len(text))},
	}, g.config.MessageMode, review)
	if review.Rule == ruleRisk {
		event.Type, event.Details = audit.InjectionDetected, maps.Clone(event.Details)
		g.config.Audit.Record(event)
	}
	return review
}
