// Package chat brings pending requests to chat services, and people's answers back. Everything
// that the services share is here; each subpackage only speaks one protocol.
package chat

import (
	"context"
	"fmt"
	"time"

	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// RequestTimeout bounds one HTTP request to a service.
	RequestTimeout = 20 * time.Second
	// PressTimeout bounds the acknowledgement of a button, which holds up later events.
	PressTimeout = 3 * time.Second
)

// Service is one chat service's protocol. Only Listen needs a standing connection.
type Service interface {
	// Listen passes on what people do, until ctx ends or the connection is lost.
	Listen(ctx context.Context, inbox Inbox) error
	// Fits reports whether a card can show this body exactly, beside a caption of [MaxCaption].
	Fits(body string) bool
	Post(ctx context.Context, chat string, card Card) (Posted, error)
	// Edit replaces a posted card, buttons included.
	Edit(ctx context.Context, chat, id string, card Card) error
	// Attach posts a text file.
	Attach(ctx context.Context, chat, name, text string) error
}

// Inbox receives from a [Service], which leaves [permission.Channel.ID] empty.
type Inbox interface {
	// Typed takes a message that a person wrote: not a bot's, a forwarded or an edited one, nor
	// one that mentions somebody else, whose "ok" is meant for them.
	Typed(message permission.Message)
	// Pressed takes a [Button]'s data, and returns what to tell the person, if anything.
	Pressed(from permission.Channel, data string) (notice string)
	// Health is told of a connection that works (nil) or fails.
	Health(err error)
}

// Account is how to reach a service.
type Account struct {
	Token string
	// AppToken is Slack's second token.
	AppToken string
	// BaseURL, if set, replaces the service's own address.
	BaseURL string
}

// Dialer makes a [Service] without touching the network.
type Dialer func(Account) (Service, error)

// Card is a message of ours.
type Card struct {
	// Caption is our own text.
	Caption string
	// Body is untrusted. It must be shown as it is, mentioning nobody and formatting nothing.
	Body    string
	Buttons []Button
}

// Button is one answer to a request.
type Button struct {
	Label string
	Reply sdk.Reply
	// Data comes back through [Inbox.Pressed].
	Data string
}

// Posted is a card in a chat.
type Posted struct {
	permission.Posted
	// Chat is the chat's ID as the service gives it in events.
	Chat string
}

// RateLimited is a service's request to try again later.
type RateLimited struct{ Wait time.Duration }

func (e RateLimited) Error() string { return fmt.Sprintf("rate limited for %s", e.Wait) }
