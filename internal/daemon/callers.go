package daemon

import (
	"context"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// caller is who made a request.
type caller struct {
	// name stands for the caller in the audit log. It is empty for one that is not known.
	name   string
	rights []config.Right
	// local says that the caller came over the socket, and remote that it is on another machine.
	local, remote bool
}

// socketCaller lets whoever can reach the socket check calls. Approving takes the admin token too,
// so that handing the socket to an agent's container does not hand it the right to approve.
func (s *Server) socketCaller(r *http.Request) caller {
	if hasToken(r, s.adminToken) {
		return caller{name: "terminal", rights: []config.Right{config.RightCheck, config.RightAdmin}, local: true}
	}
	return caller{name: "socket", rights: []config.Right{config.RightCheck, config.RightMonitor}, local: true}
}

func (s *Server) tcpCaller(r *http.Request) caller {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	for _, token := range s.config().Server.Tokens {
		if hasToken(r, token.Secret) {
			return caller{name: "token:" + token.Name, rights: token.Rights, remote: token.Remote || !peer.Addr().IsLoopback()}
		}
	}
	return caller{}
}

func hasToken(r *http.Request, secret string) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return secret != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(secret)) == 1
}

func (c caller) permit(right config.Right) error {
	switch {
	case right == anybody, slices.Contains(c.rights, right):
		return nil
	case right != config.RightCheck && slices.Contains(c.rights, config.RightAdmin):
		return nil
	case c.name == "":
		return api.Errorf(http.StatusUnauthorized, "send a token from [[server.tokens]] as Authorization: Bearer TOKEN")
	case c.local:
		return api.Errorf(http.StatusForbidden, "this takes the %s right: send the state folder's admin.token as a bearer token", right)
	}
	return api.Errorf(http.StatusForbidden, "this takes the %s right, which %s lacks", right, c.name)
}

type callerKey struct{}

func withCaller(r *http.Request, who caller) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), callerKey{}, who))
}

func callerOf(r *http.Request) caller {
	who, _ := r.Context().Value(callerKey{}).(caller)
	return who
}
