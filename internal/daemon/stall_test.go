package daemon

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// pipes is a listener in memory. It has no buffers, so a client that does not read stalls a write at once.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) send(t *testing.T, text string) net.Conn {
	client, server := net.Pipe()
	p <- server
	_, err := io.WriteString(client, text)
	gatetest.Must(t, err)
	return client
}

func get(path string) string { return "GET " + path + " HTTP/1.1\r\nHost: x\r\n\r\n" }

const halfABody = "POST /body HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{"

// servePipes serves each kind of handler that the daemon has. It must run in a synctest bubble,
// which also fails the test if a goroutine is left behind.
func servePipes(t *testing.T) (listener pipes, stop func()) {
	mux := http.NewServeMux()
	mux.HandleFunc("/body", func(_ http.ResponseWriter, r *http.Request) { _, _ = readBody(r) })
	mux.HandleFunc("/plain", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "text") })
	mux.HandleFunc("/lines", func(w http.ResponseWriter, r *http.Request) {
		_ = writeLines(w, r.URL.Query().Has("live"), each(make([]int, 10_000)))
	})
	mux.HandleFunc("/wait", func(w http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		_ = writeJSON(w, context.Cause(r.Context()).Error())
	})
	s := &Server{Options: Options{Logger: hclog.NewNullLogger()}}
	ctx, cancel := context.WithCancel(t.Context())
	listener, ended := make(pipes), make(chan error)
	go func() { ended <- s.serveHTTP(ctx, listener, mux) }()
	return listener, func() { cancel(); gatetest.Must(t, <-ended) }
}

func TestAStalledClientIsDroppedAtItsLimit(t *testing.T) {
	for request, limit := range map[string]time.Duration{
		"GET /pla": headerTimeout, halfABody: bodyTimeout,
		get("/plain"): writeTimeout, get("/lines?live"): writeTimeout, get("/lines"): pagerTimeout,
	} {
		synctest.Test(t, func(t *testing.T) {
			listener, stop := servePipes(t)
			defer stop()
			client := listener.send(t, request)
			if strings.Contains(request, "/lines") { // The header, so that it stalls among the lines.
				_, err := client.Read(make([]byte, 1024))
				gatetest.Must(t, err)
			}
			dropped := func() bool { return client.SetDeadline(time.Time{}) != nil }
			if time.Sleep(limit - time.Second); dropped() {
				t.Errorf("%q was dropped before %s", request, limit)
			}
			// A refusal of a stalled request has to be given up on as well.
			if time.Sleep(writeTimeout + 2*time.Second); !dropped() {
				t.Errorf("%q is still served after %s", request, limit)
			}
		})
	}
}

func TestStoppingAnswersWhatWaitsAndDropsWhatStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener, stop := servePipes(t)
		waiting, answer := listener.send(t, get("/wait")), make(chan []byte, 1)
		go func() { text, _ := io.ReadAll(waiting); answer <- text }()
		time.Sleep(time.Hour) // No limit applies to waiting for a person.
		listener.send(t, halfABody)
		listener.send(t, get("/lines"))
		synctest.Wait()
		began := time.Now()
		stop()
		if text := <-answer; time.Since(began) != drainTimeout+answerTimeout || !strings.Contains(string(text), "elfhost stopped") {
			t.Errorf("after %s: %q", time.Since(began), text)
		}
	})
}
