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

// messenger is a [Service] as a [permission.Messenger]. None of its errors holds a token.
type messenger struct {
	service Service
	account Account
}

func (m messenger) Send(ctx context.Context, request permission.Pending) (permission.Posted, error) {
	chat, layout := request.Channel.Chat, layOut(m.service, request)
	if layout.file != "" {
		// The file goes first, so that there are never buttons without the call.
		if err := m.try(ctx, func() error { return m.service.Attach(ctx, chat, layout.file, request.Prompt+"\n") }); err != nil {
			return permission.Posted{}, fmt.Errorf("attaching the call: %w", err)
		}
	}
	posted, err := m.post(ctx, chat, layout.question(request))
	if err == nil && posted.Chat != chat {
		err = fmt.Errorf("answers would come from the chat %q, so write that ID in place of %q", posted.Chat, chat)
	}
	return posted.Posted, err
}

func (m messenger) Update(ctx context.Context, request permission.Pending, posted permission.Posted, result permission.Result) error {
	card := layOut(m.service, request).outcome(request, result)
	return m.try(ctx, func() error { return m.service.Edit(ctx, request.Channel.Chat, posted.ID, card) })
}

func (m messenger) post(ctx context.Context, chat string, card Card) (posted Posted, err error) {
	err = m.try(ctx, func() (err error) {
		posted, err = m.service.Post(ctx, chat, card)
		return err
	})
	return posted, err
}

// try repeats a request that was rate limited, if the wait ends before ctx does. Other failures
// are final, as the request may have got through.
func (m messenger) try(ctx context.Context, request func() error) error {
	for tries := 1; ; tries++ {
		err := request()
		limited, again := errors.AsType[RateLimited](err)
		if deadline, ok := ctx.Deadline(); !again || tries == maxTries || (ok && time.Until(deadline) <= limited.Wait) {
			return m.scrub(err)
		}
		if !sleep(ctx, limited.Wait) {
			return limited
		}
	}
}

func (m messenger) scrub(err error) error { return Scrub(err, m.account.Token, m.account.AppToken) }

// Scrub returns err's text without the secrets in it. The chain of causes is dropped with them.
func Scrub(err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, secret := range secrets {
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
