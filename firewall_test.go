package elfhost_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestFirewallChecksPathsCommandsAndToolCalls(t *testing.T) {
	t.Parallel()
	ctx, scratch := t.Context(), gatetest.New(t, "")
	f, err := elfhost.NewFirewall(ctx, scratch.Workspace, elfhost.Options{Dir: string(scratch.Dir), Home: scratch.Home})
	gatetest.Must(t, err)
	expect := func(got elfhost.Result, want sdk.Verdict) {
		t.Helper()
		if passes := want == sdk.Pass; got.Verdict != want || got.Allowed != passes || (got.DeniedBy == "") != passes || (got.Reason == "") != passes {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	expect(f.CheckPath(ctx, "~/.zshrc", sdk.Read), sdk.Pass)
	expect(f.CheckPath(ctx, "~/.zshrc", sdk.Write), sdk.Deny)
	expect(f.CheckPath(ctx, ".env", sdk.Stat), sdk.Pass)
	expect(f.CheckPath(ctx, "~/notes.txt", sdk.Delete), sdk.Deny)
	expect(f.CheckCommand(ctx, "git reset --hard"), sdk.Ask)
	expect(f.CheckToolCall(ctx, "ListDir", map[string]any{"dir_path": "/etc"}), sdk.Deny)
	expect(f.CheckToolCall(ctx, "Read", map[string]any{"file_path": 7}), sdk.Deny)

	other := filepath.Join(scratch.Home, "other")
	clean := scratch.Bash("rm -r ~/other/build")
	expect(f.Check(ctx, clean), sdk.Deny)
	clean.Workspace = other
	expect(f.Check(ctx, clean), sdk.Pass)
	f.SetWorkspacePath(other)
	expect(f.CheckCommand(ctx, "rm -r ~/other/build"), sdk.Pass)

	gatetest.Must(t, f.Close())
	expect(f.CheckCommand(ctx, "ls"), sdk.Deny)
}

func TestFirewallDoesNotStartWithoutOneOfItsPlugins(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	scratch.Put(t, "plugins/acme.wasm", []byte("junk"))
	_, err := elfhost.NewFirewall(t.Context(), scratch.Workspace, elfhost.Options{Dir: string(scratch.Dir)})
	if err == nil || !strings.Contains(err.Error(), "acme.wasm") {
		t.Errorf("got %v", err)
	}
}
