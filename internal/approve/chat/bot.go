package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elfhost/elfhost/permission"
)

// maxTries bounds the attempts at one rate-limited request.
const maxTries = 5

// Bot is an account on a [Service]. It is a [permission.Messenger], whether or not it is
// listening. None of its errors holds a token.
type Bot struct {
	name    string
	service Service
	account Account
	shown   shownCards
}

// NewBot returns the bot for the channel with this name.
func NewBot(name string, dial Dialer, account Account) (*Bot, error) {
	b := &Bot{name: name, account: account, shown: shownCards{until: map[shownCard]time.Time{}}}
	var err error
	b.service, err = dial(account)
	return b, b.maskTokens(err)
}

// Send posts a request with its buttons.
func (b *Bot) Send(ctx context.Context, request permission.Pending) (permission.Posted, error) {
	chat, layout := request.Channel.Chat, layOut(b.service, request)
	if layout.file != "" {
		// The file goes first, so that there are never buttons without the call.
		if err := b.try(ctx, func() error { return b.service.Attach(ctx, chat, layout.file, request.Prompt+"\n") }); err != nil {
			return permission.Posted{}, fmt.Errorf("attaching the call: %w", err)
		}
	}
	ignore := b.shown.add(request)
	var posted Posted
	err := b.try(ctx, func() (err error) {
		posted, err = b.service.Post(ctx, chat, layout.question(request, time.Now().Add(ignore)))
		return err
	})
	if err != nil {
		b.shown.setUntil(request, time.Time{})
	}
	if err == nil && posted.Chat != chat {
		err = fmt.Errorf("answers would come from the chat %q, so write that ID in place of %q", posted.Chat, chat)
	}
	return posted.Posted, err
}

// Update replaces a request's buttons with its outcome.
func (b *Bot) Update(ctx context.Context, request permission.Pending, posted permission.Posted, result permission.Result) error {
	b.shown.setUntil(request, time.Now().Add(latePressTime))
	card := layOut(b.service, request).outcome(request, result)
	return b.try(ctx, func() error { return b.service.Edit(ctx, request.Channel.Chat, posted.ID, card) })
}

// try repeats a request that was rate limited, if the wait ends before ctx does. Other failures
// are final, as the request may have got through.
func (b *Bot) try(ctx context.Context, request func() error) error {
	for tries := 1; ; tries++ {
		err := request()
		limited, again := errors.AsType[RateLimited](err)
		if deadline, ok := ctx.Deadline(); !again || tries == maxTries || (ok && time.Until(deadline) <= limited.Wait) {
			return b.maskTokens(err)
		}
		if !sleep(ctx, limited.Wait) {
			return limited
		}
	}
}

// maskTokens returns err's text without the tokens. The chain of causes is dropped with them.
func (b *Bot) maskTokens(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, secret := range []string{b.account.Token, b.account.AppToken} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[token]")
		}
	}
	return errors.New(text)
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
