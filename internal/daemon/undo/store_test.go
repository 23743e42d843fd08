package undo_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/undo"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

var limits = undo.Limits{Age: 24 * time.Hour, Size: 1e6, Call: 100}

// newStore returns a store, its folder, and a way to keep a copy of one file with some text in it.
func newStore(t *testing.T) (*undo.Store, string, func(undo.Kind, string) (int64, error)) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	gatetest.Must(t, err)
	store, name := undo.NewStore(dir+"/undo"), filepath.ToSlash(dir)+"/file"
	return store, dir + "/undo", func(kind undo.Kind, text string) (int64, error) {
		gatetest.Must(t, os.WriteFile(name, []byte(text), 0o600))
		kept, err := store.Keep([]string{name}, kind, limits)
		if err != nil {
			return 0, err
		}
		return kept.ID, nil
	}
}

func TestVersionsAreThinnedAndThenExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, dir, keep := newStore(t)
		start := time.Now()
		for i := range 70 {
			_, err := keep(undo.Edited, strconv.Itoa(i))
			gatetest.Must(t, err)
			time.Sleep(time.Minute)
		}
		var minutes []string
		for _, entry := range store.List() {
			minutes = append(minutes, strconv.Itoa(int(entry.Time.Sub(start).Minutes())))
		}
		if got := strings.Join(minutes, " "); got != "69 68 67 66 65 64 63 62 61 60 45 30 15 0" {
			t.Errorf("kept the versions of minutes %s", got)
		}
		name := store.List()[0].Where
		if !store.BeingEdited(name) || store.BeingEdited(name+"2") {
			t.Error("only the one file is being edited")
		}
		if time.Sleep(limits.Age - 90*time.Second); store.BeingEdited(name) {
			t.Error("the file is no longer being edited")
		}
		store.Trim(limits)
		if left, _ := os.ReadDir(dir); len(left) != 1 {
			t.Errorf("%d copies are left, want the newest", len(left))
		}
	})
}

func TestAFailedCopyLeavesNothingAndARestoreThenChangesNothing(t *testing.T) {
	store, dir, keep := newStore(t)
	id, err := keep(undo.Overwritten, "small")
	gatetest.Must(t, err)
	large := strings.Repeat("a", 101)
	if _, err := keep(undo.Deleted, large); err == nil {
		t.Error("kept more than the limit")
	}
	_, _, err = store.Restore(id, limits)
	text, _ := os.ReadFile(dir + "/../file")
	if left, _ := os.ReadDir(dir); err == nil || string(text) != large || len(left) != 1 {
		t.Errorf("got %v, with %q in the file and %v in the store", err, text, left)
	}
}

func TestCopiesThatWereCutShortAreNotPutBack(t *testing.T) {
	store, dir, keep := newStore(t)
	id, err := keep(undo.Deleted, "contents")
	gatetest.Must(t, err)
	name := filepath.Join(dir, strconv.FormatInt(id, 10))
	whole, err := os.ReadFile(name)
	gatetest.Must(t, err)
	for size := range whole {
		gatetest.Must(t, os.Truncate(name, int64(len(whole)-1-size)))
		if _, _, err := store.Restore(id, limits); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Fatalf("without the last %d bytes: %v", size+1, err)
		}
	}
}
