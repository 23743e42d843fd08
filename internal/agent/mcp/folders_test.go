package mcp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// makeTree makes empty files, and links written "name -> target", in a new folder.
func makeTree(t *testing.T, entries ...string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		name = filepath.Join(root, name)
		if err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700)); isLink {
			err = errors.Join(err, os.Symlink(target, name))
		} else {
			err = errors.Join(err, os.WriteFile(name, nil, 0o600))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(root)
}

func addRoots(t *testing.T, folders *folders, line string) {
	t.Helper()
	m, err := parse([]byte(line))
	if err != nil {
		t.Fatal(err)
	}
	folders.addRoots(m)
}

func TestPlace(t *testing.T) {
	root := makeTree(t, "a/one", "a/key", "a/link -> key", "a/caf\u00e9 -> key", "a/away -> ../b/deep", "b/one", "b/two", "b/deep/x", "my root/one")
	const roots = `{"roots":[{"uri":"file://ROOT/my%20root"},{"uri":"file://ROOT/absent"}]}`
	for name, test := range map[string]struct{ message, path, cwd, want string }{
		"first folder":       {"{}", "absent", "a", "a/absent"},
		"every folder":       {"{}", "one", "a", "a/one,b/one"},
		"second folder":      {"{}", "two", "a", "a/two,b/two"},
		"dots before links":  {"{}", "away/../link", "a", "a/link,a/key"},
		"another spelling":   {"{}", "cafe\u0301", "a", "a/cafe\u0301,a/key,a/caf\u00e9"},
		"home":               {"{}", "~/notes", "a", "/home/dev/notes"},
		"roots":              {`{"id":0,"result":` + roots + `}`, "one", "my root", "my root/one,a/one,b/one"},
		"roots, newer style": {`{"id":1,"method":"tools/call","params":{"inputResponses":{"r":` + roots + `}}}`, "absent", "my root", "my root/absent"},
	} {
		t.Run(name, func(t *testing.T) {
			folders := testProxy(t, nil, root, "--quiet", "a", "--also="+root+"/b", "a/one").folders
			addRoots(t, folders, strings.ReplaceAll(test.message, "ROOT", root))
			call, err := folders.locate(sdk.Call{Tool: "mcp__fs__read_text_file", Input: object{"path": test.path}})
			var paths []string
			for _, touch := range call.Touches {
				paths = append(paths, strings.TrimPrefix(touch.Path, root+"/"))
			}
			if got := strings.Join(paths, ","); err != nil || got != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
			if call.Cwd != filepath.Join(root, test.cwd) || call.Workspace != filepath.Join(root, "a") {
				t.Errorf("got the folder %s and the workspace %s", call.Cwd, call.Workspace)
			}
		})
	}
}

func TestWorkspace(t *testing.T) {
	root := makeTree(t, "a/sub/x", "b/x")
	for _, test := range []struct{ cwd, args, flag, want string }{
		{"/a", "", "", "/a"}, {"/a/sub", "../../b ..", "", "/a/sub"}, {"/b", "../a", "", "/a"}, {"/b", "../a", root + "/c", "/c"},
	} {
		folders := newFolders(nil, strings.Fields(test.args), root+test.cwd, "", test.flag)
		if got := filepath.ToSlash(folders.workspace); got != root+test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestFoldersAreBounded(t *testing.T) {
	folders := testProxy(t, nil, "/").folders
	for count := 1; count <= maxFolders+1; count++ {
		addRoots(t, folders, fmt.Sprintf(`{"result":{"roots":[{"uri":%q}]}}`, t.TempDir()))
		if _, err := folders.locate(sdk.Call{Tool: "mcp__fs__ping"}); errors.Is(err, errTooManyFolders) != (count > maxFolders) {
			t.Errorf("with %d folders: %v", count, err)
		}
	}
}

func TestURIPaths(t *testing.T) {
	for uri, want := range map[string]string{
		"file:///a/b": "/a/b", "FILE:/a/%2Eenv": "/a/.env", "file://localhost/a": "/a", "file:///a/.env?x#y": "/a/.env",
		"file://.env": ".env", "file://~/a": "~/a", " fi\tle:///a\\b": "/a/b", "file:///100%": "/100%", "/a/b:c": "/a/b:c", ".env": ".env",
	} {
		if got := uriPaths(uri); !slices.Contains(got, want) {
			t.Errorf("%q: got %q, want %q among them", uri, got, want)
		}
	}
	if got := uriPaths("https://example.com/.env"); got != nil {
		t.Errorf("a web address gave %q", got)
	}
}
