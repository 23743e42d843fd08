// Command embed puts a Gate in front of an agent's tools. Rules in the state folder reload by themselves.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/permission"
)

func main() {
	ctx := context.Background()
	gate, err := elfhost.Open(ctx, elfhost.Options{}) // ELFHOST_DIR, or ~/.elfhost
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = gate.Close() }()

	for _, command := range []string{"go test ./...", "cat ~/.ssh/id_ed25519"} {
		call := elfhost.Call{Tool: "Bash", Input: map[string]any{"command": command}, Workspace: "/srv/app"}
		decision := gate.Check(ctx, elfhost.Request{Call: call, Session: "demo", Mode: permission.BypassPermissions})
		fmt.Printf("%s: allowed=%t %s\n", command, decision.Allowed(), decision.Rule)
	}
}
