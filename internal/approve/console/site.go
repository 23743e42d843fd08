// Package console is the web console: its files, who may use it, and what its views show.
//
// It uses no cookie, since a browser sends those to every port of a host. A page trades the secret
// in its login link for a token, which it keeps where only its own origin can read it and sends in
// a header. That header is also the defence against forged requests.
package console

import (
	"context"
	"embed"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/text/redact"
)

const (
	// Actor stands for the console's user in the audit log.
	Actor = "console"
	// loginEvent is the type of the record of a login link being used.
	loginEvent audit.Type = "console_login"

	// LinkLife is long enough to start a browser, and loginLife for a working day.
	LinkLife  = 2 * time.Minute
	loginLife = 12 * time.Hour
)

// contentPolicy runs only our own files, and has the browser refuse any string as HTML.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed web/*.html web/*.css web/*.js web/*.svg
var embedded embed.FS

// Site serves the console on one address. No link or login outlives it.
type Site struct {
	host          string
	mux           *http.ServeMux
	audit         audit.Sink
	links, logins *tokens
}

// NewSite returns a site that hands requests for /api/ to backend, if they come from a logged-in
// page. A request's context ends with its login, and every login ends with ctx.
func NewSite(ctx context.Context, host string, backend http.Handler, sink audit.Sink) *Site {
	s := &Site{host: host, mux: http.NewServeMux(), audit: sink, links: newTokens(ctx, LinkLife), logins: newTokens(ctx, loginLife)}
	files, _ := fs.Sub(embedded, "web") // fails only for an invalid name
	s.mux.Handle("GET /{$}", http.FileServerFS(files))
	s.mux.Handle("GET /{file}", http.FileServerFS(files))
	s.mux.HandleFunc("POST /api/login", s.logIn)
	// A page is not told why a WebSocket was refused, so it asks here whether its login still holds.
	s.mux.Handle("GET /api/login", s.loggedIn(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, true) })))
	s.mux.Handle("POST /api/logout", s.loggedIn(http.HandlerFunc(s.logOut)))
	s.mux.Handle("GET /api/", s.loggedIn(backend))
	s.mux.Handle("POST /api/", s.loggedIn(backend))
	return s
}

// Origin is the site's address.
func (s *Site) Origin() string { return "http://" + s.host }

// Link returns a one-time login link. The secret is in the fragment, which is in no request line
// and no Referer, so fetching the link neither spends nor reveals it.
func (s *Site) Link(issuer, workspace string) string {
	return s.Origin() + "/#login=" + s.links.issue(owner{issuer, workspace})
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy":      contentPolicy,
		"Cache-Control":                "no-store",
		"Cross-Origin-Opener-Policy":   "same-origin",
		"Cross-Origin-Resource-Policy": "same-origin",
		"Referrer-Policy":              "no-referrer",
		"X-Content-Type-Options":       "nosniff",
		"X-Frame-Options":              "DENY",
	} {
		w.Header().Set(name, value)
	}
	switch {
	case r.Host != s.host: // as when another site's name is made to resolve to loopback
		refuse(w, http.StatusForbidden, "the console answers only at "+s.Origin())
	case s.crossOrigin(r):
		refuse(w, http.StatusForbidden, "the request did not come from the console's own page")
	default:
		s.mux.ServeHTTP(w, r)
	}
}

// crossOrigin reports whether a request may be another page's doing. Following a link here is not.
func (s *Site) crossOrigin(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	if origin != s.Origin() && (origin != "" || !reads) {
		return true
	}
	return strings.HasPrefix(r.URL.Path, "/api/") && site != "" && site != "same-origin"
}

func (s *Site) logIn(w http.ResponseWriter, r *http.Request) {
	who, ok := s.links.revoke(bearer(r))
	if !ok {
		refuse(w, http.StatusUnauthorized, "This link has expired, or was already used.")
		return
	}
	s.audit.Record(audit.Event{Type: loginEvent, Actor: who.issuer, Message: "a browser logged in to the console"})
	reply(w, http.StatusOK, map[string]string{"token": s.logins.issue(who), "workspace": who.workspace})
}

func (s *Site) logOut(w http.ResponseWriter, r *http.Request) {
	s.logins.revoke(bearer(r))
	w.WriteHeader(http.StatusNoContent)
}

func (s *Site) loggedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		login, ok := s.logins.lifetime(bearer(r))
		if !ok {
			refuse(w, http.StatusUnauthorized, "Your login has expired, or the daemon was restarted.")
			return
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(login, cancel)()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func bearer(r *http.Request) string {
	if token, ok := strings.CutPrefix(r.Header.Get("Sec-WebSocket-Protocol"), subprotocol+","); ok {
		return strings.TrimSpace(token)
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func refuse(w http.ResponseWriter, status int, why string) { reply(w, status, api.Error{Message: why}) }

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, redact.Encode(value))
}
