// Package state lays out elfhost's private folder.
package state

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// Dir is the absolute path of the state folder.
type Dir string

// Locate returns the folder named by flag, else by ELFHOST_DIR, else ~/.elfhost.
func Locate(flag string) (Dir, error) {
	path := cmp.Or(flag, os.Getenv("ELFHOST_DIR"))
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no state folder: %w; give --dir", err)
		}
		path = filepath.Join(home, ".elfhost")
	}
	path, err := filepath.Abs(path)
	return Dir(path), err
}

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

// Cache holds compiled modules. It can be deleted at any time.
func (d Dir) Cache() string { return d.Join("cache") }

// Audit is the audit log's database.
func (d Dir) Audit() string { return d.Join("audit") }

// Users is the file of chat users and their roles.
func (d Dir) Users() string { return d.Join("users.json") }

// Log is where a daemon that a client started writes its log.
func (d Dir) Log() string { return d.Join("daemon.log") }
