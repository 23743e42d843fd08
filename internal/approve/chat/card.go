package chat

import (
	"strings"
	"time"
	"unicode/utf16"

	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// MaxCaption is the room that a request's caption needs beside its body, markup included.
	MaxCaption = 300
	// maxNameBytes bounds the name of who decided.
	maxNameBytes = 64
)

// Length counts UTF-16 units, which is the strictest way in which a service measures text.
func Length(s string) int { return len(utf16.Encode([]rune(s))) }

// layout is how much of a request's prompt goes in its message. A call is never shown in part:
// a harmless beginning would invite a yes.
type layout struct {
	body string
	// file is the name under which the whole prompt is attached, if it is.
	file string
	note string
}

func layOut(service Service, request permission.Pending) layout {
	if service.Fits(request.Prompt) {
		return layout{body: request.Prompt}
	}
	file := "request-" + request.ID + ".txt"
	if call, _, _ := strings.Cut(request.Prompt, "\nEffects:\n"); service.Fits(call) {
		return layout{body: call, file: file, note: "\nIts effects are in the attached " + file}
	}
	return layout{file: file, note: "\nThe call cannot be shown in a message. It is in the attached " + file}
}

// question is the card of a pending request. Its buttons ignore presses before the given time.
func (l layout) question(request permission.Pending, from time.Time) Card {
	button := func(label string, reply sdk.Reply) Button {
		return Button{Label: label, Reply: reply, Data: press{reply, request.ID, from}.String()}
	}
	card := Card{Body: l.body, Buttons: []Button{button("Allow", sdk.ReplyAllow), button("Deny", sdk.ReplyDeny)}}
	who, words := "Approval", "y or n"
	if len(request.Asks) > 0 || request.Channel.Sender == "" {
		who = "An admin's approval"
	}
	if request.Rememberable {
		words = "y, n or always"
		card.Buttons = append(card.Buttons, button("Always allow this exact call", sdk.ReplyAlways))
	}
	card.Caption = who + " is needed for request " + request.ID + ". Press a button or reply " + words +
		" within " + request.Deadline.Sub(request.Created).String() + "." + l.note
	return card
}

func (l layout) outcome(request permission.Pending, result permission.Result) Card {
	return Card{Caption: "Request " + request.ID + ": " + verdict(result) + "." + l.note, Body: l.body}
}

func verdict(result permission.Result) string {
	by := ""
	if result.By != "" {
		by = " by " + withoutMarkup(result.By)
	}
	switch {
	case result.Outcome == permission.Granted && result.Behavior != permission.Allow:
		return "allowed" + by + ", and remembered for the session"
	case result.Outcome == permission.Granted:
		return "allowed" + by
	case result.Outcome == permission.Remembered:
		return "allowed" + by + ", whose answer to another request covers it"
	case result.Outcome == permission.TimedOut:
		return "denied, as nobody answered in time"
	case result.Outcome == permission.Cancelled:
		return "withdrawn, so the call did not run"
	}
	return "denied" + by
}

// withoutMarkup makes a name fit for a caption, which some services read as markup.
func withoutMarkup(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune(" :-_", r) {
			return r
		}
		return '?'
	}, name[:min(len(name), maxNameBytes)])
}
