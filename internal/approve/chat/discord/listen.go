package discord

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/permission"
)

// Listen uses a new session each time, and leaves reconnecting to its caller: the library's own
// reconnection cannot be stopped. Ending ctx cuts the socket, which ends the library's goroutines.
func (s *service) Listen(ctx context.Context, inbox chat.Inbox) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	gateway, err := s.newSession()
	if err != nil {
		return err
	}
	gateway.ShouldReconnectOnError, gateway.StateEnabled, gateway.SyncEvents = false, false, true
	// Without the privileged content intent, the bot reads only direct messages and those that mention it.
	gateway.Identify.Intents = discordgo.IntentGuildMessages | discordgo.IntentDirectMessages
	gateway.Dialer = dialerFor(ctx)

	silence := time.AfterFunc(chat.RequestTimeout, func() { end(errors.New("the gateway did not answer")) })
	defer silence.Stop()
	gateway.AddHandler(func(_ *discordgo.Session, event any) {
		switch event := event.(type) {
		case *discordgo.Ready:
			silence.Stop()
			inbox.Health(nil)
		case *discordgo.Disconnect:
			end(errors.New("the gateway closed the connection"))
		case *discordgo.MessageCreate:
			typed(inbox, event.Message)
		case *discordgo.InteractionCreate:
			s.pressed(ctx, inbox, event.Interaction)
		}
	})
	// Open is not waited for: it takes no context, and deadlocks if told to reconnect at once.
	go func() {
		if err := gateway.Open(); err != nil {
			end(err)
		}
	}()
	<-ctx.Done()
	return context.Cause(ctx)
}

func dialerFor(ctx context.Context) *websocket.Dialer {
	return &websocket.Dialer{Proxy: http.ProxyFromEnvironment, NetDial: func(network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}}
}

func typed(inbox chat.Inbox, message *discordgo.Message) {
	if message == nil || message.Author == nil || message.Author.Bot || message.WebhookID != "" {
		return
	}
	if slices.ContainsFunc(message.Mentions, func(user *discordgo.User) bool { return user == nil || !user.Bot }) {
		return
	}
	replyTo := ""
	if message.MessageReference != nil {
		replyTo = message.MessageReference.MessageID
	}
	inbox.Typed(permission.Message{
		From: permission.Channel{Chat: message.ChannelID, Sender: message.Author.ID},
		Text: message.Content, ReplyTo: replyTo, Sent: message.Timestamp,
	})
}

func (s *service) pressed(ctx context.Context, inbox chat.Inbox, interaction *discordgo.Interaction) {
	if interaction == nil {
		return
	}
	data, isButton := interaction.Data.(discordgo.MessageComponentInteractionData)
	user := interaction.User
	if interaction.Member != nil {
		user = interaction.Member.User
	}
	if !isButton || user == nil {
		return
	}
	response := &discordgo.InteractionResponse{Type: discordgo.InteractionResponseDeferredMessageUpdate}
	if notice := inbox.Pressed(permission.Channel{Chat: interaction.ChannelID, Sender: user.ID}, data.CustomID); notice != "" {
		response.Type = discordgo.InteractionResponseChannelMessageWithSource
		response.Data = &discordgo.InteractionResponseData{Content: notice, Flags: discordgo.MessageFlagsEphemeral, AllowedMentions: noMentions()}
	}
	ctx, cancel := context.WithTimeout(ctx, chat.PressTimeout)
	defer cancel()
	// This only stops the button's spinner. Its errors hold the interaction's token, so none is logged.
	_ = s.api.InteractionRespond(interaction, response, discordgo.WithContext(ctx))
}
