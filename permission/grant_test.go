package permission_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAllowSessionCoversOneToolInOneSession(t *testing.T) {
	withRig(t, func(r *rig) {
		r.grant(bash("ls"), permission.AllowSession)
		if by := r.start(bash("make")).want(permission.Remembered).By; by != "operator" {
			t.Errorf("remembered as by %q", by)
		}
		for _, change := range []func(*permission.Request){
			func(req *permission.Request) { req.Call.Tool = "Write" },
			func(req *permission.Request) { req.Session = "another" },
			func(req *permission.Request) { req.Asks = flagged },
			func(req *permission.Request) { req.Channel = &admin },
		} {
			req := bash("ls")
			change(&req)
			r.wantAsked(req)
		}
		planning := bash("ls")
		planning.Mode = permission.Plan
		r.start(planning).want(permission.BlockedByMode)
		r.EndSession("s")
		r.wantAsked(bash("ls"))
	})
}

func TestALastingAnswerCoversWhatAlreadyWaits(t *testing.T) {
	withRig(t, func(r *rig) {
		asked, otherSession, otherTool := bash("ls"), bash("ls"), bash("ls")
		asked.Asks, otherSession.Session, otherTool.Call.Tool = flagged, "another", "Write"
		uncovered := []*attempt{r.start(asked), r.start(otherSession), r.start(otherTool), r.start(from(member, bash("ls")))}
		same, other := r.start(bash("ls")), r.start(bash("make"))
		r.grant(bash("ls"), permission.Allow)
		same.want(waiting)
		r.grant(bash("ls"), permission.Always)
		same.want(permission.Remembered)
		other.want(waiting)
		r.grant(bash("ls -l"), permission.AllowSession)
		other.want(permission.Remembered)
		for _, a := range uncovered {
			a.want(waiting)
		}
	})
}

func TestAlwaysTellsLargeNumbersApart(t *testing.T) {
	request := func(id strictjson.Number) permission.Request {
		return permission.Request{Call: sdk.Call{Tool: "delete", Input: map[string]any{"id": id}}, Session: "s"}
	}
	withRig(t, func(r *rig) {
		r.grant(request("1234567890123456789"), permission.Always)
		r.start(request("1234567890123456789")).want(permission.Remembered)
		r.start(request("1234567890123456788")).want(waiting)
		wantText(t, r.Pending()[0].Prompt, "id: 1234567890123456788")
	})
}

func TestAlwaysCoversOneCall(t *testing.T) {
	long := strings.Repeat("true; ", 100)
	request := func() permission.Request {
		req := from(member, bash(long+"ls"))
		req.Effects = &sdk.Effects{Accesses: []sdk.Access{{Op: sdk.Read, Path: "/p/a", Resolved: "/p/a"}}}
		return req
	}
	withRig(t, func(r *rig) {
		a := r.start(request())
		r.say(member, "always")
		a.want(permission.Granted)

		reworded := request()
		reworded.Call.Input["description"] = "lists files"
		reworded.Effects.Args = sdk.RawJSON(`{"description":"lists files"}`)
		r.start(reworded).want(permission.Remembered)

		for _, change := range []func(*permission.Request){
			func(req *permission.Request) { req.Call.Input["command"] = long + "rm x" },
			func(req *permission.Request) { req.Call.Input["run_in_background"] = true },
			func(req *permission.Request) { req.Call.Tool = "Monitor" },
			func(req *permission.Request) { req.Call.Cwd = "/elsewhere" },
			func(req *permission.Request) { req.Call.Remote = true },
			func(req *permission.Request) { req.Effects.Accesses[0].Resolved = "/secret" },
			func(req *permission.Request) { req.Channel = &other },
			func(req *permission.Request) { req.Channel.Chat = "another" },
			func(req *permission.Request) { req.Session = "another" },
			func(req *permission.Request) { req.Asks = flagged },
		} {
			req := request()
			change(&req)
			r.wantAsked(req)
		}
		r.EndSession("s")
		r.wantAsked(request())
	})
}

func TestADescriptionCountsOutsideShells(t *testing.T) {
	withRig(t, func(r *rig) {
		issue := func(text string) permission.Request {
			return permission.Request{Call: sdk.Call{Tool: "mcp__tracker__file", Input: map[string]any{"description": text}}, Session: "s"}
		}
		r.grant(issue("a bug"), permission.Always)
		r.start(issue("a bug")).want(permission.Remembered)
		r.wantAsked(issue("a password"))
	})
}

func TestSomeAnswersAreNotRemembered(t *testing.T) {
	for _, behavior := range []permission.Behavior{permission.AllowSession, permission.Always} {
		withRig(t, func(r *rig) {
			asked, nameless := bash("ls"), bash("ls")
			asked.Asks, nameless.Session = flagged, ""
			for _, req := range []permission.Request{asked, nameless} {
				if got := r.grant(req, behavior).Behavior; got != permission.Allow {
					t.Errorf("took effect as %s", got)
				}
				r.wantAsked(req)
				r.wantAsked(bash("ls"))
			}
		})
	}
}

func TestAMemberNeverGetsAWholeTool(t *testing.T) {
	withRig(t, func(r *rig) {
		r.grant(from(member, bash("ls")), permission.AllowSession)
		r.start(from(member, bash("ls"))).want(permission.Remembered)
		r.wantAsked(from(member, bash("make")))

		r.grant(from(admin, bash("ls")), permission.AllowSession)
		gatetest.Must(t, r.roles.SetRole(admin.User(), permission.Member, ""))
		r.wantAsked(from(admin, bash("make")))
	})
}

func TestAnIdleSessionExpires(t *testing.T) {
	const idle = 8 * time.Hour
	withRig(t, func(r *rig) {
		r.grant(bash("ls"), permission.AllowSession)
		time.Sleep(idle - time.Second)
		r.start(permission.Request{Call: sdk.Call{Tool: "Read"}, Session: "s"}).want(permission.AutoAllowed)
		time.Sleep(idle - time.Second)
		r.start(bash("ls")).want(permission.Remembered)
		time.Sleep(idle)
		r.wantAsked(bash("ls"))
	})
}

func TestRememberedAnswersAreBounded(t *testing.T) {
	for limit, nth := range map[int]func(int) permission.Request{
		1000: func(i int) permission.Request { return bash(fmt.Sprint("echo ", i)) },
		10_000: func(i int) permission.Request {
			req := bash("ls")
			req.Session = fmt.Sprint(i)
			return req
		},
	} {
		withRig(t, func(r *rig) {
			for i := range limit {
				r.grant(nth(i), permission.Always)
			}
			r.start(nth(0)).want(permission.Remembered)
			r.grant(nth(limit), permission.Always)
			r.start(nth(limit)).want(permission.Remembered)
			r.wantAsked(nth(1))
		})
	}
}
