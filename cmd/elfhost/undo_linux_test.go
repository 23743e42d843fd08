package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// undoOnSmallDisks puts the copies and the project each on a tmpfs, and fills one and then the other.
const undoOnSmallDisks = `
copies=$HOME/.elfhost/undo project=$HOME/project
mkdir "$copies" && mount -t tmpfs -o size=1m tmpfs "$copies" && mount -t tmpfs -o size=4m tmpfs "$project" && cd "$project" || exit
echo mounted
try() {
	head -c "$1" /dev/zero >data
	rule=$(echo '{"hook_event_name":"PreToolUse","cwd":"'"$project"'","tool_name":"Bash","tool_input":{"command":"rm data"}}' |
		"$0" hook claude-code | grep -o -e 'ask (undo.not-kept)' -e 'no space left' | xargs)
	echo "$1: [$rule] $(ls "$copies" | wc -l) kept"
}
try 500000; try 2000000
rm data; cat /dev/zero >filler 2>/dev/null
"$0" undo last --yes; echo "full: status $?, $(ls -A | xargs)."
rm filler; "$0" undo last --yes; echo "roomy: $(wc -c <data)"
"$0" stop
`

func TestUndoLeavesNoHalfCopyOnAFullDisk(t *testing.T) {
	t.Parallel()
	shell := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", undoOnSmallDisks, clitest.Binary(t))
	shell.Env = clitest.Env(gatetest.New(t, ""))
	output, err := shell.CombinedOutput()
	if !strings.HasPrefix(string(output), "mounted") {
		t.Skipf("no private mounts here: %v: %s", err, output)
	}
	for _, want := range []string{"500000: [] 1 kept", "2000000: [ask (undo.not-kept) no space left] 1 kept", "full: status 1, filler.", "roomy: 500000"} {
		if !strings.Contains(string(output), want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
}
