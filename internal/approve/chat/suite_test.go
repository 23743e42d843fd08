package chat_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/internal/testkit/chattest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const always = "Always allow this exact call"

func TestButtons(t *testing.T) {
	eachService(t, func(t *testing.T, r *rig) {
		by := " by " + r.name + ":" + admin
		for _, test := range []struct {
			label   string
			outcome permission.Outcome
			words   string
		}{
			{"Allow", permission.Granted, "allowed" + by + "."},
			{"Deny", permission.Denied, "denied" + by},
			{always, permission.Granted, "remembered"},
		} {
			q := r.ask(bash("make"))
			r.press(admin, q, test.label)
			r.settled(q, test.outcome, test.words)
		}
		if result := r.manager.Decide(t.Context(), bash("make")); result.Outcome != permission.Remembered {
			t.Errorf("after always: %+v", result)
		}
		r.Await(func(h chattest.History) bool { return h.Acks == 3 })

		flagged := bash("make")
		flagged.Asks = []sdk.Finding{{Rule: "risky"}}
		if _, offered := r.ask(flagged).message.Buttons[always]; offered {
			t.Error("always is offered for a flagged call")
		}
	})
}

func TestTypedReplies(t *testing.T) {
	eachService(t, func(_ *testing.T, r *rig) {
		first, second, third := r.ask(bash("a")), r.ask(bash("b")), r.ask(bash("c"))
		r.say(admin, "y")
		r.awaitCaption("more than one request")
		r.Type(chattest.Typing{Chat: room, Sender: admin, Text: "n", ReplyTo: second.message.ID})
		r.settled(second, permission.Denied, "denied")
		r.say(admin, "n "+first.ID)
		r.settled(first, permission.Denied, "denied")
		r.say(admin, "y")
		r.settled(third, permission.Granted, "allowed")
	})
}

func TestOnlyTheRightPeopleAnswer(t *testing.T) {
	eachService(t, func(t *testing.T, r *rig) {
		routed := r.ask(bash("routed"))
		for _, sender := range []string{member, guest, blocked} {
			r.Press(sender, routed.message, "Allow")
			r.say(sender, "y")
		}
		elsewhere := routed.message
		elsewhere.Chat = "200"
		r.Press(admin, elsewhere, "Allow")
		r.Type(chattest.Typing{Chat: "200", Sender: admin, Text: "y"})
		r.Type(chattest.Typing{Chat: room, Sender: admin, Text: "y", FromBot: true})
		r.Type(chattest.Typing{Chat: room, Sender: admin, Text: "y", To: chattest.BotID + "0"})
		history := r.Await(func(h chattest.History) bool { return h.Acks == 4 && len(h.Notices) >= 3 })
		if got := strings.Count(fmt.Sprint(history.Notices), "Only the requester or an admin"); got != 2 {
			t.Errorf("notices: %q", history.Notices)
		}
		r.Type(chattest.Typing{Chat: room, Sender: admin, Text: "n", To: chattest.BotID})
		r.settled(routed, permission.Denied, "denied")

		req := bash("own")
		req.Channel = &permission.Channel{ID: r.name, Chat: "200", Sender: member}
		own := r.ask(req)
		r.Press(member, own.message, "Allow")
		r.settled(own, permission.Granted, r.name+":"+member)
	})
}

func TestRedeliveredEventsAnswerNothingNew(t *testing.T) {
	eachService(t, func(_ *testing.T, r *rig) {
		first := r.ask(bash("same"))
		yes := r.say(admin, "y")
		r.settled(first, permission.Granted, "allowed")
		second := r.ask(bash("same"))
		r.Deliver(yes)
		r.Press(admin, first.message, "Allow")
		r.Await(func(h chattest.History) bool { return strings.Contains(fmt.Sprint(h.Notices), "no longer pending") })
		r.Advance(3 * time.Second)
		r.say(admin, "n")
		r.settled(second, permission.Denied, "denied")
	})
}

func TestAnAnswerMeantForOneRequestMissesTheNext(t *testing.T) {
	eachService(t, func(_ *testing.T, r *rig) {
		first := r.ask(bash("npm test"))
		r.say(admin, "y")
		r.settled(first, permission.Granted, "allowed")
		second := r.ask(bash("npm publish"))
		r.Press(admin, second.message, "Allow")
		r.Await(func(h chattest.History) bool { return strings.Contains(fmt.Sprint(h.Notices), "only just appeared") })
		r.say(admin, "y")
		r.awaitCaption("more than one request")
		r.press(admin, second, "Deny")
		r.settled(second, permission.Denied, "denied")
	})
}

func TestAlwaysCoversTheSameCallThatWaits(t *testing.T) {
	eachService(t, func(_ *testing.T, r *rig) {
		first, second := r.ask(bash("make")), r.ask(bash("make"))
		r.Press(admin, first.message, always)
		r.settled(second, permission.Remembered, "allowed by "+r.name)
	})
}

func TestTheMessageFollowsWhatHappensElsewhere(t *testing.T) {
	eachService(t, func(_ *testing.T, r *rig) {
		q := r.ask(bash("a"))
		_, err := r.manager.Resolve(q.ID, permission.Answer{Behavior: permission.Allow, By: "console @everyone"})
		r.must(err)
		r.settled(q, permission.Granted, "allowed by console ?everyone")

		q = r.ask(bash("b"))
		r.manager.EndSession("s")
		r.settled(q, permission.Cancelled, "withdrawn")
	})
}

