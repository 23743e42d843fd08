package denials

import (
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func list(t *testing.T, f Folder) []Entry {
	t.Helper()
	entries, err := f.List()
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func put(t *testing.T, f Folder, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(string(f), name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestManyHooksAtOnce(t *testing.T) {
	const hooks = 100
	f := In(t.TempDir())
	var group sync.WaitGroup
	for n := range hooks {
		group.Go(func() {
			if err := f.Save(Denial{"codex", "no\x00socket", []byte("\x00" + strconv.Itoa(n))}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	inputs := map[string]bool{}
	for _, entry := range list(t, f) {
		d := entry.Take()
		if inputs[string(d.Input)] = true; d.Agent != "codex" || d.Cause != "no socket" || entry.Remove() != nil {
			t.Errorf("got %+v", d)
		}
	}
	if len(inputs) != hooks || !inputs["\x007"] || len(list(t, f)) > 0 {
		t.Errorf("%d of %d were kept, and %d remain", len(inputs), hooks, len(list(t, f)))
	}
}

func TestBounds(t *testing.T) {
	f, planted := Folder(t.TempDir()), 0
	for _, c := range []struct {
		waiting        int
		kept, detailed bool
	}{{MaxDetailed - 1, true, true}, {MaxDetailed, true, false}, {MaxEntries - 1, true, false}, {MaxEntries, false, false}} {
		for ; planted < c.waiting; planted++ {
			put(t, f, fmt.Sprint("1-", planted), "")
		}
		err := f.Save(Denial{"codex", "why", make([]byte, 2*MaxBytes)})
		entries := list(t, f)
		newest := entries[len(entries)-1]
		info, _ := os.Stat(newest.path)
		if (err == nil) != c.kept || (len(entries) > c.waiting) != c.kept || (newest.Take().Cause == "why") != c.detailed || info.Size() > MaxBytes {
			t.Errorf("after %d: %v, %d entries, the newest of %d bytes", c.waiting, err, len(entries), info.Size())
		}
		planted = len(entries)
	}
}

func TestStoredEntries(t *testing.T) {
	f := Folder(t.TempDir())
	put(t, f, "1000000000000000001-1", "1\x00codex\x00why\x00{}")
	put(t, f, "1000000000000000002-1.partial", "1\x00codex\x00cut sh")
	put(t, f, "1000000000000000003-1", "2\x00of a later release")
	put(t, f, fmt.Sprint(time.Now().UnixNano(), "-1.partial"), "1\x00still being written")
	put(t, f, ".DS_Store", "")
	var got []string
	for _, entry := range list(t, f) {
		got = append(got, fmt.Sprintf("%s %d %s", entry.ID, entry.Time.UTC().Year(), entry.Take()))
	}
	want := []string{"1000000000000000001-1 2001 {codex why {}}", "1000000000000000002-1 2001 {codex cut sh }", "1000000000000000003-1 2001 {  }"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if again := list(t, f)[0].Take(); again.Cause != "why" || len(again.Input) > 0 {
		t.Errorf("taken a second time: %q", again)
	}
}

func TestItImportsLittle(t *testing.T) {
	self, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range self.Imports {
		if strings.Contains(path, ".") || strings.HasPrefix(path, "net") || strings.HasPrefix(path, "encoding") {
			t.Errorf("%s would slow the hook's start", path)
		}
	}
}
