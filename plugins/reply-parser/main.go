// Reply-parser is the built-in plugin that reads a chat message as an answer to a pending request.
//
// Only a whole message counts, so "not ok" and "yes but not that" mean nothing. The settings
// "allow", "deny" and "always" are lists of further words.
package main

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var meanings = []struct {
	reply sdk.Reply
	words []string
}{
	{sdk.ReplyAllow, []string{"y", "yes", "approve", "ok", "确认", "はい"}},
	{sdk.ReplyDeny, []string{"n", "no", "deny", "cancel", "拒绝", "いいえ"}},
	{sdk.ReplyAlways, []string{"always", "always allow", "始终允许", "常に許可"}},
}

func init() { sdk.Serve(sdk.Plugin{Name: "reply-parser", Version: "1.0.0", Configure: configure}) }

func main() {}

func configure(p *sdk.Plugin, settings sdk.Settings) error {
	replies := map[string]sdk.Reply{}
	for _, m := range meanings {
		more, err := settings.List(string(m.reply))
		if err != nil {
			return err
		}
		for _, word := range slices.Concat(m.words, more) {
			key := normalise(word)
			if key == "" {
				return errors.New(`reply "` + word + `" is only spaces, mentions or punctuation`)
			}
			if other, taken := replies[key]; taken && other != m.reply {
				return errors.New(`reply "` + word + `" cannot mean both ` + string(other) + " and " + string(m.reply))
			}
			replies[key] = m.reply
		}
	}
	p.ParseReply = func(text string) sdk.Reply {
		if reply, ok := replies[normalise(text)]; ok {
			return reply
		}
		return sdk.ReplyNone
	}
	return nil
}

// closing is the punctuation that may end a reply. It lacks "?", because "ok?" is no answer.
const closing = ".!,;~。、｡､…〜"

func normalise(text string) string {
	var kept strings.Builder
	text = strings.Map(plainRune, text)
	for wordStart := true; text != ""; {
		if rest, ok := cutMention(text, wordStart); ok {
			text, wordStart = strings.TrimLeft(rest, ",:、"), true
			continue
		}
		if wordStart = text[0] == ' '; !wordStart {
			kept.WriteByte(text[0])
		}
		text = text[1:]
	}
	return strings.TrimRight(kept.String(), closing)
}

// plainRune maps full-width letters to ASCII, upper case to lower and every space to " ".
func plainRune(r rune) rune {
	switch {
	case unicode.IsSpace(r), r == '\u200b', r == '\ufeff':
		return ' '
	case '！' <= r && r <= '～':
		r -= '！' - '!'
	}
	return unicode.ToLower(r)
}

// maxMention is the longest <@...> looked for, which keeps the search linear.
const maxMention = 100

// cutMention removes a leading <@id>, as Discord and Slack write it, or @name, as Telegram does.
func cutMention(text string, wordStart bool) (rest string, ok bool) {
	if strings.HasPrefix(text, "<@") {
		end := strings.IndexByte(text[:min(len(text), maxMention)], '>')
		return text[end+1:], end > 0
	}
	if !wordStart || text[0] != '@' {
		return "", false
	}
	rest = strings.TrimLeft(text[1:], "abcdefghijklmnopqrstuvwxyz0123456789_.-")
	return rest, len(rest) < len(text)-1
}
