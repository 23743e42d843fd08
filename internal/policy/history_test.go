package policy_test

import (
	"os"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// The fixture was left by installing the signed plugin "frozen" at 1.0.0, and then at 1.1.0.
func TestAKeptFolderOfVersion1StillOpens(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "broken =")
	gatetest.Must(t, os.CopyFS(scratch.Dir.Join("kept"), os.DirFS("testdata/kept-v1")))
	scratch.Put(t, "plugins/frozen.wasm", []byte("broken"))
	l := mustOpenStore(t, scratch)
	expect := func(command, rule string) {
		t.Helper()
		if got := l.judge(command).Rule; got != rule {
			t.Errorf("%s: the rule %q decided, want %q", command, got, rule)
		}
	}
	expect("cat a.kdbx", "config.deny")
	expect("touch a", "frozen.newer")
	_, err := l.Rollback(t.Context(), "frozen")
	gatetest.Must(t, err)
	expect("touch a", "frozen.write")
}
