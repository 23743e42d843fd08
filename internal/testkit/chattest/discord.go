package chattest

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/elfhost/elfhost/internal/approve/chat"
)

// Discord starts a fake REST API and gateway.
func Discord(t testing.TB) *Server {
	s, mux := newServer(t)
	s.typing = func(typing Typing, number int) Event {
		message := discordMessage(typing.Chat, number)
		message["content"], message["author"] = typing.text("<@%s>"), object{"id": typing.Sender, "bot": typing.FromBot}
		if typing.To != "" {
			message["mentions"] = []object{{"id": typing.To, "bot": typing.To == BotID}}
		}
		if typing.ReplyTo != "" {
			message["message_reference"] = object{"message_id": typing.ReplyTo}
		}
		return Event{"op": 0, "s": number, "t": "MESSAGE_CREATE", "d": message}
	}
	s.pressing = func(sender string, message Message, data string) Event {
		number := s.next()
		press := object{"id": "7", "token": "press", "type": 3, "channel_id": message.Chat, "data": object{"custom_id": data, "component_type": 2}}
		if number%2 == 0 { // as in a server, or as in a direct message
			press["member"] = object{"user": object{"id": sender}}
		} else {
			press["user"] = object{"id": sender}
		}
		return Event{"op": 0, "s": number, "t": "INTERACTION_CREATE", "d": press}
	}
	route := func(pattern string, handle http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bot "+Token {
				answer(w, http.StatusUnauthorized, object{"message": "Unauthorized"})
				return
			}
			handle(w, r)
		})
	}
	route("GET /api/v9/gateway", func(w http.ResponseWriter, r *http.Request) {
		answer(w, http.StatusOK, object{"url": "ws://" + r.Host + "/socket/"})
	})
	route("POST /api/v9/channels/{chat}/messages", func(w http.ResponseWriter, r *http.Request) { s.discordPost(w, r, s.next()) })
	route("PATCH /api/v9/channels/{chat}/messages/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.discordPost(w, r, integer(r.PathValue("id")))
	})
	route("POST /api/v9/interactions/7/press/callback", s.discordAck)
	mux.HandleFunc("/socket/", func(w http.ResponseWriter, r *http.Request) {
		s.serveSocket(w, r, s.discordGreet, func(object) {})
	})
	return s
}

func (s *Server) discordGreet(conn *websocket.Conn) bool {
	const privileged = 1<<1 | 1<<8 | 1<<15
	var identify struct {
		Op int
		D  struct {
			Token   string
			Intents int
		}
	}
	if conn.WriteJSON(object{"op": 10, "d": object{"heartbeat_interval": 45000}}) != nil || conn.ReadJSON(&identify) != nil {
		return false
	}
	s.require(identify.Op == 2 && identify.D.Token == "Bot "+Token, "the bot identifies itself")
	s.require(identify.D.Intents&privileged == 0, "no privileged intent is needed")
	return conn.WriteJSON(object{"op": 0, "s": 1, "t": "READY", "d": object{"session_id": "s", "user": object{"id": BotID}}}) == nil
}

type discordBody struct {
	Content    string
	Flags      int
	Mentions   *struct{ Parse []string } `json:"allowed_mentions"`
	Components []struct {
		Components []struct {
			Label string
			Data  string `json:"custom_id"`
		}
	}
}

func (s *Server) discordPost(w http.ResponseWriter, r *http.Request, number int) {
	const suppressEmbeds = 1 << 2
	switch fault := s.nextFault(); fault {
	case RateLimit, LongRateLimit:
		answer(w, http.StatusTooManyRequests, object{"retry_after": fault.seconds()})
		return
	case Refuse:
		answer(w, http.StatusNotFound, object{"message": refusal})
		return
	}
	message := Message{Chat: r.PathValue("chat"), ID: strconv.Itoa(number), Buttons: map[string]string{}}
	var body discordBody
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		message.File = s.upload(r, "files[0]")
		s.decode(r.FormValue("payload_json"), &body)
	} else {
		s.decode(readAll(r.Body), &body)
		s.require(body.Flags&suppressEmbeds != 0, "links are not fetched")
		s.require(body.Components != nil, "an edit without components keeps the old buttons")
	}
	s.require(chat.Length(body.Content) <= 2000, "content has at most 2000 characters")
	s.require(body.Mentions != nil && len(body.Mentions.Parse) == 0, "nobody is mentioned")
	s.require(strings.Count(body.Content, "```") <= 2, "nothing leaves the code block")
	message.Caption, message.Body, _ = strings.Cut(strings.TrimSuffix(body.Content, "\n```"), "\n```\n")
	for _, row := range body.Components {
		for _, button := range row.Components {
			message.Buttons[button.Label] = button.Data
		}
	}
	s.store(message)
	answer(w, http.StatusOK, discordMessage(message.Chat, number))
}

func (s *Server) discordAck(w http.ResponseWriter, r *http.Request) {
	const ephemeral = 1 << 6
	var response struct{ Data *discordBody }
	s.decode(readAll(r.Body), &response)
	s.record(func(h *History) {
		h.Acks++
		if response.Data != nil {
			s.require(response.Data.Flags&ephemeral != 0, "a notice is for the presser alone")
			h.Notices = append(h.Notices, response.Data.Content)
		}
	})
	w.WriteHeader(http.StatusNoContent)
}

func discordMessage(chat string, number int) object {
	return object{"id": strconv.Itoa(number), "channel_id": chat, "timestamp": sentAt(number)}
}
