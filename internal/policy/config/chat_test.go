package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost/internal/approve/chat"
)

func TestChatFaults(t *testing.T) {
	t.Setenv("QUOTED", `"123:secret"`)
	const telegram = "[chat.telegram]\ntoken_file = 'long'\n"
	for text, want := range map[string]string{
		"\n[chat.discord]":                              "line 2: chat.discord.token_file: give this or",
		"[chat.slack]\ntoken_file = 'long'":             "chat.slack.app_token_file: give this or",
		"[chat.telegram]\ntoken = '123:secret'":         `line 2: unknown key "chat.telegram.token"`,
		"[chat.telegram]\ntoken_env = 'QUOTED'":         "line 2: chat.telegram.token_env: a token has only",
		telegram + "base_url = 'localhost:8081'":        "line 3: chat.telegram.base_url",
		telegram + "app_token_file = 'long'":            "line 3: unknown key",
		"[chat]\nroute = '12345'\n" + telegram:          "line 2: chat.route: write SERVICE:CHAT",
		"[chat]\nroute = 'telegram:@name'\n" + telegram: "line 2: chat.route: write SERVICE:CHAT",
		"[chat]\nroute = 'slack:C1'\n" + telegram:       "line 2: chat.route: there is no [chat.slack]",
	} {
		if _, err := parse(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestChatAccounts(t *testing.T) {
	t.Setenv("APP", " xapp-1\n")
	c, err := parse(t, "[chat]\nroute = 'slack:C1'\n[chat.slack]\ntoken_file = 'long'\napp_token_env = 'APP'\nbase_url = 'http://127.0.0.1:1/api'")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]chat.Account{"slack": {Token: "0123456789abcdef", AppToken: "xapp-1", BaseURL: "http://127.0.0.1:1/api"}}
	if diff := cmp.Diff(want, c.Chat.Accounts); diff != "" || c.Chat.RouteChannel != "slack" || c.Chat.RouteChat != "C1" || len(c.KeyFiles) != 1 {
		t.Errorf("got %+v and the key files %q: %s", c.Chat, c.KeyFiles, diff)
	}
}
