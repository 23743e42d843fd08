package daemon_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/approve/console"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// consolePage makes requests as the console's own page does.
type consolePage struct {
	t             *testing.T
	origin, token string
}

func logInToConsole(t *testing.T, d daemontest.Daemon) consolePage {
	t.Helper()
	link, err := d.Client.ConsoleLink(t.Context(), d.Workspace)
	gatetest.Must(t, err)
	p := consolePage{t: t}
	p.origin, p.token, _ = strings.Cut(link, "/#login=")
	var login struct{ Token string }
	gatetest.Must(t, json.NewDecoder(p.send("login", "{}").Body).Decode(&login))
	p.token = login.Token
	return p
}

// send makes a GET or, with a body, a POST.
func (p consolePage) send(path, body string, changes ...func(*http.Request)) *http.Response {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, _ := http.NewRequestWithContext(p.t.Context(), method, p.origin+"/api/"+path, strings.NewReader(body))
	request.Header = http.Header{"Origin": {p.origin}, "Authorization": {"Bearer " + p.token}}
	request.Close = true
	for _, change := range changes {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return &http.Response{Body: io.NopCloser(strings.NewReader(err.Error()))}
	}
	p.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func (p consolePage) want(path, body string, status int, text string) {
	p.t.Helper()
	response := p.send(path, body)
	if got, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(got), text) {
		p.t.Errorf("%s: got %d %s, want %d with %q", path, response.StatusCode, got, status, text)
	}
}

// watch opens the page's feed, and returns its updates until it ends.
func (p consolePage) watch() <-chan console.Update {
	conn, _, err := p.dial(p.origin)
	gatetest.Must(p.t, err)
	p.t.Cleanup(func() { _ = conn.Close() })
	var first console.Update
	gatetest.Must(p.t, conn.ReadJSON(&first)) // The time, which says that the page counts as an approver.
	updates := make(chan console.Update, 10)
	go func() {
		defer close(updates)
		for update := (console.Update{}); conn.ReadJSON(&update) == nil; update = (console.Update{}) {
			if update.ID != "" {
				updates <- update
			}
		}
	}()
	return updates
}

func (p consolePage) dial(origin string) (*websocket.Conn, *http.Response, error) {
	dialer := websocket.Dialer{Subprotocols: []string{"elfhost", p.token}}
	return dialer.Dial("ws"+strings.TrimPrefix(p.origin, "http")+"/api/pending", http.Header{"Origin": {origin}})
}

func consoleService(t *testing.T, d daemontest.Daemon) api.Service {
	t.Helper()
	status, err := d.Client.Status(t.Context())
	gatetest.Must(t, err)
	if i := slices.IndexFunc(status.Services, func(s api.Service) bool { return s.Name == "console" }); i >= 0 {
		return status.Services[i]
	}
	return api.Service{}
}

func TestOnlyTheConsolesOwnPageApprovesAndOnlyOnce(t *testing.T) {
	d := daemontest.Start(t, "")
	p := logInToConsole(t, d)
	decided := checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("make")})
	shown := <-p.watch()
	path, allow := "pending/"+shown.ID, fmt.Sprintf(`{"behavior":"allow","by":"somebody else","version":%q}`, shown.Card.Version)
	if _, _, err := p.dial("http://127.0.0.1:1"); err == nil {
		t.Error("another site opened the feed")
	}
	if _, _, err := (consolePage{t, p.origin, "guess"}).dial(p.origin); err == nil {
		t.Error("the feed opened with no login")
	}
	p.want(path, `{"behavior":"allow","version":"another"}`, http.StatusOK, `"card":`)
	for name, forge := range map[string]func(*http.Request){
		"no login":     func(r *http.Request) { r.Header.Del("Authorization") },
		"another site": func(r *http.Request) { r.Header.Set("Origin", "https://example.com") },
		"another host": func(r *http.Request) { r.Host = "example.com" },
	} {
		if status := p.send(path, allow, forge).StatusCode; status != http.StatusUnauthorized && status != http.StatusForbidden {
			t.Errorf("%s got %d", name, status)
		}
	}
	pendingRequests(t, d, 1)

	statuses := make([]int, 4)
	var answering sync.WaitGroup
	for i := range statuses {
		answering.Go(func() { statuses[i] = p.send(path, allow).StatusCode })
	}
	answering.Wait()
	if slices.Sort(statuses); !slices.Equal(statuses, []int{200, 404, 404, 404}) {
		t.Errorf("answers at once got %v", statuses)
	}
	wantDecided(t, decided, sdk.Pass, "allowed by console")
	if granted := storedRecords(t, d, audit.PermissionGranted); len(granted) != 1 {
		t.Errorf("granted: %q", granted)
	}
}

