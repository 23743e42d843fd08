package disk

import (
	"fmt"
	"slices"
	"testing"
)

func TestSpelling(t *testing.T) {
	for _, c := range [][3]string{
		{"/w", "a/../b/", "/w/b"}, {"/w", "/../a", "/a"}, {"/w", `c:\a\..\..\b`, "C:/b"}, {"/w", `\\?\C:\a. ::$DATA`, "C:/a"},
		{"/w", `\\.\PhysicalDrive0`, "/dev/PhysicalDrive0"}, {"C:/w", `a\b`, "C:/w/a/b"}, {"C:/w", "/d/x", "D:/x"}, {"C:/w", "NUL", "/dev/null"},
	} {
		if got := Clean(Join(c[0], c[1])); got != c[2] {
			t.Errorf("%s in %s is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestLinksAndGlobsSeeWhatTheCallMade(t *testing.T) {
	view := View{Disk: Remote{}}
	view.MakeFolder("/w/a/.b/c")
	view.MakeLink("/w/l", "a/.b")
	for name, want := range map[string]string{"/w/l": "/w/l", "/w/l/": "/w/a/.b", "/w/l/../x": "/w/a/x"} {
		if got, _, err := view.Resolve(name, false); got != want || err != nil {
			t.Errorf("%s resolves to %s, %v; want %s", name, got, err, want)
		}
	}
	for pattern, want := range map[string][]string{"*": {"a", "l"}, "*/*": {"l/c"}, "a/.*/": {"a/.b/"}, "?/c": {"l/c"}} {
		if got, err := view.Glob("/w", pattern, GlobOptions{}); !slices.Equal(got, want) || err != nil {
			t.Errorf("%s matches %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	view := View{Disk: Remote{}}
	for i := range MaxLinks + 1 {
		view.MakeLink(fmt.Sprint("/w/", i), fmt.Sprint(i+1))
	}
	if _, _, err := view.Resolve("/w/1", true); err != nil {
		t.Error(err)
	}
	if _, _, err := view.Resolve("/w/0", true); err == nil {
		t.Error("one link too many was followed")
	}
	for i := range 30 {
		view.MakeLink(fmt.Sprint("/loop/", i), ".")
	}
	if matches, err := view.Glob("/loop", "*/*", GlobOptions{}); len(matches) != 900 || err != nil {
		t.Errorf("got %d matches, %v", len(matches), err)
	}
	if _, err := view.Glob("/loop", "*/*/*/*/*/*", GlobOptions{}); err == nil {
		t.Error("a glob without end was not refused")
	}
}
