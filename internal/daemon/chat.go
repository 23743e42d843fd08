package daemon

import (
	"context"
	"net/http"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/internal/approve/chat/discord"
	"github.com/elfhost/elfhost/internal/approve/chat/slack"
	"github.com/elfhost/elfhost/internal/approve/chat/telegram"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/permission"
)

func chatDialers() map[string]chat.Dialer {
	return map[string]chat.Dialer{"telegram": telegram.New, "discord": discord.New, "slack": slack.New}
}

// chatServices keeps sending apart from listening. Sending needs no connection, so it changes
// in one step, and no request falls between two configs.
func (s *Server) chatServices() []service {
	// Now, and not only when the service starts: the hook that started the daemon is waiting.
	_ = s.sendToChats(s.config()) // The service reports the error.
	services := []service{{
		name:     "chat",
		settings: func(c *config.Config) any { return c.Chat },
		run:      func(_ context.Context, c *config.Config, _ func(string, error)) error { return s.sendToChats(c) },
	}}
	for name, dial := range chatDialers() {
		services = append(services, s.chatListener(name, dial))
	}
	return services
}

func (s *Server) sendToChats(c *config.Config) error {
	chats := permission.Chats{Messengers: map[string]permission.Messenger{}, RouteChannel: c.Chat.RouteChannel, RouteChat: c.Chat.RouteChat}
	for name, account := range c.Chat.Accounts {
		bot, err := chat.NewBot(name, chatDialers()[name], account)
		if err != nil {
			return err
		}
		chats.Messengers[name] = bot
	}
	s.gate.Permissions().SetChats(chats)
	return nil
}

func (s *Server) chatListener(name string, dial chat.Dialer) service {
	return service{
		name:     name,
		settings: func(c *config.Config) any { return c.Chat.Accounts[name] },
		run: func(ctx context.Context, c *config.Config, report func(string, error)) error {
			account, configured := c.Chat.Accounts[name]
			if !configured {
				return nil
			}
			bot, err := chat.NewBot(name, dial, account)
			if err != nil {
				return err
			}
			report("connecting", nil)
			bot.Listen(ctx, chat.Audience{
				Manager: s.gate.Permissions(), Roles: s.gate.Roles(), Logger: s.Logger.Named(name),
				Report: func(err error) {
					if err != nil {
						report("", err)
					} else {
						report("connected", nil)
					}
				},
			})
			return nil
		},
	}
}

func (s *Server) handleMessage(w http.ResponseWriter, r *http.Request) error {
	var message elfhost.Message
	if err := readJSON(r, &message); err != nil {
		return err
	}
	delivery, err := s.gate.Receive(r.Context(), message)
	if err != nil {
		return api.Errorf(http.StatusBadRequest, "%v", err)
	}
	return writeJSON(w, delivery)
}
