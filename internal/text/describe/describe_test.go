package describe_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/plugins/sdk"
)

type args = map[string]any

func TestCall(t *testing.T) {
	for name, test := range map[string]struct {
		call sdk.Call
		want string
	}{
		"the command leads": {
			sdk.Call{Tool: "Bash", Input: args{"background": true, "command": "a && b", "timeout": 5.0}, Cwd: "/p/src", Workspace: "/p"},
			"Bash\n  command: a && b\n  background: true\n  timeout: 5\nFolder: /p/src\nWorkspace: /p",
		},
		"a value cannot pose as an argument or as our text": {
			sdk.Call{Tool: "Bash", Input: args{"command": "ls\n  timeout: 5\nWorkspace: /p"}},
			"Bash\n  command:\n    | ls\n    |   timeout: 5\n    | Workspace: /p",
		},
		"nor can a name": {
			sdk.Call{Tool: "Read\n  path: a", Input: args{"command: ls #": "x", "": ""}},
			"\"Read\\n  path: a\"\n  \"\": \"\"\n  \"command: ls #\": x",
		},
		"hidden characters show": {
			sdk.Call{Tool: "Bash", Input: args{"command": "rm x\r\x1b[2Kls\u202e", "env": args{"A": "<\u200b>"}}},
			"Bash\n  command: rm x\\r\\x1b[2Kls\\u202e\n  env: {\"A\":\"<\\u200b>\"}",
		},
		"wide padding shows": {
			sdk.Call{Tool: "Bash", Input: args{"command": "a" + strings.Repeat(" ", 31) + "b" + strings.Repeat(" ", 32) + "c\t\t\t\td"}},
			"Bash\n  command: a" + strings.Repeat(" ", 31) + "b" + strings.Repeat("·", 32) + "c→→→→d",
		},
		"touches": {
			sdk.Call{Tool: "Write", Touches: []sdk.Touch{{Op: sdk.Write, Path: "/p/a"}}},
			"Write\nAlso writes /p/a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, describe.Call(test.call)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCallIsNeverCut(t *testing.T) {
	command := strings.Repeat("echo a; ", 100_000) + "rm tail"
	if !strings.HasSuffix(describe.Call(sdk.Call{Tool: "Bash", Input: args{"command": command}}), command) {
		t.Error("the command is not shown whole")
	}
}

func FuzzOnlyOurTextStartsAtTheMargin(f *testing.F) {
	f.Add("Bash", "command", "a\nb\u2028c\r")
	f.Fuzz(func(t *testing.T, tool, key, value string) {
		text := describe.Call(sdk.Call{Tool: tool, Input: args{key: value}})
		if plain.Text(text) != text {
			t.Errorf("hidden characters in %q", text)
		}
		for _, line := range strings.Split(text, "\n")[2:] {
			if !strings.HasPrefix(line, "    | ") {
				t.Errorf("line %q has no bar", line)
			}
		}
	})
}

func TestEffects(t *testing.T) {
	got := describe.Effects(&sdk.Effects{
		Accesses: []sdk.Access{
			{Op: sdk.Read, Path: "/p/link", Resolved: "/q/a b", Guess: true},
			{Op: sdk.Write, Path: "/p/x", Resolved: "/p/x", Attributes: true},
			{Op: sdk.Delete, Path: "/p/out", Recursive: true},
			{Op: sdk.Delete, Path: "/p/out", Recursive: true},
			{Op: sdk.Delete, Path: "/p/obj", Recursive: true, Filtered: true},
			{Op: "future", Path: "/p/new\nline"},
		},
		Commands: []sdk.Command{{Argv: []string{"sh", "-c", "a b"}, Elevated: true, FedBy: []sdk.Feed{sdk.Download}}},
		Hosts:    []string{"example.com"},
		Unknowns: []sdk.Unknown{{Kind: sdk.UnknownDelete, Text: "$X", Recursive: true}},
	})
	want := []string{
		`runs, with raised privileges, sh -c "a b" (fed by a download)`,
		"recursively deletes something that is only known at run time: $X",
		"contacts example.com",
		`writes /p/new\nline`,
		"deletes /p/out and everything in it",
		"deletes some of what is in /p/obj",
		"changes the owner or mode of /p/x",
		`reads /p/link, which leads to "/q/a b" (a guess)`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
