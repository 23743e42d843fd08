// Package telegram speaks the Telegram Bot API, by long polling.
package telegram

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/permission"
)

const maxText = 4096

type service struct {
	account chat.Account
	api     *bot.Bot
}

// New is a [chat.Dialer].
func New(account chat.Account) (chat.Service, error) {
	api, err := newBot(account, bot.WithHTTPClient(chat.RequestTimeout, &http.Client{Timeout: chat.RequestTimeout}))
	return &service{account: account, api: api}, err
}

func newBot(account chat.Account, options ...bot.Option) (*bot.Bot, error) {
	server := cmp.Or(strings.TrimSuffix(account.BaseURL, "/"), "https://api.telegram.org")
	return bot.New(account.Token, append(options, bot.WithServerURL(server), bot.WithSkipGetMe())...)
}

func (*service) Fits(body string) bool { return chat.Length(body) <= maxText-chat.MaxCaption }

func (s *service) Post(ctx context.Context, to string, card chat.Card) (chat.Posted, error) {
	text, entities := render(card)
	message, err := s.api.SendMessage(ctx, &bot.SendMessageParams{
		ChatID: to, Text: text, Entities: entities, LinkPreviewOptions: noPreview(), ReplyMarkup: keyboard(card),
	})
	if err != nil {
		return chat.Posted{}, translate(err)
	}
	return chat.Posted{Chat: number(message.Chat.ID), Posted: permission.Posted{ID: strconv.Itoa(message.ID), At: sentAt(message)}}, nil
}

func (s *service) Edit(ctx context.Context, to, id string, card chat.Card) error {
	messageID, err := strconv.Atoi(id)
	if err != nil {
		return err
	}
	text, entities := render(card)
	_, err = s.api.EditMessageText(ctx, &bot.EditMessageTextParams{
		ChatID: to, MessageID: messageID, Text: text, Entities: entities, LinkPreviewOptions: noPreview(), ReplyMarkup: keyboard(card),
	})
	return translate(err)
}

func (s *service) Attach(ctx context.Context, to, name, text string) error {
	_, err := s.api.SendDocument(ctx, &bot.SendDocumentParams{
		ChatID: to, Document: &models.InputFileUpload{Filename: name, Data: strings.NewReader(text)},
	})
	return translate(err)
}

// render marks the body as preformatted by position. With no markup there is nothing to break out of.
func render(card chat.Card) (string, []models.MessageEntity) {
	if card.Body == "" {
		return card.Caption, nil
	}
	body := models.MessageEntity{Type: models.MessageEntityTypePre, Offset: chat.Length(card.Caption) + 1, Length: chat.Length(card.Body)}
	return card.Caption + "\n" + card.Body, []models.MessageEntity{body}
}

// keyboard puts two buttons in a row, which leaves a phone room for the longest label.
func keyboard(card chat.Card) models.ReplyMarkup {
	if len(card.Buttons) == 0 {
		return nil
	}
	rows := make([][]models.InlineKeyboardButton, (len(card.Buttons)+1)/2)
	for i, button := range card.Buttons {
		rows[i/2] = append(rows[i/2], models.InlineKeyboardButton{Text: button.Label, CallbackData: button.Data})
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

// noPreview keeps Telegram from fetching a URL in a call that nobody has approved.
func noPreview() *models.LinkPreviewOptions { return &models.LinkPreviewOptions{IsDisabled: new(true)} }

// sentAt orders messages. Dates are whole seconds, so the message's number, which only grows, breaks ties.
func sentAt(message *models.Message) time.Time {
	return time.Unix(int64(message.Date), int64(message.ID))
}

func number(id int64) string { return strconv.FormatInt(id, 10) }

func translate(err error) error {
	if limited, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		return chat.RateLimited{Wait: time.Duration(limited.RetryAfter) * time.Second}
	}
	return err
}
