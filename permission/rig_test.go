package permission_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var (
	admin   = permission.Channel{ID: "chat", Chat: "room", Sender: "admin"}
	member  = permission.Channel{ID: "chat", Chat: "room", Sender: "member"}
	other   = permission.Channel{ID: "chat", Chat: "room", Sender: "other"}
	guest   = permission.Channel{ID: "chat", Chat: "room", Sender: "stranger"}
	blocked = permission.Channel{ID: "chat", Chat: "room", Sender: "blocked"}

	flagged = []sdk.Finding{{Verdict: sdk.Ask, Rule: "git.force", Reason: "rewrites history"}}
)

// rig is a manager on a fake clock, with a user of every role.
type rig struct {
	*permission.Manager
	t      *testing.T
	roles  *permission.Roles
	events *gatetest.Events
}

func withRig(t *testing.T, test func(r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, roles: &permission.Roles{}, events: &gatetest.Events{}}
		for user, role := range map[permission.Channel]permission.Role{
			admin: permission.Admin, member: permission.Member, other: permission.Member, blocked: permission.Blocked,
		} {
			gatetest.Must(t, r.roles.Add(permission.User{ID: user.User(), Role: role}, ""))
		}
		r.Manager = permission.NewManager(permission.Options{Roles: r.roles, Audit: r.events, ParseReply: parseReply})
		defer r.Close()
		test(r)
	})
}

func parseReply(_ context.Context, text string) sdk.Reply {
	return map[string]sdk.Reply{"y": sdk.ReplyAllow, "n": sdk.ReplyDeny, "always": sdk.ReplyAlways}[strings.TrimSpace(text)]
}

func bash(command string) permission.Request {
	return permission.Request{Call: sdk.Call{Tool: "Bash", Input: map[string]any{"command": command}}, Session: "s"}
}

func from(user permission.Channel, req permission.Request) permission.Request {
	req.Channel = &user
	return req
}

// waiting stands for the outcome of a request that has none yet.
const waiting permission.Outcome = "waiting"

// attempt is a call of Decide.
type attempt struct {
	t      *testing.T
	id     string
	result permission.Result
	cancel context.CancelFunc
	mu     sync.Mutex
}

func (r *rig) start(req permission.Request) *attempt {
	ctx, cancel := context.WithCancel(r.t.Context())
	a := &attempt{t: r.t, cancel: cancel, result: permission.Result{Outcome: waiting}}
	before := len(r.Pending())
	go func() {
		result := r.Decide(ctx, req)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.result = result
	}()
	synctest.Wait()
	if pending := r.Pending(); len(pending) > before {
		a.id = pending[before].ID
	}
	return a
}

// want checks the outcome so far, and that the verdict goes with it.
func (a *attempt) want(outcome permission.Outcome) permission.Result {
	a.t.Helper()
	synctest.Wait()
	verdict := sdk.Deny
	switch outcome {
	case permission.AutoAllowed, permission.Granted, permission.Remembered:
		verdict = sdk.Pass
	case permission.Delegated:
		verdict = sdk.Ask
	case waiting:
		verdict = ""
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.result.Outcome != outcome || a.result.Verdict != verdict {
		a.t.Fatalf("got %+v, want %s", a.result, outcome)
	}
	return a.result
}

// grant starts a request and answers it as an operator.
func (r *rig) grant(req permission.Request, behavior permission.Behavior) permission.Result {
	r.t.Helper()
	a := r.start(req)
	_, err := r.Resolve(a.id, permission.Answer{Behavior: behavior, By: "operator"})
	gatetest.Must(r.t, err)
	return a.want(permission.Granted)
}

// wantAsked checks that a request needs a person, and withdraws it.
func (r *rig) wantAsked(req permission.Request) {
	r.t.Helper()
	a := r.start(req)
	a.want(waiting)
	a.cancel()
	a.want(permission.Cancelled)
}

func (r *rig) say(user permission.Channel, text string) permission.Receipt {
	return r.Reply(r.t.Context(), permission.Message{From: user, Text: text})
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
