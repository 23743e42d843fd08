package permission_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// messenger posts each request as "post-" and its ID.
type messenger struct {
	delay   time.Duration
	fail    error
	updates chan permission.Result
}

func (m *messenger) Send(_ context.Context, request permission.Pending) (permission.Posted, error) {
	time.Sleep(m.delay)
	return permission.Posted{ID: "post-" + request.ID}, m.fail
}

func (m *messenger) Update(_ context.Context, _ permission.Pending, _ permission.Posted, result permission.Result) error {
	m.updates <- result
	return nil
}

func (r *rig) connect(m *messenger) *messenger {
	m.updates = make(chan permission.Result, 10)
	r.SetChats(permission.Chats{Messengers: map[string]permission.Messenger{"chat": m}, RouteChannel: "chat", RouteChat: "room"})
	return m
}

func TestWhoCanAnswer(t *testing.T) {
	elsewhere, otherService := admin, admin
	elsewhere.Chat, otherService.ID = "another", "another"
	asked := from(member, bash("ls"))
	asked.Asks = flagged
	for name, test := range map[string]struct {
		req  permission.Request
		user permission.Channel
		want permission.Outcome
	}{
		"the requester":                {from(member, bash("ls")), member, permission.Granted},
		"an admin":                     {from(member, bash("ls")), admin, permission.Granted},
		"another member":               {from(member, bash("ls")), other, waiting},
		"a guest":                      {from(member, bash("ls")), guest, waiting},
		"a blocked user":               {from(member, bash("ls")), blocked, waiting},
		"an admin in another chat":     {from(member, bash("ls")), elsewhere, waiting},
		"a namesake elsewhere":         {from(member, bash("ls")), otherService, waiting},
		"the requester, when flagged":  {asked, member, waiting},
		"an admin, when flagged":       {asked, admin, permission.Granted},
		"an admin, for a routed call":  {bash("ls"), admin, permission.Granted},
		"a member, for a routed call":  {bash("ls"), member, waiting},
		"no sender, for a routed call": {bash("ls"), permission.Channel{ID: "chat", Chat: "room"}, waiting},
	} {
		for way, answer := range map[string]func(r *rig, id string){
			"bare":   func(r *rig, _ string) { r.say(test.user, "y") },
			"by ID":  func(r *rig, id string) { r.say(test.user, "always "+id) },
			"button": func(r *rig, id string) { r.Press(test.user, id, sdk.ReplyAllow) },
		} {
			t.Run(name+"/"+way, func(t *testing.T) {
				withRig(t, func(r *rig) {
					r.connect(&messenger{})
					a := r.start(test.req)
					answer(r, a.id)
					if result := a.want(test.want); test.want == permission.Granted && result.By != test.user.User() {
						t.Errorf("granted by %q", result.By)
					}
				})
			})
		}
	}
}

func TestAMemberCanWithdrawAFlaggedCall(t *testing.T) {
	withRig(t, func(r *rig) {
		req := from(member, bash("ls"))
		req.Asks = flagged
		a := r.start(req)
		wantText(t, r.say(member, "y").Notice, "only an admin")
		r.say(member, "n")
		a.want(permission.Denied)
	})
}

func TestRolesCountAsTheyAreWhenAnswering(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.start(from(member, bash("ls")))
		gatetest.Must(t, r.roles.Remove(member.User(), ""))
		r.say(member, "y")
		a.want(waiting)
		r.say(admin, "y")
		a.want(permission.BlockedByRole)
	})
}

func TestOtherTalkIsNotConsumed(t *testing.T) {
	withRig(t, func(r *rig) {
		receipts := []permission.Receipt{r.say(member, "y")}
		a := r.start(from(member, bash("ls")))
		receipts = append(receipts, r.say(member, "y but later"), r.say(member, a.id), r.say(member, "y aaaaaaaaaa"),
			r.say(member, "y"+strings.Repeat(" ", 512)), r.say(other, "y"), r.Press(blocked, a.id, sdk.ReplyAllow),
			r.Press(member, a.id, "maybe"),
			r.Reply(r.t.Context(), permission.Message{From: member, Text: "y", ReplyTo: "a question about lunch"}))
		for i, receipt := range receipts {
			if receipt != (permission.Receipt{}) {
				t.Errorf("message %d got %+v", i, receipt)
			}
		}
		a.want(waiting)
		if got := r.say(member, "y"+strings.Repeat(" ", 511)); got != (permission.Receipt{Consumed: true, Request: a.id}) {
			t.Errorf("the answer got %+v", got)
		}
	})
}

func TestRefusedAnswersAreAuditedWithinBounds(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.start(from(member, bash("ls")))
		for range 20 {
			wantText(t, r.Press(guest, a.id, sdk.ReplyAllow).Notice, guest.User())
		}
		if got := r.events.Of("answer_refused"); len(got) != 5 || got[0].Actor != guest.User() {
			t.Errorf("audited %+v", got)
		}
	})
}

