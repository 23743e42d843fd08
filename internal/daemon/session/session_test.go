package session

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func newStore(t *testing.T) *Store {
	s := NewStore(state.Dir(t.TempDir()), func(string) {})
	gatetest.Must(t, os.Mkdir(s.folder, 0o700))
	return s
}

func inW(s *State) { s.Workspace = "/w" }

func TestStoredSessions(t *testing.T) {
	fixture, err := os.ReadFile("testdata/session-v1.json")
	gatetest.Must(t, err)
	s := newStore(t)
	file := filepath.Join(s.folder, "043a718774c572bd8a25adbeb1bfcd5c.json") // that of the session "s"
	for text, want := range map[string]string{string(fixture): "/srv/app", `{"version":2,"workspace":"/x"}`: "", "{": ""} {
		gatetest.Must(t, os.WriteFile(file, []byte(text), 0o600))
		if got, err := s.Get("s"); got.Workspace != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestEndForgetsEverything(t *testing.T) {
	s := newStore(t)
	var forgotten string
	s.forget = func(id string) { forgotten = id }
	gatetest.Must(t, errors.Join(s.Update("../a", inW), s.Update("b", inW), s.Update("", inW)))
	s.End("../a")
	for id, want := range map[string]string{"../a": "", "b": "/w", "": ""} {
		if got, err := s.Get(id); got.Workspace != want || err != nil || forgotten != "../a" {
			t.Errorf("%q: got %q, %v, and the gate forgot %q", id, got, err, forgotten)
		}
	}
}

func TestOldestSessionIsEvicted(t *testing.T) {
	s := newStore(t)
	for i := range maxSessions - 1 {
		file := fileOf(s.folder, strconv.Itoa(i))
		gatetest.Must(t, errors.Join(os.WriteFile(file, nil, 0o600), os.Chtimes(file, time.Time{}, time.Unix(int64(i+1), 0))))
	}
	for _, id := range []string{"fits", "one too many"} {
		gatetest.Must(t, s.Update(id, inW))
		entries, _ := os.ReadDir(s.folder)
		if _, err := os.Stat(fileOf(s.folder, "0")); len(entries) != maxSessions || (err == nil) != (id == "fits") {
			t.Errorf("%s: %d files, and for the oldest: %v", id, len(entries), err)
		}
	}
}
