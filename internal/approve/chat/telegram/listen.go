package telegram

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/permission"
)

// pollTime is how long Telegram may hold a request for updates.
const pollTime = 50 * time.Second

func (s *service) Listen(ctx context.Context, inbox chat.Inbox) error {
	self, err := s.api.GetMe(ctx)
	if err != nil {
		return err
	}
	inbox.Health(nil)
	poller, err := newBot(s.account,
		bot.WithHTTPClient(pollTime, pollClient{inbox, &http.Client{Timeout: pollTime + chat.RequestTimeout}}),
		bot.WithAllowedUpdates(bot.AllowedUpdates{"message", "callback_query"}),
		bot.WithNotAsyncHandlers(),
		bot.WithErrorsHandler(func(err error) { inbox.Health(explain(err)) }),
		bot.WithDefaultHandler(func(ctx context.Context, _ *bot.Bot, update *models.Update) {
			if update.CallbackQuery != nil {
				s.pressed(ctx, inbox, update.CallbackQuery)
			} else if update.Message != nil && !mentionsOthers(update.Message.Text, self.Username) {
				typed(inbox, update.Message)
			}
		}))
	if err != nil {
		return err
	}
	poller.Start(ctx) // retries by itself
	return ctx.Err()
}

// pollClient reports the polls that work, as the library only reports those that fail.
type pollClient struct {
	inbox  chat.Inbox
	client *http.Client
}

func (c pollClient) Do(request *http.Request) (*http.Response, error) {
	response, err := c.client.Do(request)
	if err == nil && response.StatusCode == http.StatusOK && strings.HasSuffix(request.URL.Path, "/getUpdates") {
		c.inbox.Health(nil)
	}
	return response, err
}

func explain(err error) error {
	if errors.Is(err, bot.ErrorConflict) {
		return fmt.Errorf("another program or a webhook uses this bot; give each daemon its own: %w", err)
	}
	return err
}

func mentionsOthers(text, self string) bool {
	text = strings.ToLower(text) + " "
	return strings.Count(text, "@") > strings.Count(text, "@"+strings.ToLower(self)+" ")
}

func typed(inbox chat.Inbox, message *models.Message) {
	// With SenderChat set, From is a stand-in shared by all anonymous admins.
	if message.From == nil || message.From.IsBot || message.SenderChat != nil || message.ForwardOrigin != nil || message.ViaBot != nil {
		return
	}
	replyTo := ""
	if message.ReplyToMessage != nil {
		replyTo = strconv.Itoa(message.ReplyToMessage.ID)
	}
	inbox.Typed(permission.Message{
		From: permission.Channel{Chat: number(message.Chat.ID), Sender: number(message.From.ID)},
		Text: message.Text, ReplyTo: replyTo, Sent: sentAt(message),
	})
}

func (s *service) pressed(ctx context.Context, inbox chat.Inbox, query *models.CallbackQuery) {
	from := permission.Channel{Sender: number(query.From.ID)}
	if message := query.Message.Message; message != nil {
		from.Chat = number(message.Chat.ID)
	}
	notice := inbox.Pressed(from, query.Data)
	ctx, cancel := context.WithTimeout(ctx, chat.PressTimeout)
	defer cancel()
	// This only stops the button's spinner, and is refused for a press that was redelivered.
	_, _ = s.api.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: query.ID, Text: notice, ShowAlert: notice != ""})
}
