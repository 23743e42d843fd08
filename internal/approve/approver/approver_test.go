package approver_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elfhost/elfhost/internal/approve/approver"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// desk is a person at a terminal in front of a real manager.
type desk struct {
	t        *testing.T
	manager  *permission.Manager
	keyboard io.WriteCloser
	ended    chan error

	mu     sync.Mutex
	screen strings.Builder
}

func sitAt(t *testing.T, in io.Reader, keyboard io.WriteCloser) *desk {
	d := &desk{t: t, manager: permission.NewManager(permission.Options{}), keyboard: keyboard, ended: make(chan error, 1)}
	terminal := approver.Terminal{In: in, Out: d, Changes: d.manager.Watch(t.Context()), Resolve: d.manager.Resolve}
	go func() { d.ended <- terminal.Run(t.Context()) }()
	t.Cleanup(func() {
		d.manager.Close()
		_ = keyboard.Close()
	})
	return d
}

func atDesk(t *testing.T, test func(*desk)) {
	synctest.Test(t, func(t *testing.T) {
		in, keyboard := io.Pipe()
		test(sitAt(t, in, keyboard))
	})
}

func (d *desk) Write(text []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.screen.Write(text)
}

func (d *desk) shows(text string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Contains(d.screen.String(), text)
}

func (d *desk) request(ctx context.Context, command string, asks ...sdk.Finding) <-chan permission.Result {
	result := make(chan permission.Result, 1)
	call := sdk.Call{Tool: "Bash", Input: map[string]any{"command": command}}
	go func() { result <- d.manager.Decide(ctx, permission.Request{Call: call, Session: "s", Asks: asks}) }()
	return result
}

func (d *desk) press(keys string) {
	if _, err := io.WriteString(d.keyboard, keys); err != nil {
		d.t.Fatal(err)
	}
}

// after lets time pass, then types.
func (d *desk) after(wait time.Duration, keys string) {
	time.Sleep(wait)
	d.press(keys)
	synctest.Wait()
}

func (d *desk) want(result <-chan permission.Result, behavior permission.Behavior) {
	d.t.Helper()
	if got := <-result; got.Behavior != behavior {
		d.t.Errorf("got %+v, want %s", got, behavior)
	}
}

func TestAnswers(t *testing.T) {
	for keys, want := range map[string]permission.Behavior{
		"y\n": permission.Allow, " YES\r\n": permission.Allow, "no\n": permission.Deny, "session\n": permission.AllowSession,
	} {
		atDesk(t, func(d *desk) {
			result := d.request(d.t.Context(), "make\x1b[2K all")
			d.after(time.Second, keys)
			d.want(result, want)
			if !d.shows(`command: make\x1b[2K all`) {
				t.Error("the call was not shown")
			}
		})
	}
}

func TestStrayInputApprovesNothing(t *testing.T) {
	atDesk(t, func(d *desk) {
		d.after(0, "y\ny\ny")
		result := d.request(d.t.Context(), "first", sdk.Finding{Rule: "risky"})
		d.after(100*time.Millisecond, "y\ny")
		for _, keys := range []string{"\n", "\n", "s\n", "session\n", "yy\n", "yes please\n", "y" + strings.Repeat(" ", 64) + "\n", "y"} {
			d.after(time.Second, keys)
		}
		d.after(time.Second, "?\nn"+strings.Repeat(" ", 63)+"\n")
		d.want(result, permission.Deny)
	})
}

func TestOneYesIsForOneRequest(t *testing.T) {
	atDesk(t, func(d *desk) {
		first := d.request(d.t.Context(), "first")
		synctest.Wait()
		second := d.request(d.t.Context(), "second")
		d.after(time.Second, "y\ny\n")
		d.want(first, permission.Allow)
		for range 50 { // a key held down
			d.after(100*time.Millisecond, "y\n")
		}
		d.after(time.Second, "n\n")
		d.want(second, permission.Deny)
	})
}

func TestAYesForARequestThatWentIsNotPassedOn(t *testing.T) {
	atDesk(t, func(d *desk) {
		ctx, withdraw := context.WithCancel(d.t.Context())
		d.request(ctx, "first")
		synctest.Wait()
		second := d.request(d.t.Context(), "second")
		d.after(time.Second, "y")
		withdraw()
		d.after(2*time.Second, "\ny\n")
		if !d.shows("is gone") || d.shows("second") {
			t.Error("the change of request was not made plain")
		}
		d.after(4*time.Second, "n\n")
		d.want(second, permission.Deny)
	})
}

func TestALateAnswerIsNotTakenForTheNextRequest(t *testing.T) {
	for wait, want := range map[time.Duration]permission.Behavior{5 * time.Second: permission.Deny, 20 * time.Second: permission.Allow} {
		atDesk(t, func(d *desk) {
			ctx, withdraw := context.WithCancel(d.t.Context())
			d.request(ctx, "npm test")
			time.Sleep(time.Second)
			withdraw()
			second := d.request(d.t.Context(), "npm publish")
			d.after(wait, "y\n")
			d.after(time.Second, "n\n")
			d.want(second, want)
		})
	}
}

func TestAnAnswerTypedTwiceAnswersOneRequest(t *testing.T) {
	atDesk(t, func(d *desk) {
		d.request(d.t.Context(), "first")
		synctest.Wait()
		second := d.request(d.t.Context(), "second")
		d.after(time.Second, "y\n")
		d.after(500*time.Millisecond, "y\n")
		d.after(time.Second, "n\n")
		d.want(second, permission.Deny)
	})
}

func TestALongRequestRepeatsItsFlag(t *testing.T) {
	atDesk(t, func(d *desk) {
		d.request(d.t.Context(), strings.Repeat("true\n", 40), sdk.Finding{Reason: "risky", Rule: "r"})
		time.Sleep(time.Second)
		if !d.shows("lines up: read it from there.\nFlagged: risky (r)\nAllow request") {
			t.Error("nothing beside the question says that more is above")
		}
	})
}

func TestLeaving(t *testing.T) {
	for _, test := range []struct {
		leave func(*desk)
		want  error
	}{
		{func(d *desk) { d.after(time.Second, "y"); _ = d.keyboard.Close() }, approver.ErrNoAnswer},
		{func(d *desk) { d.after(time.Second, "n\n"); _ = d.keyboard.Close() }, nil},
		{func(d *desk) { d.after(time.Millisecond, "\x03") }, approver.ErrNoAnswer},
		{func(d *desk) { d.manager.Close() }, approver.ErrStopped},
	} {
		atDesk(t, func(d *desk) {
			result := d.request(d.t.Context(), "ls")
			test.leave(d)
			if err := <-d.ended; !errors.Is(err, test.want) {
				t.Errorf("ended with %v, want %v", err, test.want)
			}
			if got := <-result; got.Verdict != sdk.Deny {
				t.Errorf("got %+v", got)
			}
		})
	}
}
