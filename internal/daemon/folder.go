package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

const (
	// lockPatience lets a daemon that is stopping finish before the next gives up.
	lockPatience = 25 * time.Second
	lockInterval = 20 * time.Millisecond
	// reachInterval is how often the daemon makes sure that clients can still reach it.
	reachInterval = 500 * time.Millisecond
)

// claimFolder makes the state folder private, and this process its only daemon.
func (s *Server) claimFolder(ctx context.Context) (*flock.Flock, error) {
	if err := s.Dir.CheckSocket(); err != nil {
		return nil, err
	}
	if err := errors.Join(s.Dir.Create(), os.Chmod(string(s.Dir), 0o700)); err != nil {
		return nil, fmt.Errorf("the state folder is not usable: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lockPatience, fmt.Errorf("another daemon%s holds %s; `elfhost stop` ends it", s.otherPID(), s.Dir.Lock()))
	defer cancel()
	for lock := flock.New(s.Dir.Lock()); ctx.Err() == nil; time.Sleep(lockInterval) {
		if conn, err := net.Dial("unix", s.Dir.Socket()); err == nil {
			return nil, errors.Join(fmt.Errorf("a daemon%s is already serving %s; `elfhost stop` ends it", s.otherPID(), s.Dir), conn.Close())
		}
		if locked, err := lock.TryLock(); err != nil {
			return nil, fmt.Errorf("the state folder is not usable: %w", err)
		} else if locked {
			return lock, nil
		}
	}
	return nil, context.Cause(ctx)
}

// otherPID names the folder's daemon for a message, if it is known.
func (s *Server) otherPID() string {
	if pid := s.Dir.DaemonPID(); pid != 0 {
		return fmt.Sprintf(" (pid %d)", pid)
	}
	return ""
}

// endpoint is the files through which clients reach the daemon.
type endpoint struct {
	net.Listener
	socket, token state.File
}

func (s *Server) listen() (*endpoint, error) {
	// Removing the last daemon's token first makes room for this one on a full disk. No client
	// reads it before the socket answers.
	token, socket := s.Dir.AdminToken(), s.Dir.Socket()
	_, _ = os.Remove(token), os.Remove(socket)
	if err := os.WriteFile(token, []byte(s.adminToken), 0o600); err != nil {
		return nil, fmt.Errorf("the state folder is not usable: %w", err)
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(socket, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	listener.SetUnlinkOnClose(false) // By then the name may be another daemon's.
	return &endpoint{Listener: listener, socket: state.Remember(socket), token: state.Remember(token)}, nil
}

// lost says why clients can no longer reach or stop the daemon, if that is so.
func (e *endpoint) lost() error {
	if err := e.socket.Check(); err != nil {
		return err
	}
	return e.token.Check()
}

// unlink keeps new clients from finding the daemon.
func (e *endpoint) unlink() {
	if e.socket.Check() == nil {
		_ = os.Remove(e.socket.Path)
	}
}
