package console

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// sketch gives the names of a card's arguments, then each diff's lines with their signs.
func sketch(t *testing.T, request permission.Pending, input string) string {
	t.Helper()
	gatetest.Must(t, json.Unmarshal([]byte(input), &request.Input))
	count := len(request.Input)
	card := NewUpdate(permission.Change{Pending: request}, &permission.Roles{}).Card
	if len(request.Input) != count {
		t.Error("the request's own input was changed")
	}
	var parts []string
	for _, argument := range card.Arguments {
		parts = append(parts, argument.Name)
	}
	for _, what := range card.Replaces {
		parts = append(parts, "!"+what)
	}
	for _, diff := range card.Diffs {
		parts = append(parts, "|")
		for _, line := range diff.Lines {
			parts = append(parts, map[string]string{"insert": "+", "delete": "-", "equal": "=", "note": "#"}[line.Kind]+line.Text)
		}
	}
	return strings.Join(parts, " ")
}

func TestAnArgumentGivesWayOnlyToADiffThatShowsItWhole(t *testing.T) {
	const edit = `{"oldText":"a","newText":"b"}`
	long := strings.Repeat("x", maxDiffBytes)
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"description":"d","command":"ls"}`, "command description"},
		{"Edit", `{"file_path":"f","old_string":"1\n2\n3\n4\n5\na","new_string":"1\n2\n3\n4\n5\nb","replace_all":true}`,
			"file_path replace_all | =1 =2 =3 =4 =5 -a +b"},
		{"Edit", `{"old_string":"a\n","new_string":"a"}`, "| -a +a #no line feed at the end"},
		{"Edit", `{"old_string":"a","new_string":""}`, "| -a"},
		{"Edit", `{"old_string":"a","new_string":"a"}`, "old_string new_string"},
		{"Edit", `{"old_string":"a","new_string":7}`, "old_string new_string"},
		{"Edit", `{"old_string":"a","new_string":"b","old_str":"c","new_str":"d"}`, "new_str old_str | -a +b"},
		{"Edit", `{"old_string":"","new_string":"` + long + `"}`, "| +" + long},
		{"Edit", `{"old_string":"","new_string":"` + long + `x"}`, "old_string new_string"},
		{"Edit", `{"old_string":"","new_string":"` + strings.Repeat(`\n`, maxDiffLines) + `"}`, "|" + strings.Repeat(" +", maxDiffLines)},
		{"Edit", `{"old_string":"","new_string":"` + strings.Repeat(`\n`, maxDiffLines+1) + `"}`, "old_string new_string"},
		{"mcp__fs__edit_file", `{"path":"f","edits":[` + strings.Repeat(edit+",", maxEdits-1) + edit + `]}`, "path" + strings.Repeat(" | -a +b", maxEdits)},
		{"mcp__fs__edit_file", `{"edits":[` + strings.Repeat(edit+",", maxEdits) + edit + `]}`, "edits"},
		{"mcp__fs__edit_file", `{"edits":[{"oldText":"a","newText":"b","also":"c"}]}`, "edits | -a +b"},
		{"mcp__fs__edit_file", `{"edits":[` + edit + `,"other"]}`, "edits"},
		{"mcp__fs__edit_file", `{"edits":[]}`, "edits"},
		{"apply_patch", `{"command":"*** Update File: f\n@@\n a\n-b\n+c\n\n *** Delete File: g"}`,
			"| #*** Update File: f #@@ =a -b +c # # *** Delete File: g"},
		{"apply_patch", `{"command":["x"]}`, "command"},
	} {
		if got := sketch(t, permission.Pending{Call: sdk.Call{Tool: c.tool}}, c.input); got != c.want {
			t.Errorf("%.100s:\n got %.100s\nwant %.100s", c.input, got, c.want)
		}
	}
}

func TestAWriteIsComparedWithTheFile(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"old": "1\n2\n3\n4\nold\n", "same": "1\n2\n3\n4\nnew\n", "binary": "\xff\xfe", "large": strings.Repeat("x", maxDiffBytes+1),
	} {
		gatetest.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	gatetest.Must(t, os.Symlink("old", filepath.Join(folder, "link")))
	gatetest.Must(t, os.Symlink("absent", filepath.Join(folder, "dangling")))
	t.Chdir(folder)
	for _, c := range []struct {
		file   string
		remote bool
		want   string
	}{
		{"old", false, "content | #from line 2 =2 =3 =4 -old +new"},
		{"same", false, "content | #The file already has this content."},
		{"absent", false, "| +1 +2 +3 +4 +new"},
		{"old", true, "content !whatever is in old, on another machine"},
		{"binary", false, "content !all of binary, a file of 2 bytes. No diff is shown, as it is not UTF-8 text"},
		{"large", false, "content !all of large, a file of 524,289 bytes. No diff is shown, as the old or the new content is too long"},
		{".", false, "content !., which is not a regular file"},
		{"link", false, "content !whatever link leads to, which is no longer the file that was judged"},
		{"dangling", false, "content !whatever dangling leads to, which is no longer the file that was judged"},
	} {
		effects := &sdk.Effects{Accesses: []sdk.Access{{Op: sdk.Write, Path: c.file, Resolved: filepath.Join(folder, c.file)}}}
		request := permission.Pending{Call: sdk.Call{Tool: "Write", Remote: c.remote}, Effects: effects}
		if got := sketch(t, request, `{"content":"1\n2\n3\n4\nnew\n"}`); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAllowForSessionSaysWhatItCovers(t *testing.T) {
	roles := &permission.Roles{}
	gatetest.Must(t, roles.Add(permission.User{ID: "irc:ana", Role: permission.Admin}, ""))
	gatetest.Must(t, roles.Add(permission.User{ID: "irc:bo", Role: permission.Member}, ""))
	for _, c := range []struct {
		request permission.Pending
		want    permission.Behavior
	}{
		{permission.Pending{}, ""},
		{permission.Pending{Rememberable: true}, permission.AllowSession},
		{permission.Pending{Rememberable: true, Channel: &permission.Channel{ID: "irc"}}, permission.AllowSession},
		{permission.Pending{Rememberable: true, Channel: &permission.Channel{ID: "irc", Sender: "ana"}}, permission.AllowSession},
		{permission.Pending{Rememberable: true, Channel: &permission.Channel{ID: "irc", Sender: "bo"}}, permission.Always},
	} {
		if got := NewUpdate(permission.Change{Pending: c.request}, roles).Card.Lasting; got != c.want {
			t.Errorf("%+v: got %q, want %q", c.request.Channel, got, c.want)
		}
	}
}
