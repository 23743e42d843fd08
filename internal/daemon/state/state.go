// Package state lays out elfhost's private folder. The small hook program links it, so it imports
// neither third-party code nor anything that needs cgo, such as os/user.
package state

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Dir is the absolute path of the state folder.
type Dir string

// Create makes the folder and its plugins folder, for this user alone.
func (d Dir) Create() error { return os.MkdirAll(d.Plugins(), 0o700) }

// Join returns a path inside the folder.
func (d Dir) Join(names ...string) string {
	return filepath.Join(string(d), filepath.Join(names...))
}

// Config is the operator's configuration file.
func (d Dir) Config() string { return d.Join("config.toml") }

// Plugins is the watched folder: a .wasm file put there is live.
func (d Dir) Plugins() string { return d.Join("plugins") }

// Socket is where the daemon listens.
func (d Dir) Socket() string { return d.Join("elfhost.sock") }

// CheckSocket refuses a folder in which the daemon could not listen.
func (d Dir) CheckSocket() error {
	if limit := len(syscall.RawSockaddrUnix{}.Path) - 1; len(d.Socket()) > limit {
		return fmt.Errorf("the socket's path, %s, is too long: %d bytes, where the system allows %d; choose a shorter state folder with --dir or ELFHOST_DIR",
			d.Socket(), len(d.Socket()), limit)
	}
	return nil
}

// Cache holds compiled modules. It can be deleted at any time.
func (d Dir) Cache() string { return d.Join("cache") }

// Audit is the audit log's database.
func (d Dir) Audit() string { return d.Join("audit") }

// Undo holds the copies of what calls deleted or overwrote.
func (d Dir) Undo() string { return d.Join("undo") }

// Users is the file of chat users and their roles.
func (d Dir) Users() string { return d.Join("users.json") }

// Hooked lists the settings files of the agents that have the hook.
func (d Dir) Hooked() string { return d.Join("hooked.json") }

// Log is where a daemon that a client started writes its log.
func (d Dir) Log() string { return d.Join("daemon.log") }

// AdminToken is the file whose contents give a client on the socket every right.
func (d Dir) AdminToken() string { return d.Join("admin.token") }

// Lock is held by the daemon for as long as it runs.
func (d Dir) Lock() string { return d.Join("daemon.lock") }
