package chat

import (
	"fmt"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/permission"
)

// Settings say which services to use.
type Settings struct {
	// Accounts are keyed by the service's name, which is also its [permission.Channel.ID].
	Accounts map[string]Account
	// RouteChannel and RouteChat are as in [permission.Chats].
	RouteChannel, RouteChat string
}

// Hub keeps a manager connected to the services that the settings name.
type Hub struct {
	dialers map[string]Dialer
	manager *permission.Manager
	roles   *permission.Roles
	logger  hclog.Logger

	mu          sync.Mutex
	connections map[string]*connection
}

// NewHub returns a hub with no connections. Close it after the manager, whose last act is to
// update the prompts that were pending.
func NewHub(dialers map[string]Dialer, manager *permission.Manager, roles *permission.Roles, logger hclog.Logger) *Hub {
	return &Hub{dialers: dialers, manager: manager, roles: roles, logger: logger}
}

// Apply puts settings in force, leaving alone each connection whose account is the same. After an
// error nothing has changed.
func (h *Hub) Apply(settings Settings) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	fresh, err := h.dial(settings.Accounts)
	if err != nil {
		return err
	}
	connections := map[string]*connection{}
	for name, old := range h.connections {
		if account, wanted := settings.Accounts[name]; wanted && account == old.account {
			connections[name] = old
		} else {
			old.close() // first, as Telegram allows a token one listener
		}
	}
	for name, messenger := range fresh {
		connections[name] = h.connect(name, messenger)
	}
	h.connections = connections

	messengers := map[string]permission.Messenger{}
	for name, c := range connections {
		messengers[name] = c.messenger
	}
	h.manager.SetChats(permission.Chats{Messengers: messengers, RouteChannel: settings.RouteChannel, RouteChat: settings.RouteChat})
	return nil
}

// dial prepares the accounts that are new or changed.
func (h *Hub) dial(accounts map[string]Account) (map[string]messenger, error) {
	fresh := map[string]messenger{}
	for name, account := range accounts {
		if old := h.connections[name]; old != nil && old.account == account {
			continue
		}
		dialer, known := h.dialers[name]
		if !known {
			return nil, fmt.Errorf("unknown chat service %q", name)
		}
		service, err := dialer(account)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, Scrub(err, account.Token, account.AppToken))
		}
		fresh[name] = messenger{service, account}
	}
	return fresh, nil
}

// States gives, for each service, [Connecting], [Connected] or its latest error.
func (h *Hub) States() map[string]string {
	h.mu.Lock()
	defer h.mu.Unlock()
	states := map[string]string{}
	for name, c := range h.connections {
		c.mu.Lock()
		states[name] = c.state
		c.mu.Unlock()
	}
	return states
}

// Close ends every connection and waits for it.
func (h *Hub) Close() {
	_ = h.Apply(Settings{}) // only dialling can fail
}
