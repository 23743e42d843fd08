package console

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

const (
	host   = "127.0.0.1:7879"
	origin = "http://" + host
)

type rig struct {
	*Site
	events *gatetest.Events
}

// newRig returns a site whose backend answers 202, and holds /api/stream open for as long as it may.
func newRig(ctx context.Context) rig {
	events := &gatetest.Events{}
	return rig{NewSite(ctx, host, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/stream" {
			<-r.Context().Done()
		}
		w.WriteHeader(http.StatusAccepted)
	}), events), events}
}

// send makes a request as the page does, but for a header of the form "Name: value".
func (r rig) send(method, path, secret, header string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, origin+path, nil), httptest.NewRecorder()
	request.Header = http.Header{"Origin": {origin}, "Sec-Fetch-Site": {"same-origin"}, "Authorization": {"Bearer " + secret}}
	if name, value, _ := strings.Cut(header, ": "); name == "Host" {
		request.Host = value
	} else {
		request.Header.Set(name, value)
	}
	r.ServeHTTP(response, request)
	return response
}

func (r rig) link() string { return strings.TrimPrefix(r.Link("terminal", "/w"), origin+"/#login=") }

// logIn returns no token for a link that is refused.
func (r rig) logIn(link string) string {
	var login struct{ Token string }
	_ = json.NewDecoder(r.send("POST", "/api/login", link, "").Body).Decode(&login)
	return login.Token
}

func (r rig) admits(token string) bool {
	return r.send("GET", "/api/x", token, "").Code == http.StatusAccepted
}

func TestWhoGetsThrough(t *testing.T) {
	r := newRig(t.Context())
	token, link := r.logIn(r.link()), r.link()
	for _, c := range []struct {
		method, path, secret, header string
		want                         int
	}{
		{"POST", "/api/x", token, "", 202},
		{"GET", "/api/x", token, "Origin: ", 202},
		{"GET", "/", "", "Sec-Fetch-Site: cross-site", 200},
		{"GET", "/main.js", "", "", 200},
		{"GET", "/types.d.ts", "", "", 404},
		{"GET", "/api/x", "", "", 401},
		{"POST", "/api/x", token + "A", "", 401},
		{"POST", "/api/x", link, "", 401},
		{"POST", "/api/x?token=" + token, "", "Cookie: token=" + token, 401},
		{"POST", "/api/login", token, "", 401},
		{"POST", "/api/x", token, "Origin: ", 403},
		{"POST", "/api/x", token, "Origin: null", 403},
		{"POST", "/api/x", token, "Origin: http://127.0.0.1:3000", 403},
		{"POST", "/api/x", token, "Origin: " + origin + ".example.com", 403},
		{"GET", "/api/x", token, "Origin: https://example.com", 403},
		{"GET", "/api/x", token, "Sec-Fetch-Site: same-site", 403},
		{"OPTIONS", "/api/x", "", "Origin: https://example.com", 403},
		{"POST", "/api/x", token, "Host: example.com:7879", 403},
		{"GET", "/", "", "Host: 127.0.0.1:7880", 403},
		{"GET", "/api/login", link, "", 401},
		{"POST", "/api/login", link, "Origin: https://example.com", 403},
		{"POST", "/api/login", link, "", 200}, // None of the above spent it.
		{"POST", "/api/login", link, "", 401},
	} {
		response := r.send(c.method, c.path, c.secret, c.header)
		if response.Code != c.want {
			t.Errorf("%s %s with %q: got %d, want %d", c.method, c.path, c.header, response.Code, c.want)
		}
		header := response.Header()
		if !strings.Contains(header.Get("Content-Security-Policy"), "frame-ancestors 'none'") ||
			header.Get("Set-Cookie")+header.Get("Access-Control-Allow-Origin") != "" ||
			(c.want != 404 && header.Get("Cache-Control") != "no-store") {
			t.Errorf("%s %s: headers %v", c.method, c.path, header)
		}
	}
	logins := r.events.Of(loginEvent)
	if text := fmt.Sprint(logins); len(logins) != 2 || strings.Contains(text, link) || strings.Contains(text, token) {
		t.Errorf("audited: %s", text)
	}
}

func TestALinkUsedManyTimesAtOnceLogsInOnce(t *testing.T) {
	r := newRig(t.Context())
	link := r.link()
	var logins atomic.Int32
	var trying sync.WaitGroup
	for range 16 {
		trying.Go(func() {
			if r.logIn(link) != "" {
				logins.Add(1)
			}
		})
	}
	if trying.Wait(); logins.Load() != 1 {
		t.Errorf("%d logins", logins.Load())
	}
}

func TestLinksAndLoginsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t.Context())
		early, late := r.link(), r.link()
		time.Sleep(LinkLife - time.Second)
		token, start := r.logIn(early), time.Now()
		time.Sleep(time.Second)
		if !r.admits(token) || r.logIn(late) != "" {
			t.Error("only the link used in time should log in")
		}
		r.send("GET", "/api/stream", token, "")
		if lasted := time.Since(start); lasted != loginLife || r.admits(token) {
			t.Errorf("the stream lasted %s, and the login still holds: %t", lasted, r.admits(token))
		}
	})
}

func TestLoginsAreBoundedAndEndWithTheSite(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	r := newRig(ctx)
	var tokens []string
	for range maxTokens + 1 {
		tokens = append(tokens, r.logIn(r.link()))
	}
	if r.admits(tokens[0]) || !r.admits(tokens[1]) {
		t.Error("the oldest login alone should have ended")
	}
	if stop(); r.admits(tokens[1]) {
		t.Error("a login outlived the site")
	}
}

func TestTheFilesParseNoHTMLAndNameNoOtherHost(t *testing.T) {
	forbidden := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write|eval\(|<style| style="| on[a-z]+="|(src|href)="(http|//)|@import|url\(`)
	names, _ := fs.Glob(embedded, "web/*")
	if len(names) == 0 {
		t.Fatal("nothing is embedded")
	}
	for _, name := range names {
		text, err := embedded.ReadFile(name)
		if found := forbidden.Find(text); err != nil || found != nil {
			t.Errorf("%s holds %q (%v)", name, found, err)
		}
	}
}
