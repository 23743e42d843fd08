package socket_test

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// serving returns a client of a daemon that is only this handler.
func serving(t *testing.T, patience time.Duration, handler http.HandlerFunc) socket.Client {
	scratch := gatetest.New(t, "")
	listener, err := net.Listen("unix", scratch.Dir.Socket())
	gatetest.Must(t, err)
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return socket.Client{Place: scratch.Place, Patience: patience}
}

func TestHungDaemonIsGivenUpOn(t *testing.T) {
	c := serving(t, time.Millisecond, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	if _, err := c.Send(t.Context(), "POST", "/v1/check", []byte("{}")); err == nil || !strings.Contains(err.Error(), "not answering") {
		t.Errorf("got %v", err)
	}
}

func TestLiveDaemonIsWaitedFor(t *testing.T) {
	pings := make(chan struct{}, 100)
	c := serving(t, time.Second, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/livez" {
			pings <- struct{}{}
			w.WriteHeader(http.StatusServiceUnavailable) // Any answer is a sign of life.
			return
		}
		_, _ = <-pings, <-pings
	})
	response, err := c.Send(t.Context(), "POST", "/v1/check", nil)
	gatetest.Must(t, err)
	if err := response.Close(); err != nil || response.Status != http.StatusOK {
		t.Errorf("got %d, %v", response.Status, err)
	}
}

func TestWhichBuildReplacesWhich(t *testing.T) {
	running := socket.Build{Path: "/a/é lfhost", Modified: 5, Size: 1}
	for header, want := range map[string]bool{
		"": false, running.String(): false,
		`4 1 "/a/\u00e9 lfhost"`: true, // a downgrade in place
		`6 1 "/b/elfhost"`:       true,
		`4 1 "/b/elfhost"`:       false,
	} {
		if running.ReplacedBy(header) != want {
			t.Errorf("%q: want %v", header, want)
		}
	}
}
