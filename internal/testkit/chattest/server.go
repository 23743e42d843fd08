// Package chattest has local servers that speak the chat services' protocols. Each fails its
// test when it is sent a message that the real service would refuse, format or notify people of.
package chattest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

// The tokens that the servers accept.
const (
	Token    = "42:test-bot-token"
	AppToken = "test-app-token"
)

// Message is something that the bot posted.
type Message struct {
	Chat, ID      string
	Caption, Body string
	// Buttons holds each button's data by its label.
	Buttons map[string]string
	// File is an attachment's text.
	File string
}

// Typing is a message to the bot.
type Typing struct {
	Chat, Sender, Text, ReplyTo string
	// To is a user whom the message starts by mentioning.
	To      string
	FromBot bool
}

// BotID is the bot's own user.
const BotID = "42"

func (t Typing) text(mention string) string {
	if t.To == "" {
		return t.Text
	}
	return fmt.Sprintf(mention, t.To) + " " + t.Text
}

// Event is a person's action, in the service's own form. It can be delivered any number of times.
type Event map[string]any

// Fault is a way in which the server fails a post.
type Fault int

// The faults.
const (
	// RateLimit is a 429 that asks for no wait.
	RateLimit Fault = iota + 1
	// LongRateLimit is a 429 that asks for an hour's wait.
	LongRateLimit
	// Refuse is an error that says "no such chat", and echoes the token.
	Refuse
)

func (f Fault) seconds() int {
	if f == LongRateLimit {
		return 3600
	}
	return 0
}

const refusal = "no such chat for " + Token

// Server is one fake service. Chats and senders are decimal numbers.
type Server struct {
	Account chat.Account
	t       testing.TB
	events  chan Event
	drop    chan struct{}

	typing   func(typing Typing, number int) Event
	pressing func(sender string, message Message, data string) Event

	mu      sync.Mutex
	history History
	faults  []Fault
	counter int
}

// History is what a server has seen.
type History struct {
	Messages []Message
	// Notices were shown to the person who pressed a button.
	Notices []string
	// Connections counts the bot's logins, and Acks the presses that it acknowledged.
	Connections, Acks int
}

func newServer(t testing.TB) (*Server, *http.ServeMux) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	s := &Server{
		Account: chat.Account{Token: Token, BaseURL: server.URL},
		t:       t, events: make(chan Event), drop: make(chan struct{}),
	}
	t.Cleanup(server.Close)
	return s, mux
}

// Type delivers a typed message, and returns it for redelivery.
func (s *Server) Type(typing Typing) Event { return s.Deliver(s.typing(typing, s.next())) }

// Press delivers a press of the button with this label.
func (s *Server) Press(sender string, message Message, label string) Event {
	return s.Deliver(s.pressing(sender, message, message.Buttons[label]))
}

// Deliver waits for the bot to listen, and hands it an event.
func (s *Server) Deliver(event Event) Event {
	select {
	case s.events <- event:
	case <-time.After(patience):
		s.t.Fatal("the bot is not listening")
	}
	return event
}

// Drop cuts the bot's connection.
func (s *Server) Drop() {
	select {
	case s.drop <- struct{}{}:
	case <-time.After(patience):
		s.t.Fatal("the bot is not connected")
	}
}

// Fail makes the next posts fail.
func (s *Server) Fail(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faults
}

// patience only keeps a broken test from hanging.
const patience = 30 * time.Second

// Await returns the history once done accepts it.
func (s *Server) Await(done func(History) bool) History {
	s.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		s.mu.Lock()
		history := s.history
		history.Messages = slices.Clone(history.Messages)
		s.mu.Unlock()
		if done(history) {
			return history
		} else if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting, with %+v", history)
		}
	}
}

// AwaitMessage returns the first message that wanted accepts, once there is one.
func (s *Server) AwaitMessage(wanted func(Message) bool) Message {
	s.t.Helper()
	messages := s.Await(func(h History) bool { return slices.ContainsFunc(h.Messages, wanted) }).Messages
	return messages[slices.IndexFunc(messages, wanted)]
}

func (s *Server) record(change func(*History)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.history)
}

// next numbers the messages in all chats.
func (s *Server) next() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counter++
	return s.counter
}

func (s *Server) nextFault() (fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.faults) > 0 {
		fault, s.faults = s.faults[0], s.faults[1:]
	}
	return fault
}

// store adds a message, or replaces the one with its ID.
func (s *Server) store(message Message) {
	s.record(func(h *History) {
		if i := slices.IndexFunc(h.Messages, func(m Message) bool { return m.ID == message.ID }); i >= 0 {
			h.Messages[i] = message
		} else {
			h.Messages = append(h.Messages, message)
		}
	})
}

func (s *Server) require(ok bool, rule string) {
	if !ok {
		s.t.Errorf("the bot broke a rule: %s", rule)
	}
}

func (s *Server) decode(text string, target any) {
	if text != "" {
		s.require(json.Unmarshal([]byte(text), target, json.MatchCaseInsensitiveNames(true)) == nil, "fields hold JSON")
	}
}

func (s *Server) upload(r *http.Request, field string) string {
	file, _, err := r.FormFile(field)
	if err != nil {
		s.t.Errorf("no file in %s: %v", field, err)
		return ""
	}
	return readAll(file)
}

// serveSocket greets a WebSocket, then passes it events until either side drops it.
func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, greet func(*websocket.Conn) bool, received func(object)) {
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.Close() }()
	if !greet(conn) {
		return
	}
	s.record(func(h *History) { h.Connections++ })
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for frame := (object{}); conn.ReadJSON(&frame) == nil; frame = (object{}) {
			received(frame)
		}
	}()
	for {
		select {
		case event := <-s.events:
			_ = conn.WriteJSON(event)
		case <-s.drop:
			return
		case <-gone:
			return
		}
	}
}

type object = map[string]any

func answer(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = stablejson.WriteLine(w, body)
}

func readAll(r io.Reader) string {
	data, _ := io.ReadAll(r)
	return string(data)
}

func integer(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// sentAt is the services' clock, which is far from the test's own. Each message takes a millisecond.
func sentAt(number int) time.Time { return time.UnixMilli(1_600_000_000_000 + int64(number)) }

// Advance moves the service's clock on.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counter += int(d.Milliseconds())
}
