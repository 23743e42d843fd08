package permission

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// Role is what a chat user may do.
type Role string

// The roles.
const (
	// Admin follows the permission mode, and can answer any request in a chat.
	Admin Role = "admin"
	// Member confirms every tool, and can answer their own requests.
	Member Role = "member"
	// Guest can talk to the agent but use no tools. Unknown senders are guests.
	Guest Role = "guest"
	// Blocked has every message dropped.
	Blocked Role = "blocked"
)

func (r Role) usesTools() bool { return r == Admin || r == Member }

// maxUserBytes bounds a user's ID, and a user's name.
const maxUserBytes = 256

// Errors of [Roles].
var (
	ErrInvalidUser = errors.New("invalid user")
	ErrUserExists  = errors.New("the user exists already")
	ErrNoUser      = errors.New("no such user")
)

// User is a chat user whom an operator has given a role.
type User struct {
	// ID is a [Channel]'s ID and Sender joined by a colon: "telegram:12345".
	ID   string `json:"id"`
	Role Role   `json:"role"`
	// Name is a note for operators. It plays no part in any decision.
	Name string `json:"name,omitempty"`
}

func (u User) validate() error {
	channel, sender, _ := strings.Cut(u.ID, ":")
	switch {
	case len(u.ID) > maxUserBytes || len(u.Name) > maxUserBytes:
		return fmt.Errorf("%w: an ID or a name may have at most %d bytes", ErrInvalidUser, maxUserBytes)
	case channel == "" || sender == "" || strings.Contains(u.ID, " ") || plain.Line(u.ID) != u.ID:
		return fmt.Errorf("%w %q: write CHANNEL:SENDER, such as telegram:12345", ErrInvalidUser, u.ID)
	case !slices.Contains([]Role{Admin, Member, Guest, Blocked}, u.Role):
		return fmt.Errorf("%w: unknown role %q: use admin, member, guest or blocked", ErrInvalidUser, u.Role)
	}
	return nil
}

// Roles holds the chat users. A change is on disk before it takes effect, and is audited. The
// zero value is an empty set that lives in memory. It is safe for concurrent use.
type Roles struct {
	path  string
	audit audit.Sink

	changing sync.Mutex   // held across a write, so that lookups never wait for the disk
	users    atomic.Value // a map[string]User, which is replaced and never modified
}

// OpenRoles reads the users from a file, which need not exist yet and which only this Roles may
// write. Changes are recorded in sink, which may be nil.
func OpenRoles(path string, sink audit.Sink) (*Roles, error) {
	users, err := readUsers(path)
	if err != nil {
		return nil, fmt.Errorf("reading users from %s: %w; mend or remove the file", path, err)
	}
	r := &Roles{path: path, audit: sink}
	r.users.Store(users)
	return r, nil
}

// Of returns a sender's role.
func (r *Roles) Of(sender Channel) Role {
	if strings.Contains(sender.ID, ":") {
		return Guest // or channel "a:b" could borrow the users of channel "a"
	}
	return cmp.Or(r.current()[sender.User()].Role, Guest)
}

// List returns the users in order of ID.
func (r *Roles) List() []User { return sortedUsers(r.current()) }

// Add adds a user. actor says, for the audit log, who did it.
func (r *Roles) Add(user User, actor string) error {
	return r.change(actor, func(users map[string]User) (audit.Event, error) {
		if old, exists := users[user.ID]; exists {
			return audit.Event{}, fmt.Errorf("%w: %s has the role %s", ErrUserExists, old.ID, old.Role)
		}
		users[user.ID] = user
		return userEvent(audit.UserCreated, user, "was added as "+string(user.Role)), user.validate()
	})
}

// SetRole changes a user's role. It holds for requests that are already pending too.
func (r *Roles) SetRole(id string, role Role, actor string) error {
	return r.change(actor, func(users map[string]User) (audit.Event, error) {
		user, exists := users[id]
		if !exists {
			return audit.Event{}, fmt.Errorf("%w: %q", ErrNoUser, id)
		}
		previous := user.Role
		user.Role = role
		users[id] = user
		event := userEvent(audit.RoleChanged, user, fmt.Sprintf("went from %s to %s", previous, role))
		event.Details["previous_role"] = string(previous)
		return event, user.validate()
	})
}

// Remove makes a user unknown, and so a guest.
func (r *Roles) Remove(id, actor string) error {
	return r.change(actor, func(users map[string]User) (audit.Event, error) {
		user, exists := users[id]
		if !exists {
			return audit.Event{}, fmt.Errorf("%w: %q", ErrNoUser, id)
		}
		delete(users, id)
		return userEvent(audit.UserDeleted, user, "was removed"), nil
	})
}

// change edits a copy of the users, and keeps it only if the edit and the write both succeed.
func (r *Roles) change(actor string, edit func(map[string]User) (audit.Event, error)) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	users := map[string]User{}
	maps.Copy(users, r.current())
	event, err := edit(users)
	if err != nil {
		return err
	}
	if r.path != "" {
		if err := writeUsers(r.path, users); err != nil {
			return fmt.Errorf("saving users: %w", err)
		}
	}
	r.users.Store(users)
	if r.audit != nil {
		event.Actor = actor
		r.audit.Record(event)
	}
	return nil
}

func (r *Roles) current() map[string]User {
	users, _ := r.users.Load().(map[string]User)
	return users
}

func userEvent(kind audit.Type, user User, what string) audit.Event {
	return audit.Event{
		Type: kind, Severity: audit.Info, Message: user.ID + " " + what,
		Details: map[string]string{"user": user.ID, "role": string(user.Role)},
	}
}
