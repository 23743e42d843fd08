package main

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAnsweringFromATerminal(t *testing.T) {
	if testing.Short() {
		t.Skip("the program under test is built without the race detector")
	}
	d := daemontest.Start(t, "")
	run := func(args ...string) string {
		output, err := clitest.Command(t, d.Scratch, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%q: %v: %s", args, err, output)
		}
		return string(output)
	}
	decided := make(chan elfhost.Decision, 1)
	ask := func(session string) (id string) {
		go func() {
			decision, _ := d.Client.Check(t.Context(), elfhost.Request{Call: d.Bash("make \u202eall"), Session: session})
			decided <- decision
		}()
		var request struct{ ID string }
		gatetest.Eventually(t, "a request is pending", func() bool { return json.Unmarshal([]byte(run("pending", "--json")), &request) == nil })
		return request.ID
	}
	want := func(output, words string, verdict sdk.Verdict, reason string) {
		t.Helper()
		if decision := <-decided; !strings.Contains(output, words) || decision.Verdict != verdict || !strings.Contains(decision.Reason, reason) {
			t.Errorf("got %q and %+v", output, decision)
		}
	}

	id := ask("a")
	want(run("pending")+run("deny", id, "--message", "use just"), `command: make \u202eall`, sdk.Deny, "use just")
	want(run("approve", ask("a")), "is allowed.", sdk.Pass, "by terminal")
	want(run("approve", ask("a"), "--session"), "until the session ends", sdk.Pass, "by terminal")
	want(run("approve", "--session", ask("")), "this once", sdk.Pass, "by terminal")

	ask("b")
	prompt := clitest.Command(t, d.Scratch, "approve")
	keyboard, err := prompt.StdinPipe()
	gatetest.Must(t, err)
	output, err := prompt.StdoutPipe()
	gatetest.Must(t, err)
	_, err = io.WriteString(keyboard, "yes\n") // typed ahead
	gatetest.Must(t, err)
	gatetest.Must(t, prompt.Start())
	shown, err := bufio.NewReader(output).ReadString('?')
	gatetest.Must(t, err)
	_, err = io.WriteString(keyboard, "\nno\n")
	gatetest.Must(t, err)
	want(shown, `command: make \u202eall`, sdk.Deny, "by terminal")
	gatetest.Must(t, keyboard.Close())
	gatetest.Must(t, prompt.Wait())
}
