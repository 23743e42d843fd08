package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// onASmallDisk moves the state folder to a tmpfs, and tries a hook as that fills and turns read-only.
const onASmallDisk = `
state=$HOME/.elfhost cache=$(readlink "$HOME/.elfhost/cache")
mount -t tmpfs -o size=24m tmpfs "$state" || exit
echo mounted
ln -s "$cache" "$state/cache"
fill() { cat /dev/zero >>"$state/filler" 2>/dev/null; }
try() {
	echo "$1: [$(echo '{"hook_event_name":"PreToolUse","cwd":"/p","tool_name":"Bash","tool_input":{"command":"ls"}}' |
		"$0" hook claude-code | grep -o -e 'may be full' -e 'read-only file system' -e '"deny"' | LC_ALL=C sort -u | xargs)]"
}
fill; try "full and new"; rm "$state/filler"
try roomy
fill; try full
"$0" stop; fill; try "full and restarted"
rm "$state/filler"; "$0" audit verify; "$0" stop
# The daemon holds its log open for a moment after it has let go of the folder.
for _ in $(seq 600); do mount -o remount,bind,ro "$state" 2>/dev/null && break; sleep 0.1; done
try read-only
`

func TestAFullOrReadOnlyStateFolder(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	shell := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", onASmallDisk, clitest.Binary(t))
	shell.Env = clitest.Env(scratch)
	output, err := shell.CombinedOutput()
	if !strings.HasPrefix(string(output), "mounted") {
		t.Skipf("no private mounts here: %v: %s", err, output)
	}
	for _, want := range []string{
		"full and new: [deny may be full]", "roomy: []", "full: []", "full and restarted: []", "are intact", "read-only: [deny read-only file system]",
	} {
		if !strings.Contains(string(output), want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
}
