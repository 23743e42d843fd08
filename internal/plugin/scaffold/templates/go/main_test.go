package main

import (
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// This runs natively, with "go test". "elfhost plugin test" runs cases.jsonl in the sandbox.
func TestCheck(t *testing.T) {
	for op, want := range map[sdk.Op]int{sdk.Write: 1, sdk.Delete: 1, sdk.Read: 0} {
		e := &sdk.Effects{Workspace: "/project", Accesses: []sdk.Access{{Op: op, Path: "/project/releases/1.0.tgz"}}}
		if got := check(e); len(got) != want {
			t.Errorf("%s: got %v, want %d findings", op, got, want)
		}
	}
}
