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
	"github.com/elfhost/elfhost/plugins/sdk"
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

// The states of a connection that has no error to show.
const (
	Connecting = "connecting"
	Connected  = "connected"
)

// connection keeps one service listening, and is its [Inbox].
type connection struct {
	messenger
	name    string
	manager *permission.Manager
	roles   *permission.Roles
	logger  hclog.Logger

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	typed   chan permission.Message
	notices *rate.Limiter

	mu    sync.Mutex
	state string
}

func (h *Hub) connect(name string, messenger messenger) *connection {
	c := &connection{
		messenger: messenger, name: name, manager: h.manager, roles: h.roles, logger: h.logger.With("service", name),
		typed: make(chan permission.Message, typedQueue), notices: rate.NewLimiter(rate.Every(noticeInterval), noticeBurst),
		state: Connecting,
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.workers.Go(c.listen)
	c.workers.Go(c.readTyped)
	return c
}

func (c *connection) close() {
	c.cancel()
	c.workers.Wait()
}

func (c *connection) listen() {
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		started := time.Now()
		c.Health(c.service.Listen(c.ctx, c))
		if time.Since(started) > lastRetry {
			wait = firstRetry
		}
		if !sleep(c.ctx, wait) {
			return
		}
	}
}

// Health logs only changes, as a service may report the same failure every few seconds.
func (c *connection) Health(err error) {
	state := Connected
	if err != nil {
		state = c.scrub(err).Error()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil || state == c.state {
		return
	}
	c.state = state
	if err != nil {
		c.logger.Warn("answers from this chat service cannot arrive; retrying", "error", state)
	} else {
		c.logger.Info("connected to a chat service")
	}
}

func (c *connection) Pressed(from permission.Channel, data string) (notice string) {
	if c.ctx.Err() != nil {
		return ""
	}
	from.ID = c.name
	reply, id, _ := strings.Cut(data, ":")
	return c.manager.Press(from, id, sdk.Reply(reply)).Notice
}

func (c *connection) Typed(message permission.Message) {
	message.From.ID = c.name
	select {
	case c.typed <- message:
	case <-c.ctx.Done():
	}
}

func (c *connection) readTyped() {
	for {
		select {
		case message := <-c.typed:
			if asksForIDs(message.Text) {
				c.introduce(message.From)
			} else {
				c.notify(message.From.Chat, c.manager.Reply(c.ctx, message).Notice)
			}
		case <-c.ctx.Done():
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
func (c *connection) introduce(user permission.Channel) {
	if role := c.roles.Of(user); role != permission.Blocked {
		c.notify(user.Chat, fmt.Sprintf("You are %s (role: %s). This chat is %s:%s", user.User(), role, c.name, user.Chat))
	}
}

func (c *connection) notify(chat, notice string) {
	if notice == "" || !c.notices.Allow() {
		return
	}
	c.workers.Go(func() {
		ctx, cancel := context.WithTimeout(c.ctx, RequestTimeout)
		defer cancel()
		if _, err := c.post(ctx, chat, Card{Caption: notice}); err != nil && c.ctx.Err() == nil {
			c.logger.Warn("a notice was not posted", "chat", chat, "error", err)
		}
	})
}
