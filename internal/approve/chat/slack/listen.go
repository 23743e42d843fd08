package slack

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"
	"sync"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/permission"
)

func (s *service) Listen(ctx context.Context, inbox chat.Inbox) error {
	self, err := s.api.AuthTestContext(ctx)
	if err != nil {
		return fmt.Errorf("checking the bot token: %w", err)
	}
	socket := socketmode.New(s.api, socketmode.OptionLog(log.New(io.Discard, "", 0)))
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, end := context.WithCancelCause(ctx)
	// RunContext reconnects by itself, and returns only for a token that Slack refuses.
	workers.Go(func() { end(fmt.Errorf("connecting with the app token: %w", socket.RunContext(ctx))) })
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case event := <-socket.Events:
			if event.Request != nil && event.Request.EnvelopeID != "" {
				// Slack redelivers what is not acknowledged, and a second delivery changes nothing.
				_ = socket.AckCtx(ctx, event.Request.EnvelopeID, nil)
			}
			switch data := event.Data.(type) {
			case *socketmode.ConnectedEvent:
				inbox.Health(nil)
			case *slack.ConnectionErrorEvent:
				inbox.Health(data.ErrorObj)
			case slackevents.EventsAPIEvent:
				typed(inbox, data, self.UserID)
			case slack.InteractionCallback:
				workers.Go(func() { s.pressed(ctx, inbox, data) })
			}
		}
	}
}

func typed(inbox chat.Inbox, event slackevents.EventsAPIEvent, self string) {
	message, ok := event.InnerEvent.Data.(*slackevents.MessageEvent)
	// Other subtypes are edits, deletions and announcements.
	if !ok || message.BotID != "" || (message.SubType != "" && message.SubType != slack.MsgSubTypeThreadBroadcast) {
		return
	}
	if strings.Contains(strings.ReplaceAll(message.Text, "<@"+self+">", ""), "<@") {
		return
	}
	inbox.Typed(permission.Message{
		From: permission.Channel{Chat: message.Channel, Sender: message.User},
		Text: message.Text, ReplyTo: message.ThreadTimeStamp, Sent: sentAt(message.TimeStamp),
	})
}

func (s *service) pressed(ctx context.Context, inbox chat.Inbox, callback slack.InteractionCallback) {
	from := permission.Channel{Chat: callback.Channel.ID, Sender: callback.User.ID}
	for _, action := range callback.ActionCallback.BlockActions {
		if notice := inbox.Pressed(from, action.Value); notice != "" {
			// A notice is a courtesy: the press has been refused either way.
			_, _ = s.api.PostEphemeralContext(ctx, from.Chat, from.Sender, slack.MsgOptionText(notice, true))
		}
	}
}
