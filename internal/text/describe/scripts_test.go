package describe_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestALongScriptIsCutShort(t *testing.T) {
	var e sdk.Effects
	for i := range 100 {
		e.Commands = append(e.Commands, sdk.Command{Argv: []string{"cc"}, From: "/p/Makefile:" + strconv.Itoa(i+1)})
	}
	e.Commands = append(e.Commands, sdk.Command{Argv: []string{"ls"}})
	lines := describe.Effects(&e)
	if lines[0] != "runs cc (from /p/Makefile:1)" || !slices.Equal(lines[20:], []string{"runs ls", "and 80 more effects of scripts on the disk"}) {
		t.Errorf("got %q", lines)
	}
}
