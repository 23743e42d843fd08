// Package slack speaks Slack's Web API and Socket Mode.
package slack

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const maxSection = 3000

type service struct{ api *slack.Client }

// New is a [chat.Dialer].
func New(account chat.Account) (chat.Service, error) {
	return &service{slack.New(account.Token,
		slack.OptionAppLevelToken(account.AppToken),
		slack.OptionAPIURL(strings.TrimSuffix(cmp.Or(account.BaseURL, slack.APIURL), "/")+"/"),
		slack.OptionHTTPClient(&http.Client{Timeout: chat.RequestTimeout}),
		slack.OptionLog(log.New(io.Discard, "", 0)),
	)}, nil
}

// Fits leaves no room for the caption, which has a section of its own.
func (*service) Fits(body string) bool { return chat.Length(body) <= maxSection }

func (s *service) Post(ctx context.Context, to string, card chat.Card) (chat.Posted, error) {
	channel, stamp, err := s.api.PostMessageContext(ctx, to, render(card)...)
	if err != nil {
		return chat.Posted{}, translate(err)
	}
	return chat.Posted{Chat: channel, Posted: permission.Posted{ID: stamp, At: sentAt(stamp)}}, nil
}

func (s *service) Edit(ctx context.Context, to, id string, card chat.Card) error {
	_, _, _, err := s.api.UpdateMessageContext(ctx, to, id, render(card)...)
	return translate(err)
}

func (s *service) Attach(ctx context.Context, to, name, text string) error {
	_, err := s.api.UploadFileContext(ctx, slack.UploadFileParameters{
		Channel: to, Filename: name, Title: name, Reader: strings.NewReader(text), FileSize: len(text),
	})
	return translate(err)
}

// render keeps the body out of the notification's text, which Slack reads as markup.
func render(card chat.Card) []slack.MsgOption {
	blocks := []slack.Block{section(card.Caption)}
	if card.Body != "" {
		blocks = append(blocks, slack.NewDividerBlock(), section(card.Body))
	}
	var buttons []slack.BlockElement
	for _, button := range card.Buttons {
		element := slack.NewButtonBlockElement(string(button.Reply), button.Data, plainText(button.Label))
		if button.Reply == sdk.ReplyDeny {
			element.Style = slack.StyleDanger
		}
		buttons = append(buttons, element)
	}
	if len(buttons) > 0 {
		blocks = append(blocks, slack.NewActionBlock("", buttons...))
	}
	return []slack.MsgOption{
		slack.MsgOptionText(card.Caption, true), slack.MsgOptionBlocks(blocks...),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	}
}

// section is expanded, or Slack would fold a call's end behind "see more".
func section(text string) slack.Block {
	return slack.NewSectionBlock(plainText(text), nil, nil, slack.SectionBlockOptionExpand(true))
}

func plainText(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

// sentAt reads a message's ID, which is its time in seconds. One that is malformed counts as long ago.
func sentAt(stamp string) time.Time {
	sinceEpoch, _ := time.ParseDuration(stamp + "s")
	return time.Unix(0, 0).Add(sinceEpoch)
}

func translate(err error) error {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return chat.RateLimited{Wait: limited.RetryAfter}
	}
	return err
}
