// Package session owns what the daemon knows of each agent session, from its start to its end.
package session

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

const (
	// maxSessions bounds the files, as an agent that is killed never ends its session.
	maxSessions = 1000
	version     = 1
)

// State is the part of a session that outlives the daemon. It is empty for a session that is not known.
type State struct {
	// Workspace is the folder that the session began in.
	Workspace string `json:"workspace"`
}

type record struct {
	Version int `json:"version"`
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
// it in memory: its approvals, and the guardian's cached reviews.
func NewStore(dir state.Dir, forget func(id string)) *Store {
	return &Store{folder: dir.Join("sessions"), forget: forget}
}

// Get returns a session's state.
func (s *Store) Get(id string) (State, error) {
	data, err := os.ReadFile(s.file(id))
	if errors.Is(err, fs.ErrNotExist) {
		return State{}, nil
	} else if err != nil {
		return State{}, err
	}
	var stored record
	if json.Unmarshal(data, &stored) != nil || stored.Version != version {
		return State{}, fmt.Errorf("%s is damaged or from a newer elfhost: delete it", s.file(id))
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
	data, err := json.Marshal(record{version, current})
	if err = errors.Join(err, os.MkdirAll(s.folder, 0o700)); err != nil {
		return err
	}
	defer s.evict()
	return atomic.WriteFile(s.file(id), bytes.NewReader(data))
}

// End forgets everything about a session, and denies what it has pending.
func (s *Store) End(id string) {
	s.forget(id)
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = os.Remove(s.file(id)) // A file that stays is evicted in its turn.
}

func (s *Store) file(id string) string {
	hash := sha256.Sum256([]byte(id))
	return filepath.Join(s.folder, fmt.Sprintf("%x.json", hash[:16]))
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
