// Package session owns what the daemon knows of each agent session, from its start to its end.
package session

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

// maxSessions bounds the files, as an agent that is killed never ends its session.
const maxSessions = 1000

// State is the part of a session that outlives the daemon. It is empty for a session that is not known.
type State struct {
	// Workspace is the folder that the session began in.
	Workspace string `json:"workspace"`
}

type record struct {
	header
	State
}

// Store keeps each session's State as a small file. It is safe for concurrent use.
type Store struct {
	folder string
	forget func(id string)
	// writing is held by Update and End. Files are replaced in one step, so Get needs no lock.
	writing sync.Mutex
}

// NewStore returns a state folder's sessions. When one ends, forget drops what the gate holds of
// it: its labels, its approvals and the guardian's cached reviews.
func NewStore(dir state.Dir, forget func(id string)) *Store {
	return &Store{folder: dir.Join("sessions"), forget: forget}
}

// Get returns a session's state.
func (s *Store) Get(id string) (State, error) {
	var stored record
	if err := load(fileOf(s.folder, id), &stored); err != nil {
		return State{}, err
	}
	return stored.State, nil
}

// Update changes a session's state and saves it. An empty ID is no session, and has none.
func (s *Store) Update(id string, change func(*State)) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	current, err := s.Get(id)
	if err != nil || id == "" {
		return err
	}
	change(&current)
	defer s.evict()
	return save(fileOf(s.folder, id), record{header{version}, current})
}

// End forgets everything about a session, and denies what it has pending.
func (s *Store) End(id string) {
	s.forget(id)
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = os.Remove(fileOf(s.folder, id)) // A file that stays is evicted in its turn.
}

// evict removes the file that was saved longest ago, if there are too many.
func (s *Store) evict() {
	entries, _ := os.ReadDir(s.folder)
	if len(entries) <= maxSessions {
		return
	}
	var oldest fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && (oldest == nil || info.ModTime().Before(oldest.ModTime())) {
			oldest = info
		}
	}
	if oldest != nil {
		_ = os.Remove(filepath.Join(s.folder, oldest.Name()))
	}
}