func TestACallIsShownWholeAndAsText(t *testing.T) {
	eachService(t, func(t *testing.T, r *rig) {
		service, err := dialers[r.name](r.Account)
		r.must(err)
		longest := ""
		for service.Fits("Bash\n  command: " + longest + "😀\nSession: s") {
			longest += "😀"
		}
		manyEffects := bash("rm *")
		manyEffects.Effects = &sdk.Effects{}
		for i := range 500 {
			manyEffects.Effects.Accesses = append(manyEffects.Effects.Accesses, sdk.Access{Op: sdk.Delete, Path: fmt.Sprint("/p/", i)})
		}
		for _, test := range []struct {
			req              permission.Request
			inline, attached bool
		}{
			{bash("echo @everyone <!channel> <@1> *a* <b>b</b> :smile: http://example.com `c`"), true, false},
			{bash("echo '```' @here"), r.name != "discord", r.name == "discord"},
			{bash(longest), true, false},
			{bash(longest + "😀"), false, true},
			{bash(strings.Repeat("true; ", 20_000) + "rm tail"), false, true},
			{manyEffects, true, true},
		} {
			q := r.ask(test.req)
			command := test.req.Call.Input["command"].(string)
			if test.inline && !strings.Contains(q.message.Body, command) || !test.inline && q.message.Body != "" {
				t.Errorf("%.40q is shown as %.80q", command, q.message.Body)
			}
			if test.attached {
				r.AwaitMessage(func(m chattest.Message) bool { return m.File == q.Prompt+"\n" && m.Chat == room })
			} else if q.message.Body != q.Prompt {
				t.Errorf("the body is %q, want %q", q.message.Body, q.Prompt)
			}
			_, err := r.manager.Resolve(q.ID, permission.Answer{Behavior: permission.Always, By: strings.Repeat("x", 500)})
			r.must(err)
			r.settled(q, permission.Granted, "allowed")
		}
	})
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	eachService(t, func(_ *testing.T, r *rig) {
		r.Fail(chattest.RateLimit, chattest.RateLimit, chattest.RateLimit, chattest.RateLimit)
		q := r.ask(bash("ls"))
		r.Fail(chattest.RateLimit)
		r.Press(admin, q.message, "Allow")
		r.settled(q, permission.Granted, "allowed")
	})
}

func TestAFailedSendDeniesWithItsReason(t *testing.T) {
	eachService(t, func(t *testing.T, r *rig) {
		const limit = chattest.RateLimit
		for reason, faults := range map[string][]chattest.Fault{
			"no such chat for [token]": {chattest.Refuse},
			"rate limited for 1h":      {chattest.LongRateLimit},
			"rate limited for 0s":      {limit, limit, limit, limit, limit},
		} {
			r.Fail(faults...)
			if result := r.manager.Decide(t.Context(), bash("ls")); result.Verdict != sdk.Deny || !strings.Contains(result.Reason, reason) {
				t.Errorf("got %+v, want %q", result, reason)
			}
		}
		q := r.ask(bash("ls"))
		r.Fail(chattest.Refuse)
		r.Press(admin, q.message, "Allow")
		r.Await(func(chattest.History) bool { return strings.Contains(r.log(), "no such chat for [token]") })
	})
}

func TestAChatMustBeNamedAsItsAnswersNameIt(t *testing.T) {
	bot, err := chat.NewBot("telegram", dialers["telegram"], chattest.Telegram(t).Account)
	if err == nil {
		_, err = bot.Send(t.Context(), permission.Pending{Channel: &permission.Channel{Chat: "0" + room}})
	}
	if !strings.Contains(fmt.Sprint(err), `would come from the chat "100"`) {
		t.Errorf("got %v", err)
	}
}

func TestALostConnectionComesBack(t *testing.T) {
	eachService(t, func(_ *testing.T, r *rig) {
		q := r.ask(bash("ls"))
		r.Drop()
		r.Await(func(h chattest.History) bool { return h.Connections == 2 })
		r.Press(admin, q.message, "Allow")
		r.settled(q, permission.Granted, "allowed")
		r.awaitHealth(healthy)
	})
}

func TestARequestOutlivesAChangeOfToken(t *testing.T) {
	eachService(t, func(_ *testing.T, r *rig) {
		q := r.ask(bash("ls"))
		r.awaitHealth(healthy)
		wrong := r.Account
		wrong.Token = "1:revoked"
		r.use(wrong)
		r.awaitHealth("auth")

		r.use(r.Account)
		r.Await(func(h chattest.History) bool { return h.Connections == 2 })
		r.Press(admin, q.message, "Allow")
		r.settled(q, permission.Granted, "allowed")
	})
}

func TestANewcomerLearnsTheIDs(t *testing.T) {
	eachService(t, func(t *testing.T, r *rig) {
		r.say(blocked, "whoami")
		r.say(member, "what does whoami")
		for range 10 {
			r.Type(chattest.Typing{Chat: room, Sender: guest, Text: "WhoAmI", To: chattest.BotID})
		}
		q := r.ask(bash("ls"))
		r.say(admin, "y") // which is read after all of those
		r.settled(q, permission.Granted, "allowed")
		want := fmt.Sprintf("You are %s:%s (role: guest). This chat is %[1]s:%[3]s", r.name, guest, room)
		history := r.Await(func(h chattest.History) bool { return len(h.Messages) >= 6 })
		for _, message := range history.Messages {
			if message.ID != q.message.ID && message.Caption != want {
				t.Errorf("posted %q", message.Caption)
			}
		}
		if len(history.Messages) > 10 {
			t.Errorf("%d messages were posted", len(history.Messages))
		}
	})
}
