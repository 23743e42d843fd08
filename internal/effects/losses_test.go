package effects_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestOnlyALocalCallLosesLocalFiles(t *testing.T) {
	scratch := gatetest.New(t, "")
	name := filepath.Join(scratch.Workspace, "notes")
	gatetest.Must(t, os.WriteFile(name, nil, 0o600))
	analyser, err := effects.New(effects.Options{Home: scratch.Home, Temp: scratch.Temp})
	gatetest.Must(t, err)
	local, remote := scratch.Bash("rm "+name), scratch.Bash("rm "+name)
	remote.Remote = true
	for _, c := range []struct {
		call sdk.Call
		want int
	}{{local, 1}, {remote, 0}, {scratch.Bash("ssh box rm " + name), 0}} {
		found, err := analyser.Analyse(c.call)
		gatetest.Must(t, err)
		if lost, err := analyser.Lost(c.call); err != nil || len(lost.Paths) != c.want || effects.MayLose(found) != (c.want > 0) {
			t.Errorf("%+v: got %v, %v", c.call, lost, err)
		}
	}
}
