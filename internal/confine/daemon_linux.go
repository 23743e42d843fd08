package confine

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/confine/floor"
	"github.com/elfhost/elfhost/internal/confine/supervise"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/text/stablejson"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// checkRoutes are all that the tree may ask of the daemon.
var checkRoutes = []string{"POST /v1/hook", "POST /v1/check", "GET /livez"}

// refreshEvery is how long a tree that only reads may go by an older list of what is hidden.
const refreshEvery = time.Second

// daemon is a supervisor's way to the gate.
type daemon struct {
	Options
	supervisor *supervise.Supervisor
	session    string
	// idle holds open connections, since a build asks thousands of times.
	idle chan *connection

	mu           sync.Mutex
	first, rules api.RunRules
}

type connection struct {
	net.Conn
	answers *bufio.Reader
}

func newDaemon(o Options, s *supervise.Supervisor, session string) *daemon {
	return &daemon{Options: o, supervisor: s, session: session, idle: make(chan *connection, 16)}
}

// start starts the daemon if need be, and learns what is hidden. One that dies later is not started again from here.
func (d *daemon) start(ctx context.Context) error {
	var answer api.ActAnswer
	if err := (client.Client{Place: d.Place, Start: true}).Do(ctx, http.MethodPost, "/v1/run", api.Act{Workspace: d.Workspace}, &answer); err != nil {
		return err
	} else if answer.Rules == nil {
		return errors.New("the daemon did not say what to hide")
	}
	folders := &d.supervisor.Folders
	if d.first, folders.Home = *answer.Rules, realPath(answer.Rules.Home); sdk.Within(folders.Home, folders.Workspace) {
		folders.Workspace = ""
	}
	return d.follow(answer.Rules)
}

// refresh keeps up with the config and the project's file, of which plain reads would never hear.
func (d *daemon) refresh(ctx context.Context) {
	question, _ := json.Marshal(api.Act{Workspace: d.Workspace}, jsontext.AllowInvalidUTF8(true)) // It is plain data.
	for tick := time.Tick(refreshEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if answer := new(api.ActAnswer); d.ask(ctx, question, answer) == nil && answer.Rules != nil {
			_ = d.follow(answer.Rules) // The next call that is judged reports a failure.
		}
	}
}

// follow passes on a change in what is hidden.
func (d *daemon) follow(rules *api.RunRules) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.rules.Generation == 0 || !slices.Equal(d.rules.Hidden, rules.Hidden) {
		hidden, err := floor.NewHidden(rules.Hidden, d.supervisor.Folders.Home, d.supervisor.Folders.Workspace)
		if err != nil {
			return fmt.Errorf("a plugin's hidden paths are malformed: %w", err)
		}
		hidden.Loose = hidden.Loose || !slices.Equal(d.first.Hidden, rules.Hidden)
		d.supervisor.Hide(hidden)
	}
	d.rules = *rules
	return nil
}

func (d *daemon) judge(ctx context.Context, act *supervise.Act) error {
	d.mu.Lock()
	question := api.Act{Observed: act.Observed, Process: act.Process, Session: d.session, Workspace: d.Workspace, Generation: d.rules.Generation}
	d.mu.Unlock()
	var answer api.ActAnswer
	body, err := json.Marshal(question, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = d.ask(ctx, body, &answer)
	}
	if err == nil && answer.Rules != nil {
		err = d.follow(answer.Rules)
	}
	if err != nil {
		return fmt.Errorf("elfhost could not check this, so it is denied: %v. Ask the user to run `elfhost doctor` in a terminal of their own", err) //nolint:errorlint // Its number is not the call's.
	} else if !answer.Allowed() {
		return errors.New(answer.String())
	}
	return nil
}

// ask tries a new connection if a kept one fails, since the daemon closes those that are idle.
func (d *daemon) ask(ctx context.Context, body []byte, answer *api.ActAnswer) error {
	select {
	case kept := <-d.idle:
		if err := d.exchange(ctx, kept, body, answer); err == nil || ctx.Err() != nil {
			return err
		}
	default:
	}
	conn, err := net.Dial("unix", d.Dir.Socket())
	if err != nil {
		return errors.New("the daemon is not running")
	}
	return d.exchange(ctx, &connection{conn, bufio.NewReader(conn)}, body, answer)
}

func (d *daemon) exchange(ctx context.Context, c *connection, body []byte, answer *api.ActAnswer) error {
	detach := context.AfterFunc(ctx, func() { _ = c.Close() })
	_, _ = c.Write(fmt.Appendf(nil, "POST /v1/run HTTP/1.1\r\nHost: elfhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)) // A failure shows below.
	response, err := http.ReadResponse(c.answers, nil)
	if err == nil {
		body, err = io.ReadAll(response.Body)
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.New(string(bytes.TrimSpace(body)))
	}
	if detach() && err == nil {
		select {
		case d.idle <- c:
			c = nil
		default:
		}
	}
	if c != nil {
		_ = c.Close()
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(body, answer, jsontext.AllowInvalidUTF8(true))
}

// serveChecks stands in for the daemon's socket. It passes on one request, without its headers, which could stop the daemon.
func (d *daemon) serveChecks(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	refuse := func(status int, cause string) {
		body, _ := stablejson.Marshal(api.Error{Message: cause})
		_, _ = fmt.Fprintf(conn, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", status, http.StatusText(status), len(body), body)
	}
	request, err := http.ReadRequest(bufio.NewReader(io.LimitReader(conn, strictjson.MaxBytes+1<<20)))
	if err != nil {
		return
	}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		refuse(http.StatusBadRequest, "the request is too large, or was cut short")
		return
	} else if !slices.Contains(checkRoutes, request.Method+" "+request.URL.Path) {
		refuse(http.StatusForbidden, "under elfhost run, a program can only check calls")
		return
	}
	ctx, hungUp := context.WithCancel(context.Background())
	defer hungUp()
	go func() { _, _ = io.Copy(io.Discard, conn); hungUp() }()
	response, err := socket.Client{Place: d.Place}.Send(ctx, request.Method, request.URL.Path, body)
	if err != nil {
		refuse(http.StatusServiceUnavailable, err.Error())
		return
	}
	_, _ = io.Copy(conn, response)
	_ = response.Close()
}
