package hook

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// serving returns a client of a daemon that is only this handler.
func serving(t *testing.T, patience time.Duration, handler http.HandlerFunc) socket {
	scratch := gatetest.New(t, "")
	listener, err := net.Listen("unix", scratch.Dir.Socket())
	gatetest.Must(t, err)
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	s := Connect(scratch.Place).(socket)
	s.starting.Patience = patience
	return s
}

func TestHungDaemonIsGivenUpOn(t *testing.T) {
	s := serving(t, time.Millisecond, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	if _, err := s.Judge(t.Context(), agents.Request{}); err == nil || !strings.Contains(err.Error(), "not answering") {
		t.Errorf("got %v", err)
	}
}

func TestLiveDaemonIsWaitedFor(t *testing.T) {
	beats := make(chan struct{}, 100)
	s := serving(t, time.Second, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/livez" {
			beats <- struct{}{}
			w.WriteHeader(http.StatusServiceUnavailable) // Any answer is a sign of life.
			return
		}
		_, _ = <-beats, <-beats
		_, _ = io.WriteString(w, `{"verdict":"pass"}`)
	})
	if ruling, err := s.Judge(t.Context(), agents.Request{}); err != nil || !ruling.Allowed() {
		t.Errorf("got %+v, %v", ruling, err)
	}
}
