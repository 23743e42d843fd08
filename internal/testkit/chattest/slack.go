package chattest

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/elfhost/elfhost/internal/approve/chat"
)

// Slack starts a fake Web API and Socket Mode endpoint. It sends no pings, so a client reconnects every 30 s.
func Slack(t testing.TB) *Server {
	s, mux := newServer(t)
	s.Account.AppToken = AppToken
	s.typing = func(typing Typing, number int) Event {
		message := object{"type": "message", "channel": typing.Chat, "user": typing.Sender, "text": typing.text("<@%s>"), "ts": stamp(number), "thread_ts": typing.ReplyTo}
		if typing.FromBot {
			message["bot_id"] = "B1"
		}
		return Event{"type": "events_api", "envelope_id": "typed", "payload": object{"type": "event_callback", "event": message}}
	}
	s.pressing = func(sender string, message Message, data string) Event {
		return Event{"type": "interactive", "envelope_id": "press", "payload": object{
			"type": "block_actions", "user": object{"id": sender}, "channel": object{"id": message.Chat},
			"actions": []object{{"type": "button", "block_id": "b", "action_id": "a", "value": data}},
		}}
	}
	method := func(name, token string, handle func(http.ResponseWriter, *http.Request) object) {
		mux.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token && r.FormValue("token") != token {
				answer(w, http.StatusOK, object{"ok": false, "error": "invalid_auth"})
			} else if result := handle(w, r); result != nil {
				result["ok"] = true
				answer(w, http.StatusOK, result)
			}
		})
	}
	method("auth.test", Token, func(http.ResponseWriter, *http.Request) object { return object{"user_id": BotID} })
	method("apps.connections.open", AppToken, func(_ http.ResponseWriter, r *http.Request) object {
		return object{"url": "ws://" + r.Host + "/socket"}
	})
	method("chat.postMessage", Token, func(w http.ResponseWriter, r *http.Request) object { return s.slackPost(w, r, stamp(s.next())) })
	method("chat.update", Token, func(w http.ResponseWriter, r *http.Request) object { return s.slackPost(w, r, r.FormValue("ts")) })
	method("chat.postEphemeral", Token, func(_ http.ResponseWriter, r *http.Request) object {
		s.record(func(h *History) { h.Notices = append(h.Notices, r.FormValue("text")) })
		return object{}
	})
	uploaded := make(chan string, 1)
	method("files.getUploadURLExternal", Token, func(_ http.ResponseWriter, r *http.Request) object {
		return object{"file_id": "F1", "upload_url": "http://" + r.Host + "/upload"}
	})
	mux.HandleFunc("POST /upload", func(_ http.ResponseWriter, r *http.Request) { uploaded <- s.upload(r, "file") })
	method("files.completeUploadExternal", Token, func(_ http.ResponseWriter, r *http.Request) object {
		s.store(Message{Chat: r.FormValue("channel_id"), ID: stamp(s.next()), File: <-uploaded})
		return object{"files": []object{{"id": "F1"}}}
	})
	mux.HandleFunc("/socket", s.slackSocket)
	return s
}

func (s *Server) slackSocket(w http.ResponseWriter, r *http.Request) {
	greet := func(conn *websocket.Conn) bool { return conn.WriteJSON(object{"type": "hello"}) == nil }
	s.serveSocket(w, r, greet, func(frame object) {
		if frame["envelope_id"] == "press" {
			s.record(func(h *History) { h.Acks++ })
		}
	})
}

func (s *Server) slackPost(w http.ResponseWriter, r *http.Request, id string) object {
	switch fault := s.nextFault(); fault {
	case RateLimit, LongRateLimit:
		w.Header().Set("Retry-After", strconv.Itoa(fault.seconds()))
		w.WriteHeader(http.StatusTooManyRequests)
		return nil
	case Refuse:
		answer(w, http.StatusOK, object{"ok": false, "error": refusal})
		return nil
	}
	type text struct {
		Type, Text string
		Emoji      *bool
	}
	var blocks []struct {
		Text     *text
		Expand   bool
		Elements []struct {
			Text  text
			Value string
		}
	}
	s.decode(r.FormValue("blocks"), &blocks)
	s.require(r.FormValue("unfurl_links") == "false" && r.FormValue("unfurl_media") == "false", "links are not fetched")
	s.require(!strings.Contains(r.FormValue("text"), "<"), "nobody is mentioned")
	message := Message{Chat: r.FormValue("channel"), ID: id, Buttons: map[string]string{}}
	field := &message.Caption
	for _, block := range blocks {
		if block.Text != nil {
			s.require(block.Text.Type == "plain_text" && block.Text.Emoji != nil && !*block.Text.Emoji, "text is not markup")
			s.require(block.Expand && chat.Length(block.Text.Text) <= 3000, "a section is shown whole")
			*field, field = block.Text.Text, &message.Body
		}
		for _, button := range block.Elements {
			message.Buttons[button.Text.Text] = button.Value
		}
	}
	s.store(message)
	return object{"channel": message.Chat, "ts": id}
}

func stamp(number int) string {
	return fmt.Sprintf("%d.%06d", sentAt(number).Unix(), sentAt(number).Nanosecond()/1000)
}
