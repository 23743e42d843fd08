package daemon

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"

	"github.com/elfhost/elfhost/internal/approve/console"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// consoleAsk is told of the console's site, or of why there is none.
type consoleAsk func(*console.Site, error)

func (s *Server) handleConsoleLink(w http.ResponseWriter, r *http.Request) error {
	var request api.ConsoleRequest
	if err := readJSON(r, &request); err != nil {
		return err
	}
	var link api.ConsoleLink
	answered := make(chan error)
	ask := func(site *console.Site, err error) {
		if err == nil {
			link.URL = site.Link(callerOf(r).name, request.Workspace)
		}
		answered <- err
	}
	select {
	case s.consoleAsks <- ask:
	case <-s.stopping.Done():
		return api.Errorf(http.StatusServiceUnavailable, "the daemon is stopping")
	}
	if err := <-answered; err != nil {
		return api.Errorf(http.StatusServiceUnavailable, "%v", err)
	}
	return writeJSON(w, link)
}

// serveConsole opens a configured port at once, and a free one when a link is first wanted. A port
// that was taken is tried again for each link.
func (s *Server) serveConsole(ctx context.Context, c *config.Config, report func(string, error)) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	var site *console.Site
	open := func() (*console.Site, error) {
		if site != nil {
			return site, nil
		}
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", c.Console.Port))
		if err != nil {
			err = fmt.Errorf("%w; change or remove console.port in config.toml", err)
			report("", err)
			return nil, err
		}
		site = console.NewSite(ctx, listener.Addr().String(), s.consoleAPI(), s.gate)
		report(site.Origin(), nil)
		serving.Go(func() { report("", s.serveHTTP(ctx, listener, site)) })
		return site, nil
	}
	if c.Console.Port != 0 {
		_, _ = open()
	}
	for {
		select {
		case ask := <-s.consoleAsks:
			ask(open())
		case <-ctx.Done():
			return nil
		}
	}
}