func TestAnOpenConsoleIsAnApproverUntilItLogsOut(t *testing.T) {
	d := daemontest.Start(t, "")
	p := logInToConsole(t, d)
	flagged := elfhost.Request{Call: d.Bash("git push --force"), Mode: permission.BypassPermissions}
	wantDecided(t, checkLater(t.Context(), d, flagged), sdk.Deny, "no approver is present")

	updates := p.watch()
	decided := checkLater(t.Context(), d, flagged)
	shown := <-updates
	p.want("pending/"+shown.ID, `{"behavior":"deny","message":"no"}`, http.StatusOK, "denied")
	settled := <-updates
	if shown.Card.Asks[0].Rule != "git.force-push" || settled.ID != shown.ID || settled.Result.By != "console" {
		t.Errorf("shown %+v, settled %+v", shown.Card, settled.Result)
	}
	wantDecided(t, decided, sdk.Deny, "denied by console: no")

	p.want("logout", "{}", http.StatusNoContent, "")
	if update, open := <-updates; open {
		t.Errorf("after logging out the feed gave %+v", update)
	}
}

func TestConsoleViews(t *testing.T) {
	d := daemontest.Start(t, "")
	p := logInToConsole(t, d)
	call, err := json.Marshal(d.Bash("cat .env"))
	gatetest.Must(t, err)
	p.want("try", string(call), http.StatusOK, `"verdict":"deny"`)
	p.want("audit?tool=Bash", "", http.StatusOK, `"rows":[]`) // Trying records nothing.

	wantDecided(t, checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("cat .env")}), sdk.Deny, "")
	p.want("audit?tool=Bash", "", http.StatusOK, `"call":"cat .env"`)
	p.want("audit?type=console_login", "", http.StatusOK, "logged in")
	p.want("chart?since=1h&east=3600", "", http.StatusOK, `"deny":1`)
	p.want("record?seq=1", "", http.StatusOK, `"seq":1,`)
	p.want("status", "", http.StatusOK, "firewall-rules")
	p.want("shadows", "", http.StatusOK, "[]")
	p.want("audit?verdict=maybe", "", http.StatusBadRequest, "verdict")
	p.want("chart?since=never", "", http.StatusBadRequest, "since")
	p.want("try", "[]", http.StatusBadRequest, "error")
	p.want("stop", "{}", http.StatusNotFound, "")
}

func TestTheConsoleListensOnlyWhenWanted(t *testing.T) {
	d := daemontest.Start(t, "")
	if _, err := (client.Client{Place: d.Place}).ConsoleLink(t.Context(), ""); err == nil || consoleService(t, d) != (api.Service{}) {
		t.Errorf("an agent got %v, and the console is %+v", err, consoleService(t, d))
	}
	first := logInToConsole(t, d)
	if got := consoleService(t, d).Detail; got != first.origin || !strings.HasPrefix(got, "http://127.0.0.1:") {
		t.Errorf("the status says %q, and the link %q", got, first.origin)
	}

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	gatetest.Must(t, err)
	d.Put(t, "config.toml", fmt.Append(nil, "[console]\nport = ", taken.Addr().(*net.TCPAddr).Port))
	gatetest.Eventually(t, "the taken port is reported", func() bool { return consoleService(t, d).Error != "" })
	if _, err := d.Client.ConsoleLink(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "console.port") {
		t.Errorf("got %v", err)
	}
	gatetest.Must(t, taken.Close())
	second := logInToConsole(t, d)
	if second.origin != "http://"+taken.Addr().String() {
		t.Errorf("the console is at %s", second.origin)
	}
	second.token = first.token
	second.want("status", "", http.StatusUnauthorized, "expired")
}
