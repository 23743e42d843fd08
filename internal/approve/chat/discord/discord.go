// Package discord speaks Discord's REST API and gateway.
package discord

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	maxContent = 2000
	fence      = "```"
)

type service struct {
	token  string
	client *http.Client
	api    *discordgo.Session
}

// New is a [chat.Dialer].
func New(account chat.Account) (chat.Service, error) {
	base, err := url.Parse(cmp.Or(account.BaseURL, discordgo.EndpointDiscord))
	if err != nil {
		return nil, err
	}
	s := &service{token: account.Token, client: &http.Client{Timeout: chat.RequestTimeout, Transport: rebase{base}}}
	s.api, err = s.newSession()
	return s, err
}

func (s *service) newSession() (*discordgo.Session, error) {
	session, err := discordgo.New("Bot " + s.token)
	if err != nil {
		return nil, err
	}
	session.Client = s.client
	session.LogLevel = discordgo.LogError - 1 // silent: it would log to the standard logger, tokens included
	session.ShouldRetryOnRateLimit = false    // it would sleep past any deadline
	return session, nil
}

// rebase sends requests to the configured address, as the library's endpoints are globals.
type rebase struct{ base *url.URL }

func (r rebase) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host = r.base.Scheme, r.base.Host, r.base.Host
	request.URL.Path = strings.TrimSuffix(r.base.Path, "/") + request.URL.Path
	return http.DefaultTransport.RoundTrip(request)
}

// Fits refuses a body with a fence in it. Nothing can escape one, and altering it would show another call.
func (*service) Fits(body string) bool {
	return chat.Length(body) <= maxContent-chat.MaxCaption && !strings.Contains(body, fence)
}

func (s *service) Post(ctx context.Context, to string, card chat.Card) (chat.Posted, error) {
	message, err := s.api.ChannelMessageSendComplex(to, &discordgo.MessageSend{
		Content: render(card), Components: buttons(card), AllowedMentions: noMentions(), Flags: discordgo.MessageFlagsSuppressEmbeds,
	}, discordgo.WithContext(ctx))
	if err != nil {
		return chat.Posted{}, translate(err)
	}
	return chat.Posted{Chat: message.ChannelID, Posted: permission.Posted{ID: message.ID, At: message.Timestamp}}, nil
}

func (s *service) Edit(ctx context.Context, to, id string, card chat.Card) error {
	_, err := s.api.ChannelMessageEditComplex(&discordgo.MessageEdit{
		Channel: to, ID: id,
		Content: new(render(card)), Components: new(buttons(card)), AllowedMentions: noMentions(), Flags: discordgo.MessageFlagsSuppressEmbeds,
	}, discordgo.WithContext(ctx))
	return translate(err)
}

func (s *service) Attach(ctx context.Context, to, name, text string) error {
	_, err := s.api.ChannelMessageSendComplex(to, &discordgo.MessageSend{
		Files:           []*discordgo.File{{Name: name, ContentType: "text/plain; charset=utf-8", Reader: strings.NewReader(text)}},
		AllowedMentions: noMentions(),
	}, discordgo.WithContext(ctx))
	return translate(err)
}

func render(card chat.Card) string {
	if card.Body == "" {
		return card.Caption
	}
	return card.Caption + "\n" + fence + "\n" + card.Body + "\n" + fence
}

// buttons is empty, not nil, for a card without any: that is what removes them in an edit.
func buttons(card chat.Card) []discordgo.MessageComponent {
	if len(card.Buttons) == 0 {
		return []discordgo.MessageComponent{}
	}
	var row discordgo.ActionsRow
	for _, button := range card.Buttons {
		style := discordgo.SecondaryButton
		if button.Reply == sdk.ReplyDeny {
			style = discordgo.DangerButton
		}
		row.Components = append(row.Components, discordgo.Button{Label: button.Label, CustomID: button.Data, Style: style})
	}
	return []discordgo.MessageComponent{row}
}

func noMentions() *discordgo.MessageAllowedMentions {
	return &discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}}
}

func translate(err error) error {
	if limited, ok := errors.AsType[*discordgo.RateLimitError](err); ok {
		return chat.RateLimited{Wait: limited.RetryAfter}
	}
	return err
}
