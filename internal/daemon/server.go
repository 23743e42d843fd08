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
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/daemon/session"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/daemon/undo"
	"github.com/elfhost/elfhost/internal/export/otlp"
)

const (
	// drainTimeout is how long requests may go on after a stop. It is short, since no hook is
	// served until the next daemon can start.
	drainTimeout = 5 * time.Second
	// answerTimeout is how long the requests that are then cut short have to send their denials.
	answerTimeout = time.Second
	// acceptGrace is for clients that connected just before the socket was removed.
	acceptGrace = 100 * time.Millisecond
)

// Options configures a daemon.
type Options struct {
	state.Place
	Logger hclog.Logger
	// Audit takes the place of the log in the state folder.
	Audit audit.Sink
	// OnDemand marks a daemon that a client started. It makes way for a newer build.
	OnDemand bool
}

// Server is a running daemon.
type Server struct {
	Options
	gate     *elfhost.Gate
	sessions *session.Store
	callIDs  callIDs
	copies   *undo.Store
	metrics  *metrics
	mux      *http.ServeMux

	build      socket.Build
	started    time.Time
	adminToken string
	// stopping ends when the daemon is told to stop.
	stopping context.Context
	stop     context.CancelFunc
	services services
	// exporter is nil unless the audit log is being exported.
	exporter atomic.Pointer[otlp.Exporter]
	// consoleAsks takes requests for a login link to the console's service.
	consoleAsks chan consoleAsk
	// denials is held while hooks' own denials are moved into the audit log.
	denials sync.Mutex
	// missedEvents is held while sessions catch up with the events that hooks could not deliver.
	missedEvents sync.Mutex
}

// Run serves until ctx ends or a client stops it. Each value on reloads rereads the state folder.
func Run(ctx context.Context, options Options, reloads <-chan os.Signal) (err error) {
	options.Logger = cmp.Or(options.Logger, hclog.NewNullLogger())
	s := &Server{Options: options, started: time.Now(), adminToken: rand.Text(), consoleAsks: make(chan consoleAsk)}
	s.stopping, s.stop = context.WithCancel(ctx)
	defer s.stop()
	if s.build, err = socket.BuildOf(""); err != nil {
		return err
	}
	lock, err := s.claimFolder(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	defer s.Dir.MarkDaemon()()
	s.gate, err = elfhost.Open(ctx, elfhost.Options{Dir: string(s.Dir), Home: s.Home, Temp: s.Temp[0], Logger: s.Logger, Audit: s.Audit})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.gate.Close()) }()
	s.sessions = session.NewStore(s.Dir, s.gate.EndSession)
	s.callIDs = newCallIDs()
	s.copies = undo.NewStore(s.Dir.Undo())
	s.gate.KeepCopies(s.copies)
	s.metrics = newMetrics(s)
	s.mux = s.newMux()
	return s.serve(reloads)
}

func (s *Server) serve(reloads <-chan os.Signal) error {
	endpoint, err := s.listen()
	if err != nil {
		return err
	}
	// Services outlive the socket, so that chats and the fleet hear of the last decisions.
	serving, stopServing := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(s.returnMemory)
	running.Go(s.watchDenials)
	stopServices := s.startServices()
	running.Go(func() {
		defer s.stop()
		err = s.serveHTTP(serving, endpoint, s.handler(s.socketCaller))
	})
	s.Logger.Info("serving", "socket", s.Dir.Socket(), "version", api.Version(), "pid", os.Getpid())

	lost := s.awaitStop(endpoint, reloads)
	s.stop()
	s.Logger.Info("stopping")
	endpoint.unlink()
	s.gate.Permissions().Close()
	time.Sleep(acceptGrace)
	stopServing()
	running.Wait()
	stopServices()
	return errors.Join(lost, err)
}

// awaitStop also returns when no client can reach the daemon, which would otherwise keep the
// folder from its successor for ever.
func (s *Server) awaitStop(endpoint *endpoint, reloads <-chan os.Signal) error {
	ticker := time.NewTicker(reachInterval)
	defer ticker.Stop()
	for {
		select {
		case <-reloads:
			_ = s.gate.Reload(s.stopping) // Problems go to the log, the audit and the status.
		case <-ticker.C:
			if err := endpoint.lost(); err != nil {
				return fmt.Errorf("%w, so the daemon has made way for a new one", err)
			}
		case <-s.stopping.Done():
			return nil
		}
	}
}

// serveHTTP serves until ctx ends, then lets the requests under way finish or denies them.
func (s *Server) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	requests, cutShort := context.WithCancelCause(context.Background())
	defer cutShort(nil)
	server := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: s.Logger.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Warn}),
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	defer time.AfterFunc(drainTimeout, func() { cutShort(errors.New("elfhost stopped")) }).Stop()
	drain, cancel := context.WithTimeout(context.Background(), drainTimeout+answerTimeout)
	defer cancel()
	if server.Shutdown(drain) != nil {
		_ = server.Close()
	}
	<-served
	return nil
}
