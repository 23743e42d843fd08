package elfhost_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func firewallIn(t *testing.T, scratch gatetest.Scratch) *elfhost.Firewall {
	t.Helper()
	firewall, err := elfhost.NewFirewall(t.Context(), scratch.Workspace, elfhost.Options{Dir: string(scratch.Dir), Home: scratch.Home})
	gatetest.Must(t, err)
	t.Cleanup(func() { gatetest.Must(t, firewall.Close()) })
	return firewall
}

func TestTheTargetsOfTheGatesOwnLinksAreProtected(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	links := map[string]string{"config.toml": "gate.toml", "plugins/shadow/notes.txt": "notes.txt"}
	for link, target := range links {
		link, target = scratch.Dir.Join(link), filepath.Join(scratch.Workspace, target)
		gatetest.Must(t, os.MkdirAll(filepath.Dir(link), 0o700))
		gatetest.Must(t, os.MkdirAll(scratch.Workspace, 0o700))
		gatetest.Must(t, os.WriteFile(target, []byte("[firewall]\n"), 0o600))
		_ = os.Remove(link)
		gatetest.Must(t, os.Symlink(target, link))
	}
	firewall := firewallIn(t, scratch)
	for _, target := range links {
		if got := firewall.CheckPath(t.Context(), target, sdk.Write); got.DeniedBy != "gate.state" {
			t.Errorf("writing %s: %+v", target, got)
		}
	}
}

func TestComposedAndDecomposedNamesMatchEachOther(t *testing.T) {
	t.Parallel()
	const composed, decomposed = "r\u00e9sum\u00e9", "re\u0301sume\u0301"
	for _, pattern := range []string{composed, decomposed} {
		scratch := gatetest.New(t, "[firewall]\ndeny = ['./"+pattern+"/']\n")
		scratch.Workspace += decomposed
		firewall := firewallIn(t, scratch)
		for _, name := range []string{composed, decomposed} {
			if got := firewall.CheckPath(t.Context(), name+"/a", sdk.Read); got.DeniedBy != "config.deny" {
				t.Errorf("%+q under %+q: %+v", name, pattern, got)
			}
		}
		if got := firewall.CheckCommand(t.Context(), "rm x"+decomposed); !got.Allowed {
			t.Errorf("a delete in the workspace: %+v", got)
		}
	}
}
