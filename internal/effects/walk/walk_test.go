package walk

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects/disk"
)

func TestSearch(t *testing.T) {
	root := t.TempDir()
	const entries = 12
	for name, content := range map[string]string{
		".git/HEAD": "", ".gitignore": "# local\r\n*.key\r\n!kept.key\r\n", ".ENV": "", "a/old.key": "", "a/kept.key": "", "a/config": "", "a/.kube/config": "", "a/.ssh/x": "",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	watch, err := NewWatch([]string{".env", "*.key", ".kube/config", ".ssh"})
	if err != nil {
		t.Fatal(err)
	}
	root = filepath.ToSlash(root)
	for want, filter := range map[string]Filter{
		".ENV a/kept.key a/old.key a/.kube/config a/.ssh/x": {},
		".ENV":                 {Depth: 1},
		"a/kept.key":           {SkipHidden: true, Ignores: true},
		"a/kept.key a/old.key": {Only: true, Globs: true, Rules: []Rule{GlobRule("*.{key,go}")}},
		"":                     {Rules: []Rule{{Pattern: "a", Exclude: true}, {Pattern: ".E*", Exclude: true}}},
	} {
		found, complete := (&Walker{Disk: &disk.View{Disk: disk.Local{}}, Watch: watch}).Search(root, &filter)
		var names []string
		for _, file := range found {
			names = append(names, file.Relative)
		}
		if got := strings.Join(names, " "); got != want || !complete {
			t.Errorf("%+v finds %q, want %q", filter, got, want)
		}
	}
	for left, want := range map[int]bool{entries: true, entries - 1: false} {
		walker := Walker{Disk: &disk.View{Disk: disk.Local{}}, Watch: watch, spent: MaxEntries - left}
		if _, complete := walker.Search(root, &Filter{}); complete != want {
			t.Errorf("with %d entries left, complete is %v", left, complete)
		}
	}
}

func TestLongIgnoreFilesCostLittleAndStillHold(t *testing.T) {
	var lines strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&lines, "*a*%d*z\nname%d\n", i, i)
	}
	files := []string{"/w/.git/", "/w/src/.env", "/w/gen-1/deep/.env", "/w/name7/.env"}
	for i := range 1000 {
		files = append(files, fmt.Sprintf("/w/lib/%d/a.go", i))
	}
	fixture := disk.NewFixture(files, nil)
	fixture.Write("/w/.gitignore", lines.String()+"gen-*/\n")
	watch, err := NewWatch([]string{".env"})
	if err != nil {
		t.Fatal(err)
	}
	walker := Walker{Disk: &disk.View{Disk: fixture}, Watch: watch}
	found, complete := walker.Search("/w", &Filter{Ignores: true})
	if len(found) != 1 || found[0].Relative != "src/.env" || !complete || walker.spent > 4*len(files) {
		t.Errorf("found %v (complete: %v) at a cost of %d names", found, complete, walker.spent)
	}
}
