package main

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

func TestALargeIntegerKeepsItsDigitsFromHookToApproval(t *testing.T) {
	if testing.Short() {
		t.Skip("the program under test is built without the race detector")
	}
	const digits, neighbour = "1234567890123456789", "1234567890123456788" // one and the same float64
	d := daemontest.Start(t, "[permission]\nmode = 'default'")
	changes, err := d.Client.Watch(t.Context())
	gatetest.Must(t, err)
	answer := func(order string, behavior permission.Behavior) {
		hook := clitest.Command(t, d.Scratch, "hook", "claude-code")
		hook.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":"` + d.Workspace +
			`","tool_name":"mcp__shop__refund","tool_input":{"order":` + order + `}}`)
		ended := make(chan error, 1)
		go func() { ended <- hook.Run() }()
		var request permission.Change
		select {
		case request = <-changes:
		case err := <-ended:
			t.Fatalf("nobody was asked about %s: %v", order, err)
		}
		for _, args := range [][]string{{"pending"}, {"pending", "--json"}} {
			output, err := clitest.Command(t, d.Scratch, args...).Output()
			if text := string(output); err != nil || !strings.Contains(text, order) || strings.Contains(text, "123456789012345680") {
				t.Errorf("%q gave %s, %v", args, text, err)
			}
		}
		_, err := d.Client.Resolve(t.Context(), request.ID, permission.Answer{Behavior: behavior})
		gatetest.Must(t, err)
		<-changes
		<-ended
	}
	answer(digits, permission.Always)
	answer(neighbour, permission.Deny)
	if output, err := clitest.Command(t, d.Scratch, "audit", "list").Output(); !strings.Contains(string(output), digits) {
		t.Errorf("the log shows %s, %v", output, err)
	}
}
