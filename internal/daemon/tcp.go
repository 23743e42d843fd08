package daemon

import (
	"context"
	"crypto/tls"
	"net"

	"github.com/elfhost/elfhost/internal/policy/config"
)

// tcpSettings leaves out the tokens: they are looked up for each request, so changing them drops no connection.
func tcpSettings(c *config.Config) any {
	if c.Server.Certificate == nil {
		return c.Server.Listen
	}
	return []any{c.Server.Listen, c.Server.Certificate.Certificate}
}

func (s *Server) serveTCP(ctx context.Context, c *config.Config, report func(string, error)) error {
	if c.Server.Listen == "" {
		return nil
	}
	listener, err := net.Listen("tcp", c.Server.Listen)
	if err != nil {
		return err
	}
	scheme := "http://"
	if certificate := c.Server.Certificate; certificate != nil {
		scheme, listener = "https://", tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*certificate}})
	}
	s.Logger.Info("serving", "address", scheme+listener.Addr().String())
	report(scheme+listener.Addr().String(), nil)
	return s.serveHTTP(ctx, listener, s.handler(s.tcpCaller))
}
