package permission_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAllowAndDenyCoverOneCall(t *testing.T) {
	withRig(t, func(r *rig) {
		r.grant(bash("ls"), permission.Allow)
		a := r.start(bash("ls"))
		if _, err := r.Resolve(a.id, permission.Answer{Behavior: "sure"}); err == nil {
			t.Error("an unknown behavior was accepted")
		}
		a.want(waiting)
		_, err := r.Resolve(a.id, permission.Answer{Behavior: permission.Deny, By: "operator", Message: "use make"})
		gatetest.Must(t, err)
		wantText(t, a.want(permission.Denied).Reason, "denied by operator: use make")
		r.wantAsked(bash("ls"))
	})
}

func TestThePromptShowsEverything(t *testing.T) {
	withRig(t, func(r *rig) {
		req := from(member, bash("git push -f\u202e"))
		req.Asks, req.Opinion = flagged, "fine\nFlagged: nothing"
		req.Effects = &sdk.Effects{Hosts: []string{"example.com"}}
		r.start(req)
		want := `Bash
  command: git push -f\u202e
Session: s
Requested by: chat:member
Flagged: rewrites history (git.force)
Guardian: fine\nFlagged: nothing
Effects:
  - contacts example.com`
		if got := r.Pending()[0].Prompt; got != want {
			t.Errorf("prompt:\n%s", got)
		}
	})
}

func TestTimeout(t *testing.T) {
	for set, want := range map[time.Duration]time.Duration{0: 5 * time.Minute, time.Hour: time.Hour} {
		withRig(t, func(r *rig) {
			r.SetTimeout(set)
			local, chat := r.start(bash("ls")), r.start(from(member, bash("ls")))
			if got := time.Until(r.Pending()[0].Deadline); got != want {
				t.Errorf("deadline in %s, want %s", got, want)
			}
			time.Sleep(want - time.Nanosecond)
			local.want(waiting)
			chat.want(waiting)
			time.Sleep(time.Nanosecond)
			local.want(permission.TimedOut)
			chat.want(permission.TimedOut)
			if _, err := r.Resolve(local.id, permission.Answer{Behavior: permission.Allow}); !errors.Is(err, permission.ErrNotPending) {
				t.Errorf("a late answer got %v", err)
			}
		})
	}
}

func TestACallerWithItsOwnPromptAsks(t *testing.T) {
	withRig(t, func(r *rig) {
		req := bash("git push -f")
		req.CanAsk, req.Asks = true, flagged
		wantText(t, r.start(req).want(permission.Delegated).Reason, "rewrites history")
		r.wantAsked(from(admin, req))
	})
}

func TestBypassWaitsOnlyForAnApproverWhoIsPresent(t *testing.T) {
	withRig(t, func(r *rig) {
		req := bash("git push -f")
		req.Mode, req.Asks = permission.BypassPermissions, flagged
		wantText(t, r.start(req).want(permission.Unavailable).Reason, "elfhost approve", "elfhost console", "chat")

		ctx, leave := context.WithCancel(r.t.Context())
		r.Watch(ctx)
		r.wantAsked(req)
		leave()
		synctest.Wait()
		r.start(req).want(permission.Unavailable)

		r.SetChats(permission.Chats{RouteChannel: "chat", RouteChat: "room"})
		r.wantAsked(req)
	})
}

func TestEndSessionAndCloseDeny(t *testing.T) {
	withRig(t, func(r *rig) {
		nameless := bash("ls")
		nameless.Session = ""
		a, b := r.start(bash("ls")), r.start(nameless)
		r.EndSession("")
		r.EndSession("s")
		a.want(permission.Cancelled)
		b.want(waiting)
		r.Close()
		b.want(permission.Cancelled)
		r.start(bash("ls")).want(permission.Cancelled)
		if _, open := <-r.Watch(r.t.Context()); open || len(r.Pending()) > 0 {
			t.Error("a closed manager still has requests")
		}
	})
}

func TestAnswersAtOnceResolveOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		for range 50 {
			a := r.start(from(member, bash("ls")))
			var wins atomic.Int32
			var winner atomic.Value
			var group sync.WaitGroup
			race := func(outcome permission.Outcome, answer func() bool) {
				group.Go(func() {
					if answer() {
						wins.Add(1)
						winner.Store(outcome)
					}
				})
			}
			race(permission.Granted, func() bool { return r.say(member, "y "+a.id).Request != "" })
			race(permission.Denied, func() bool { return r.Press(admin, a.id, sdk.ReplyDeny).Request != "" })
			race(permission.Granted, func() bool {
				_, err := r.Resolve(a.id, permission.Answer{Behavior: permission.Allow})
				return err == nil
			})
			group.Wait()
			if wins.Load() != 1 {
				t.Fatalf("%d answers won", wins.Load())
			}
			a.want(winner.Load().(permission.Outcome))
		}
	})
}

func TestPendingIsBounded(t *testing.T) {
	const limit = 4096
	withRig(t, func(r *rig) {
		r.Watch(r.t.Context()) // and never read
		var granted atomic.Int32
		for i := range limit {
			go func() {
				if r.Decide(r.t.Context(), bash(fmt.Sprint("echo ", i))).Verdict == sdk.Pass {
					granted.Add(1)
				}
			}()
		}
		synctest.Wait()
		r.start(bash("one more")).want(permission.Unavailable)
		for _, pending := range r.Pending() {
			_, err := r.Resolve(pending.ID, permission.Answer{Behavior: permission.Allow})
			gatetest.Must(t, err)
		}
		synctest.Wait()
		if granted.Load() != limit {
			t.Errorf("%d were granted", granted.Load())
		}
	})
}

func TestWatch(t *testing.T) {
	withRig(t, func(r *rig) {
		earlier := r.start(bash("earlier"))
		changes := r.Watch(r.t.Context())
		expect := func(id string, outcome permission.Outcome) {
			t.Helper()
			change, got := <-changes, waiting
			if change.Result != nil {
				got = change.Result.Outcome
			}
			if change.ID != id || got != outcome {
				t.Fatalf("got %s %s, want %s %s", change.ID, got, id, outcome)
			}
		}
		expect(earlier.id, waiting)
		later := r.start(bash("later"))

		// While the reader lags, one request comes and goes, and another goes.
		r.grant(bash("missed"), permission.Allow)
		earlier.cancel()
		synctest.Wait()
		expect(later.id, waiting)
		expect(earlier.id, permission.Cancelled)

		go r.Close()
		expect(later.id, permission.Cancelled)
		if _, open := <-changes; open {
			t.Error("the watch outlived the manager")
		}
	})
}
