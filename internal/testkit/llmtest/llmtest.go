// Package llmtest is a fake OpenAI-compatible chat server for tests.
package llmtest

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/internal/text/stablejson"
)

// Request is one chat completion request that the server received.
type Request struct {
	// System and User are the two messages' text.
	System, User  string
	Authorization string
	// Fields is the whole decoded body.
	Fields map[string]any
}

// Reply is what the server answers.
type Reply struct {
	Content, Refusal string
	// FinishReason defaults to "stop".
	FinishReason string
	// Status, if set, is sent with Body in place of a completion.
	Status int
	Body   string
	Header http.Header
	// Delay holds the answer back, unless the client goes away first.
	Delay time.Duration
}

// Risk is a well-formed assessment.
func Risk(level, reason string) Reply {
	return Reply{Content: encode(map[string]string{"riskLevel": level, "reason": reason})}
}

// Failure is an HTTP error in OpenAI's format.
func Failure(status int, code, message string) Reply {
	return Reply{Status: status, Body: encode(map[string]any{"error": map[string]string{"code": code, "message": message}})}
}

// Server answers chat completions. It is an [http.Handler] and, for tests under testing/synctest,
// an in-memory [http.RoundTripper].
type Server struct {
	mu       sync.Mutex
	answer   func(Request) Reply
	requests []Request
}

// New returns a server that gives every request the same reply.
func New(reply Reply) *Server {
	server := &Server{}
	server.Set(reply)
	return server
}

// Set changes the reply.
func (s *Server) Set(reply Reply) { s.SetFunc(func(Request) Reply { return reply }) }

// SetFunc has answer choose each reply. Calls to it can be concurrent.
func (s *Server) SetFunc(answer func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// Requests returns what was received so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Listen serves on a loopback port until the test ends, and returns the base URL.
func (s *Server) Listen(t testing.TB) string {
	listening := httptest.NewServer(s)
	t.Cleanup(listening.Close)
	return listening.URL + "/v1"
}

// RoundTrip answers without a network.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, ok := decode(r)
	if !ok {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	answer := s.answer
	s.mu.Unlock()

	reply := answer(request)
	select {
	case <-time.After(reply.Delay):
		reply.write(w)
	case <-r.Context().Done():
	}
}

func decode(r *http.Request) (Request, bool) {
	if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/chat/completions") {
		return Request{}, false
	}
	request := Request{Authorization: r.Header.Get("Authorization")}
	var chat struct{ Messages []struct{ Content string } }
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &chat, json.MatchCaseInsensitiveNames(true)) != nil || json.Unmarshal(body, &request.Fields) != nil || len(chat.Messages) != 2 {
		return Request{}, false
	}
	request.System, request.User = chat.Messages[0].Content, chat.Messages[1].Content
	return request, true
}

func (r Reply) write(w http.ResponseWriter) {
	if r.FinishReason == "" {
		r.FinishReason = "stop"
	}
	if r.Status == 0 {
		r.Status = http.StatusOK
		r.Body = encode(map[string]any{"choices": []any{map[string]any{
			"message":       map[string]string{"role": "assistant", "content": r.Content, "refusal": r.Refusal},
			"finish_reason": r.FinishReason,
		}}})
	}
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(r.Status)
	_, _ = io.WriteString(w, r.Body) // The client may have gone.
}

func encode(value any) string {
	text, _ := stablejson.Marshal(value) // Maps of strings always encode.
	return string(text)
}
