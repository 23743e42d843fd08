package chat

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"

	"github.com/elfhost/elfhost/permission"
)

const (
	// A lost connection is retried after firstRetry, doubling up to lastRetry. At that pace a
	// wrong token stays within Discord's thousand logins a day.
	firstRetry = time.Second
	lastRetry  = 2 * time.Minute
	// typedQueue lets a service acknowledge events while an earlier message is being judged.
	typedQueue = 256
	// Notices are dropped beyond this pace, so that strangers cannot spend the bot's rate limit.
	noticeInterval = 6 * time.Second
	noticeBurst    = 5
)

// Audience is who a listening bot works for.
type Audience struct {
	Manager *permission.Manager
	Roles   *permission.Roles
	Logger  hclog.Logger
	// Report is told, often repeatedly, that answers can arrive (nil) or why they cannot.
	Report func(error)
}

// listener is the [Inbox] of one call of [Bot.Listen].
type listener struct {
	*Bot
	Audience
	ctx     context.Context
	workers sync.WaitGroup
	typed   chan permission.Message
	notices *rate.Limiter
}

// Listen passes people's answers to the manager until ctx ends, reconnecting as often as it takes.
func (b *Bot) Listen(ctx context.Context, audience Audience) {
	l := &listener{
		Bot: b, Audience: audience, ctx: ctx,
		typed: make(chan permission.Message, typedQueue), notices: rate.NewLimiter(rate.Every(noticeInterval), noticeBurst),
	}
	defer l.workers.Wait()
	l.workers.Go(l.readTyped)
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		started := time.Now()
		l.Health(b.service.Listen(ctx, l))
		if time.Since(started) > lastRetry {
			wait = firstRetry
		}
		if !sleep(ctx, wait) {
			return
		}
	}
}

func (l *listener) Health(err error) {
	if l.ctx.Err() == nil {
		l.Report(l.maskTokens(err))
	}
}

func (l *listener) Pressed(from permission.Channel, data string) (notice string) {
	if l.ctx.Err() != nil {
		return ""
	}
	from.ID = l.name
	pressed := parsePress(data)
	if time.Now().Before(pressed.from) && l.Roles.Of(from) != permission.Blocked {
		return "This request has only just appeared, where another was. Nothing was answered: read it, then press again."
	}
	return l.Manager.Press(from, pressed.request, pressed.reply).Notice
}

func (l *listener) Typed(message permission.Message) {
	message.From.ID = l.name
	select {
	case l.typed <- message:
	case <-l.ctx.Done():
	}
}

func (l *listener) readTyped() {
	for {
		select {
		case message := <-l.typed:
			if asksForIDs(message.Text) {
				l.introduce(message.From)
			} else {
				l.notify(message.From.Chat, l.Manager.Reply(l.ctx, message).Notice)
			}
		case <-l.ctx.Done():
			return
		}
	}
}

// asksForIDs knows "whoami", after a mention or not, and Telegram's Start button.
func asksForIDs(text string) bool {
	words := strings.Fields(strings.ToLower(text))
	if len(words) == 0 || len(words) > 2 {
		return false
	}
	command, _, _ := strings.Cut(words[len(words)-1], "@")
	return command == "whoami" || command == "/whoami" || command == "/start"
}

// introduce gives a newcomer the two IDs that the operator needs, which the apps hide.
func (l *listener) introduce(user permission.Channel) {
	if role := l.Roles.Of(user); role != permission.Blocked {
		l.notify(user.Chat, fmt.Sprintf("You are %s (role: %s). This chat is %s:%s", user.User(), role, l.name, user.Chat))
	}
}

func (l *listener) notify(chat, notice string) {
	if notice == "" || !l.notices.Allow() {
		return
	}
	l.workers.Go(func() {
		ctx, cancel := context.WithTimeout(l.ctx, RequestTimeout)
		defer cancel()
		err := l.try(ctx, func() error {
			_, err := l.service.Post(ctx, chat, Card{Caption: notice})
			return err
		})
		if err != nil && l.ctx.Err() == nil {
			l.Logger.Warn("a notice was not posted", "chat", chat, "error", err)
		}
	})
}
