package effects_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestWhatARunningProgramStarts(t *testing.T) {
	analyser, err := effects.New(effects.Options{Home: "/h", Watch: []string{".npmrc"}, Disk: disk.NewFixture([]string{"/h/w/a", "/tmp/x/.npmrc"}, nil)})
	if err != nil {
		t.Fatal(err)
	}
	start := func(trusted bool, argv ...string) sdk.Observed {
		return sdk.Observed{Starts: []sdk.Start{{Argv: argv, Cwd: "/h/w", Trusted: trusted}}}
	}
	for _, c := range []struct {
		seen sdk.Observed
		want string
	}{
		{start(false, "/usr/bin/terraform", "destroy"), "terraform"},
		{start(false, "/usr/bin/timeout", "5", "terraform", "destroy"), ""}, // It is judged once, when it starts.
		{start(false, "/usr/bin/sh", "-c", "rm -rf /"), "sh"},
		{start(false, "/usr/bin/ssh", "host", "reboot"), "ssh reboot"},
		{start(false, "/usr/bin/cat", "/h/.netrc"), "cat"},
		{start(true, "/usr/bin/cat", "/h/.netrc"), "cat read:/h/.netrc"},
		{start(false, "/usr/bin/rm", "-r", "/h/w"), "rm delete:/h/w"},
		{sdk.Observed{Accesses: []sdk.Access{{Op: sdk.Write, Path: "/h/w/*", Resolved: "/h/w/*"}}}, "write:/h/w/*"},
		{sdk.Observed{Accesses: []sdk.Access{
			{Op: sdk.Delete, Path: "/tmp/x", Resolved: "/tmp/x", Dir: true, Recursive: true},
			{Op: sdk.Write, Path: "/h/w/x", Resolved: "/h/w/x", Dir: true, Recursive: true},
		}}, "delete:/tmp/x write:/h/w/x write:/h/w/x/.npmrc"},
	} {
		c.seen.Program = "/usr/bin/make"
		e, err := analyser.Analyse(sdk.Call{Tool: sdk.ToolProgram, Workspace: "/h/w", Observed: &c.seen})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, command := range e.Commands {
			got = append(got, command.Program)
		}
		for _, a := range e.Accesses {
			if a.Op != sdk.Stat {
				got = append(got, fmt.Sprint(a.Op, ":", a.Path))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q, want %q", c.seen, got, c.want)
		}
	}
}
