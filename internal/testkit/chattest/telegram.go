package chattest

import (
	"net/http"
	"strconv"
	"testing"
	"unicode/utf16"
)

// Telegram starts a fake Bot API. All its messages bear the same second.
func Telegram(t testing.TB) *Server {
	s, mux := newServer(t)
	s.typing = func(typing Typing, number int) Event {
		message := telegramMessage(typing.Chat, number)
		message["text"], message["from"] = typing.text("@User%s"), object{"id": integer(typing.Sender), "is_bot": typing.FromBot}
		if typing.ReplyTo != "" {
			message["reply_to_message"] = telegramMessage(typing.Chat, integer(typing.ReplyTo))
		}
		return Event{"update_id": number, "message": message}
	}
	s.pressing = func(sender string, message Message, data string) Event {
		return Event{"update_id": s.next(), "callback_query": object{
			"id": "query", "from": object{"id": integer(sender)}, "data": data, "message": telegramMessage(message.Chat, integer(message.ID)),
		}}
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { telegramError(w, 401, "Unauthorized", 0) })
	method := func(name string, handle http.HandlerFunc) { mux.HandleFunc("POST /bot"+Token+"/"+name, handle) }
	method("getMe", func(w http.ResponseWriter, _ *http.Request) {
		s.record(func(h *History) { h.Connections++ })
		telegramResult(w, object{"id": integer(BotID), "is_bot": true, "username": "user" + BotID})
	})
	method("getUpdates", s.telegramPoll)
	method("sendMessage", func(w http.ResponseWriter, r *http.Request) { s.telegramPost(w, r, s.next()) })
	method("editMessageText", func(w http.ResponseWriter, r *http.Request) { s.telegramPost(w, r, integer(r.FormValue("message_id"))) })
	method("sendDocument", func(w http.ResponseWriter, r *http.Request) {
		number := s.next()
		s.store(Message{Chat: r.FormValue("chat_id"), ID: strconv.Itoa(number), File: s.upload(r, "document")})
		telegramResult(w, telegramMessage(r.FormValue("chat_id"), number))
	})
	method("answerCallbackQuery", func(w http.ResponseWriter, r *http.Request) {
		s.require(len(r.FormValue("text")) <= 200, "a press's answer has at most 200 characters")
		s.record(func(h *History) {
			h.Acks++
			if notice := r.FormValue("text"); notice != "" {
				h.Notices = append(h.Notices, notice)
			}
		})
		telegramResult(w, true)
	})
	return s
}

func (s *Server) telegramPoll(w http.ResponseWriter, r *http.Request) {
	if r.ParseMultipartForm(1<<20) != nil {
		return // the bot hung up
	}
	s.require(r.FormValue("allowed_updates") == `["message","callback_query"]`, "polls name their updates")
	select {
	case event := <-s.events:
		telegramResult(w, []Event{event})
	case <-s.drop:
		s.record(func(h *History) { h.Connections++ })
		telegramError(w, 409, "terminated by other getUpdates request", 0)
	case <-r.Context().Done():
	}
}

func (s *Server) telegramPost(w http.ResponseWriter, r *http.Request, number int) {
	switch fault := s.nextFault(); fault {
	case RateLimit, LongRateLimit:
		telegramError(w, 429, "Too Many Requests", fault.seconds())
		return
	case Refuse:
		telegramError(w, 400, refusal, 0)
		return
	}
	var entities []struct {
		Type           string
		Offset, Length int
	}
	var markup struct {
		Rows [][]struct {
			Text string
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	}
	s.decode(r.FormValue("entities"), &entities)
	s.decode(r.FormValue("reply_markup"), &markup)
	units := utf16.Encode([]rune(r.FormValue("text")))
	s.require(len(units) <= 4096, "text has at most 4096 characters")
	s.require(r.FormValue("parse_mode") == "", "text is not markup")
	s.require(r.FormValue("link_preview_options") == `{"is_disabled":true}`, "links are not fetched")

	message := Message{Chat: r.FormValue("chat_id"), ID: strconv.Itoa(number), Caption: r.FormValue("text"), Buttons: map[string]string{}}
	for _, entity := range entities {
		s.require(entity.Type == "pre" && entity.Offset+entity.Length == len(units), "the body is preformatted to its end")
		message.Caption, message.Body = string(utf16.Decode(units[:entity.Offset])), string(utf16.Decode(units[entity.Offset:]))
	}
	for _, row := range markup.Rows {
		for _, button := range row {
			s.require(len(button.Data) <= 64, "a button's data has at most 64 bytes")
			message.Buttons[button.Text] = button.Data
		}
	}
	s.store(message)
	telegramResult(w, telegramMessage(message.Chat, number))
}

func telegramMessage(chat string, number int) object {
	return object{"message_id": number, "date": sentAt(number).Unix(), "chat": object{"id": integer(chat)}}
}

func telegramResult(w http.ResponseWriter, result any) {
	answer(w, http.StatusOK, object{"ok": true, "result": result})
}

func telegramError(w http.ResponseWriter, code int, description string, wait int) {
	answer(w, code, object{"ok": false, "error_code": code, "description": description, "parameters": object{"retry_after": wait}})
}
