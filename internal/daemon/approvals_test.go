package daemon_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// checkLater starts a check that may wait for a person.
func checkLater(ctx context.Context, d daemontest.Daemon, request elfhost.Request) <-chan elfhost.Decision {
	decided := make(chan elfhost.Decision, 1)
	go func() {
		decision, err := client.Client{Place: d.Place}.Check(ctx, request)
		if err != nil {
			decision.Reason = err.Error()
		}
		decided <- decision
	}()
	return decided
}

func pendingRequests(t *testing.T, d daemontest.Daemon, count int) (pending []permission.Pending) {
	t.Helper()
	gatetest.Eventually(t, fmt.Sprint(count, " requests are pending"), func() bool {
		var err error
		pending, err = d.Client.Pending(t.Context())
		gatetest.Must(t, err)
		return len(pending) == count
	})
	return pending
}

func wantDecided(t *testing.T, decided <-chan elfhost.Decision, verdict sdk.Verdict, words string) {
	t.Helper()
	if decision := <-decided; decision.Verdict != verdict || !strings.Contains(decision.Reason, words) {
		t.Errorf("got %+v, want %s with %q", decision, verdict, words)
	}
}

func wantRefused(t *testing.T, err error, status int) {
	t.Helper()
	if failure, ok := errors.AsType[*api.Error](err); !ok || failure.Status != status {
		t.Errorf("got %v, want status %d", err, status)
	}
}

func TestOnlyANoCountsOnceItHasExpired(t *testing.T) {
	d := daemontest.Start(t, "")
	decided := checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("make")})
	path := "/v1/pending/" + pendingRequests(t, d, 1)[0].ID
	late := func(behavior permission.Behavior) error {
		return d.Client.Do(t.Context(), http.MethodPost, path, api.Answer{Answer: permission.Answer{Behavior: behavior}, Expires: time.Now()}, nil)
	}
	for _, yes := range []permission.Behavior{permission.Allow, permission.AllowSession, permission.Always} {
		wantRefused(t, late(yes), http.StatusConflict)
	}
	gatetest.Must(t, late(permission.Deny))
	wantDecided(t, decided, sdk.Deny, "denied by terminal")
}

func TestARequestIsWatchedAndAnsweredOnce(t *testing.T) {
	var events gatetest.Events
	d := daemontest.Serve(t, gatetest.New(t, ""), daemon.Options{Audit: &events})
	changes, err := d.Client.Watch(t.Context())
	gatetest.Must(t, err)
	request := elfhost.Request{Call: d.Bash("make"), Session: "s"}
	decided := checkLater(t.Context(), d, request)
	id := (<-changes).ID

	yes := permission.Answer{Behavior: permission.AllowSession, By: "somebody else"}
	_, err = client.Client{Place: d.Place}.Resolve(t.Context(), id, yes)
	wantRefused(t, err, http.StatusForbidden)
	_, err = client.Client{Place: d.Place}.Pending(t.Context())
	wantRefused(t, err, http.StatusForbidden)
	err = client.Client{Place: d.Place}.AddUser(t.Context(), permission.User{ID: "a:b", Role: permission.Admin})
	wantRefused(t, err, http.StatusForbidden)
	_, err = d.Client.Resolve(t.Context(), id, permission.Answer{})
	wantRefused(t, err, http.StatusBadRequest)

	_, err = d.Client.Resolve(t.Context(), id, yes)
	gatetest.Must(t, err)
	wantDecided(t, decided, sdk.Pass, "allowed by terminal")
	if change := <-changes; change.ID != id || change.Result.Outcome != permission.Granted {
		t.Errorf("the watch saw %+v", change)
	}
	_, err = d.Client.Resolve(t.Context(), id, yes)
	wantRefused(t, err, http.StatusNotFound)
	wantDecided(t, checkLater(t.Context(), d, request), sdk.Pass, "earlier")
	if granted := events.Of(audit.PermissionGranted); len(granted) != 2 || granted[0].Actor != "terminal" {
		t.Errorf("audited %+v", granted)
	}

	gatetest.Must(t, d.Client.EndSession(t.Context(), "s"))
	ctx, leave := context.WithCancel(t.Context())
	checkLater(ctx, d, request)
	pendingRequests(t, d, 1)
	leave()
	pendingRequests(t, d, 0)
}

func TestARestartDeniesWhateverWasPending(t *testing.T) {
	d := daemontest.Start(t, "")
	decided := checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("make")})
	id := pendingRequests(t, d, 1)[0].ID
	d.Stop()
	wantDecided(t, decided, sdk.Deny, "stopped")

	d = daemontest.Serve(t, d.Scratch, daemon.Options{})
	pendingRequests(t, d, 0)
	_, err := d.Client.Resolve(t.Context(), id, permission.Answer{Behavior: permission.Allow})
	wantRefused(t, err, http.StatusNotFound)
}

func TestTheConfiguredTimeoutDenies(t *testing.T) {
	var events gatetest.Events
	d := daemontest.Serve(t, gatetest.New(t, "[permission]\ntimeout = '1ms'"), daemon.Options{Audit: &events})
	wantDecided(t, checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("make")}), sdk.Deny, "nobody answered within 1ms")
	if len(events.Of(audit.PermissionTimeout)) != 1 {
		t.Error("the timeout was not audited")
	}
}

func TestAPlatformSeesOnlyItsOwnUsersRequests(t *testing.T) {
	d := daemontest.Start(t, "")
	checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("make")})
	for _, platform := range []string{"forum", "wiki"} {
		user := permission.Channel{ID: platform, Chat: "builds", Sender: "ada"}
		gatetest.Must(t, d.Client.AddUser(t.Context(), permission.User{ID: user.User(), Role: permission.Member}))
		checkLater(t.Context(), d, elfhost.Request{Call: d.Bash("make " + platform), Channel: &user})
	}
	pendingRequests(t, d, 3)
	var prompts []string
	for request, err := range client.Lines[permission.Pending](t.Context(), d.Client, "/v1/channels/forum/pending") {
		gatetest.Must(t, err)
		prompts = append(prompts, request.Prompt)
	}
	if len(prompts) != 1 || !strings.Contains(prompts[0], "make forum") {
		t.Errorf("the platform saw %q", prompts)
	}
}
