// Package daemon serves a Gate over HTTP, on a private Unix socket and optionally on TCP.
package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/go-hclog"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/api"
	"github.com/elfhost/elfhost/internal/engine"
)

const (
	// lockPatience lets a daemon that is stopping finish before the next gives up.
	lockPatience = drainTimeout + 5*time.Second
	// drainTimeout is longer than a guardian's review.
	drainTimeout = 20 * time.Second
	// acceptGrace is for clients that connected just before the socket was removed.
	acceptGrace = 100 * time.Millisecond
)

// Options configures a daemon.
type Options struct {
	engine.Options
	// OnDemand marks a daemon that a client started. It makes way for a newer build.
	OnDemand bool
}

// Server is a running daemon.
type Server struct {
	Options
	engine  *engine.Engine
	gate    *elfhost.Gate
	metrics *metrics
	mux     *http.ServeMux

	build      api.Build
	started    time.Time
	adminToken string
	// stopping ends when the daemon is told to stop.
	stopping context.Context
	stop     context.CancelFunc
	services services
	// consoleAsks takes requests for a login link to the console's service.
	consoleAsks chan consoleAsk
}

// Run serves until ctx ends or a client stops it. Each value on reloads rereads the state folder.
func Run(ctx context.Context, options Options, reloads <-chan os.Signal) (err error) {
	options.Logger = cmp.Or(options.Logger, hclog.NewNullLogger())
	s := &Server{Options: options, started: time.Now(), adminToken: rand.Text(), consoleAsks: make(chan consoleAsk)}
	s.stopping, s.stop = context.WithCancel(ctx)
	defer s.stop()
	if s.build, err = api.ThisBuild(); err != nil {
		return err
	}
	lock, err := s.claimFolder(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if s.engine, err = engine.Open(ctx, options.Options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.engine.Close()) }()
	s.gate = (*elfhost.Gate)(s.engine)
	s.metrics = newMetrics(s)
	s.mux = s.newMux()
	return s.serve(reloads)
}

// claimFolder makes the state folder private, and this process its only daemon.
func (s *Server) claimFolder(ctx context.Context) (*flock.Flock, error) {
	if err := errors.Join(s.Dir.Create(), os.Chmod(string(s.Dir), 0o700)); err != nil {
		return nil, fmt.Errorf("the state folder is not usable: %w", err)
	}
	if conn, err := net.Dial("unix", s.Dir.Socket()); err == nil {
		return nil, errors.Join(fmt.Errorf("a daemon is already serving %s; `elfhost stop` ends it", s.Dir), conn.Close())
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(s.Dir.Lock())
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another daemon holds %s", s.Dir.Lock())
	} else if err != nil {
		return nil, fmt.Errorf("the state folder is not usable: %w", err)
	}
	return lock, nil
}

func (s *Server) serve(reloads <-chan os.Signal) error {
	listener, err := s.listen()
	if err != nil {
		return err
	}
	// Services outlive the socket, so that chats and the fleet hear of the last decisions.
	serving, stopServing := context.WithCancel(context.Background())
	var socket sync.WaitGroup
	stopServices := s.startServices()
	socket.Go(func() {
		defer s.stop()
		err = s.serveHTTP(serving, listener, s.handler(s.socketCaller))
	})
	s.Logger.Info("serving", "socket", s.Dir.Socket(), "version", api.Version(), "pid", os.Getpid())

	for s.stopping.Err() == nil {
		select {
		case <-reloads:
			_ = s.gate.Reload(s.stopping) // Problems go to the log, the audit and the status.
		case <-s.stopping.Done():
		}
	}
	s.Logger.Info("stopping")
	_ = os.Remove(s.Dir.Socket())
	s.engine.Permissions().Close()
	time.Sleep(acceptGrace)
	stopServing()
	socket.Wait()
	stopServices()
	return err
}

func (s *Server) listen() (net.Listener, error) {
	if err := atomic.WriteFile(s.Dir.AdminToken(), strings.NewReader(s.adminToken)); err != nil {
		return nil, err
	}
	socket := s.Dir.Socket()
	_ = os.Remove(socket) // A daemon that was killed leaves it behind.
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("%w (a socket's path can be about 100 bytes long; this one is %d)", err, len(socket))
	}
	if err := os.Chmod(socket, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// serveHTTP serves until ctx ends, then lets the requests under way finish.
func (s *Server) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: s.Logger.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Warn}),
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if server.Shutdown(drain) != nil {
		_ = server.Close()
	}
	<-served
	return nil
}
