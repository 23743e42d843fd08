package hook

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/natefinch/atomic"
)

const (
	// maxSessions bounds the records, as an agent that is killed never ends its session.
	maxSessions    = 1000
	sessionVersion = 1
)

// sessions remembers each session's workspace as a small file in a folder, where it outlives the daemon.
type sessions string

type sessionRecord struct {
	Version   int    `json:"version"`
	Workspace string `json:"workspace"`
}

func (s sessions) file(id string) string {
	name := sha256.Sum256([]byte(id))
	return filepath.Join(string(s), hex.EncodeToString(name[:16])+".json")
}

// workspace returns where a session began, and whether its start was seen.
func (s sessions) workspace(id string) (string, bool, error) {
	data, err := os.ReadFile(s.file(id))
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	} else if err != nil {
		return "", false, err
	}
	var record sessionRecord
	if json.Unmarshal(data, &record) != nil || record.Version != sessionVersion {
		return "", false, fmt.Errorf("%s is damaged or from a newer elfhost: delete it", s.file(id))
	}
	return record.Workspace, true, nil
}

// start records a session's workspace, unless it has one: a session starts again when it is resumed or compacted.
func (s sessions) start(id, workspace string) error {
	if _, known, _ := s.workspace(id); known || id == "" || workspace == "" {
		return nil
	}
	data, err := json.Marshal(sessionRecord{Version: sessionVersion, Workspace: workspace})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	s.keepNewest(maxSessions - 1)
	return atomic.WriteFile(s.file(id), bytes.NewReader(data))
}

// end forgets a session. A record that cannot be removed is evicted in its turn.
func (s sessions) end(id string) { _ = os.Remove(s.file(id)) }

// keepNewest is best effort: other hooks may be removing the same files.
func (s sessions) keepNewest(limit int) {
	entries, _ := os.ReadDir(string(s))
	if len(entries) <= limit {
		return
	}
	started := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			started[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return started[b.Name()].Compare(started[a.Name()]) })
	for _, entry := range entries[limit:] {
		_ = os.Remove(filepath.Join(string(s), entry.Name()))
	}
}
