package config

import (
	"net/url"
	"strings"

	"github.com/elfhost/elfhost/internal/approve/chat"
)

// Chat is the [chat] section.
type Chat struct {
	// Route is the chat, as SERVICE:CHAT, that is shown the requests that come from no chat.
	Route    string       `toml:"route"`
	Telegram *ChatService `toml:"telegram"`
	Discord  *ChatService `toml:"discord"`
	Slack    *Slack       `toml:"slack"`

	// Accounts holds the configured services by name.
	Accounts                map[string]chat.Account `toml:"-"`
	RouteChannel, RouteChat string                  `toml:"-"`
}

// ChatService is one service's section.
type ChatService struct {
	TokenFile string `toml:"token_file"`
	TokenEnv  string `toml:"token_env"`
	BaseURL   string `toml:"base_url"`
}

// Slack is the [chat.slack] section.
type Slack struct {
	ChatService
	AppTokenFile string `toml:"app_token_file"`
	AppTokenEnv  string `toml:"app_token_env"`
}

func (s *Chat) validate(c *checker) {
	s.Accounts = map[string]chat.Account{}
	if s.Telegram != nil {
		s.Accounts["telegram"] = s.Telegram.account(c, "chat.telegram")
	}
	if s.Discord != nil {
		s.Accounts["discord"] = s.Discord.account(c, "chat.discord")
	}
	if s.Slack != nil {
		account := s.Slack.account(c, "chat.slack")
		account.AppToken = c.chatToken("chat.slack.app_token", &s.Slack.AppTokenFile, s.Slack.AppTokenEnv)
		s.Accounts["slack"] = account
	}
	if s.Route == "" {
		return
	}
	s.RouteChannel, s.RouteChat, _ = strings.Cut(s.Route, ":")
	if s.RouteChat == "" || !isChatWord(s.RouteChat) {
		c.fail("chat.route", "write SERVICE:CHAT, such as telegram:12345; the bot answers \"whoami\" with it")
	} else if _, configured := s.Accounts[s.RouteChannel]; !configured {
		c.fail("chat.route", "there is no [chat.%s] section", s.RouteChannel)
	}
}

func (s *ChatService) account(c *checker, key string) chat.Account {
	if s.BaseURL != "" {
		if address, err := url.Parse(s.BaseURL); err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
			c.fail(key+".base_url", "write an http:// or https:// address")
		}
	}
	return chat.Account{Token: c.chatToken(key+".token", &s.TokenFile, s.TokenEnv), BaseURL: s.BaseURL}
}

// chatToken refuses a token that a URL would spell differently, since errors are scrubbed of the token's exact text.
func (c *checker) chatToken(key string, file *string, variable string) string {
	setting := key + "_file"
	if variable != "" {
		setting = key + "_env"
	} else if *file == "" {
		c.fail(setting, "give this or %s_env", key)
	}
	token := c.secret(key, file, variable)
	if !isChatWord(token) {
		c.fail(setting, "a token has only letters, digits and \":._-\": give it alone, with no quotes or prefix")
	}
	return token
}

func isChatWord(s string) bool {
	return strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:._-") == ""
}