func TestWithSeveralPendingAnAnswerMustPoint(t *testing.T) {
	withRig(t, func(r *rig) {
		r.connect(&messenger{})
		a, b, c := r.start(from(member, bash("a"))), r.start(from(member, bash("b"))), r.start(from(member, bash("c")))
		for _, text := range []string{"y", "always", "y " + a.id + " " + b.id} {
			if receipt := r.say(member, text); !receipt.Consumed || receipt.Notice == "" || len(r.Pending()) != 3 {
				t.Fatalf("%q got %+v", text, receipt)
			}
		}
		r.say(member, strings.ToUpper(b.id)+": y")
		b.want(permission.Granted)
		r.Reply(r.t.Context(), permission.Message{From: member, Text: "n", ReplyTo: "post-" + c.id})
		c.want(permission.Denied)
		r.Reply(r.t.Context(), permission.Message{From: member, Text: "y", ReplyTo: "post-" + c.id})
		a.want(waiting)
		r.say(member, "y")
		a.want(permission.Granted)
	})
}

func TestAnOldYesNeverAnswersANewRequest(t *testing.T) {
	withRig(t, func(r *rig) {
		first := r.start(from(member, bash("first")))
		yes := permission.Message{From: member, Text: "y", Sent: time.Now()}
		r.Reply(r.t.Context(), yes)
		first.want(permission.Granted)
		time.Sleep(time.Second)
		second := r.start(from(member, bash("second")))
		r.Reply(r.t.Context(), yes)
		r.Press(member, first.id, sdk.ReplyAllow)
		second.want(waiting)

		// The second goes while its yes is being typed.
		second.cancel()
		synctest.Wait()
		third := r.start(from(member, bash("third")))
		time.Sleep(14 * time.Second)
		wantText(t, r.say(member, "y").Notice, third.id)
		third.want(waiting)
		time.Sleep(time.Second)
		r.say(member, "y")
		third.want(permission.Granted)
	})
}

func TestAYesSentTwiceAnswersOneRequest(t *testing.T) {
	withRig(t, func(r *rig) {
		first := r.start(from(member, bash("npm test")))
		r.say(member, "y")
		first.want(permission.Granted)
		second := r.start(from(member, bash("npm publish")))
		time.Sleep(time.Second)
		wantText(t, r.say(member, "y").Notice, second.id)
		time.Sleep(time.Second)
		r.say(member, "y")
		second.want(permission.Granted)
	})
}

func TestADelayedYesIsJudgedByWhenItWasWritten(t *testing.T) {
	withRig(t, func(r *rig) {
		first, second := r.start(from(member, bash("npm test"))), r.start(from(member, bash("npm publish")))
		first.cancel()
		time.Sleep(time.Second)
		yes := permission.Message{From: member, Text: "y", Sent: time.Now()}
		time.Sleep(time.Minute)
		wantText(t, r.Reply(r.t.Context(), yes).Notice, second.id)
		second.want(waiting)
	})
}

func TestAReplyCountsOnlyOnceThePromptIsPosted(t *testing.T) {
	for delay, want := range map[time.Duration]permission.Outcome{time.Second: permission.Granted, 3 * time.Second: waiting} {
		withRig(t, func(r *rig) {
			r.connect(&messenger{delay: delay})
			a := r.start(from(member, bash("ls")))
			r.say(member, "y")
			a.want(want)
		})
	}
}

func TestFivePendingAChannel(t *testing.T) {
	withRig(t, func(r *rig) {
		var last *attempt
		for range 5 {
			last = r.start(from(member, bash("ls")))
			last.want(waiting)
		}
		r.start(from(other, bash("ls"))).want(permission.Unavailable)
		gatetest.Must(t, r.roles.Add(permission.User{ID: "second:member", Role: permission.Member}, ""))
		r.wantAsked(from(permission.Channel{ID: "second", Chat: "room", Sender: "member"}, bash("ls")))
		r.Press(member, last.id, sdk.ReplyDeny)
		r.wantAsked(from(other, bash("ls")))
	})
}

func TestAFailedSendDenies(t *testing.T) {
	withRig(t, func(r *rig) {
		r.connect(&messenger{fail: errors.New("chat not found")})
		wantText(t, r.start(bash("ls")).want(permission.Unavailable).Reason, "chat not found")
	})
}

func TestThePromptIsUpdatedHoweverItEnds(t *testing.T) {
	withRig(t, func(r *rig) {
		chat := r.connect(&messenger{delay: time.Second})
		for want, end := range map[permission.Outcome]func(){
			permission.Granted:   func() { r.grant(bash("while sending"), permission.Allow) },
			permission.TimedOut:  func() { r.start(bash("ls")) },
			permission.Cancelled: func() { r.wantAsked(bash("ls")) },
		} {
			end()
			if got := (<-chat.updates).Outcome; got != want {
				t.Errorf("updated with %s, want %s", got, want)
			}
		}
		r.start(bash("ls"))
		r.Close()
		if len(chat.updates) != 1 {
			t.Error("Close did not wait for the update")
		}
	})
}
