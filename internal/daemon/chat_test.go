package daemon_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/testkit/chattest"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func routeTo(name string, server *chattest.Server) []byte {
	text := fmt.Appendf(nil, "[chat]\nroute = '%s:100'\n[chat.%[1]s]\ntoken_file = 'bot.token'\nbase_url = '%s'\n", name, server.Account.BaseURL)
	if server.Account.AppToken != "" {
		text = append(text, "app_token_file = 'app.token'\n"...)
	}
	return text
}

func hasButtons(m chattest.Message) bool { return len(m.Buttons) > 0 }

func TestApprovalsFollowTheConfigFromChatToChat(t *testing.T) {
	servers := map[string]*chattest.Server{"telegram": chattest.Telegram(t), "discord": chattest.Discord(t), "slack": chattest.Slack(t)}
	scratch := gatetest.New(t, "")
	scratch.Put(t, "bot.token", []byte("\ufeff"+chattest.Token+"\r\n"))
	scratch.Put(t, "app.token", []byte(chattest.AppToken))
	d := daemontest.Serve(t, scratch, daemon.Options{})

	var last *chattest.Server
	for name, server := range servers {
		last = server
		gatetest.Must(t, d.Client.AddUser(t.Context(), permission.User{ID: name + ":1", Role: permission.Admin}))
		d.Put(t, "config.toml", routeTo(name, server))
		gatetest.Eventually(t, name+" alone is connected", func() bool {
			status, err := d.Client.Status(t.Context())
			gatetest.Must(t, err)
			chats := slices.DeleteFunc(status.Services, func(s api.Service) bool { return servers[s.Name] == nil })
			return slices.Equal(chats, []api.Service{{Name: name, Detail: "connected"}})
		})

		decided := checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("make")})
		server.AwaitMessage(hasButtons)
		for _, typing := range []chattest.Typing{{Sender: "2", Text: "no"}, {Sender: "1", Text: "not no"}, {Sender: "1", To: chattest.BotID, Text: "ＹＥＳ!"}} {
			typing.Chat = "100"
			server.Type(typing)
		}
		wantDecided(t, decided, sdk.Pass, "allowed by "+name+":1")
		server.Await(func(h chattest.History) bool { return !slices.ContainsFunc(h.Messages, hasButtons) })
	}

	// A new daemon routes its very first call, and takes the buttons away when it stops.
	d.Stop()
	d = daemontest.Serve(t, scratch, daemon.Options{})
	decided := checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("make")})
	last.AwaitMessage(hasButtons)
	d.Stop()
	wantDecided(t, decided, sdk.Deny, "stopped")
	last.AwaitMessage(func(m chattest.Message) bool { return strings.Contains(m.Caption, "withdrawn") })
}
