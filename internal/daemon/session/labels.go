package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/policy/label"
)

const (
	// labelsIdle ends a session that its caller never ended. Unlike a workspace, labels cannot be
	// worked out again, so past maxLabelled sessions a new one is refused and no old one is dropped.
	labelsIdle  = 30 * 24 * time.Hour
	maxLabelled = 100_000
	sweepEvery  = time.Hour
)

// Labels keeps each session's labels as a small file. It is safe for concurrent use.
type Labels struct {
	folder string
	logger hclog.Logger
	// used holds the files that were read since the last sweep, which dates them. Reading never writes.
	used sync.Map

	writing sync.Mutex
	swept   time.Time
	files   int
}

type labelsRecord struct {
	header
	Labels label.Set `json:"labels"`
}

// NewLabels returns the labels that are kept in a folder.
func NewLabels(folder string, logger hclog.Logger) *Labels {
	return &Labels{folder: folder, logger: logger}
}

// Get returns a session's labels. An empty ID is no session, and has none.
func (l *Labels) Get(id string) (label.Set, error) {
	if id == "" {
		return nil, nil
	}
	var stored labelsRecord
	file := fileOf(l.folder, id)
	err := load(file, &stored)
	if stored.Labels != nil {
		l.used.Store(file, true)
	}
	return stored.Labels, err
}

// Leave adds labels to a session. It writes only if one is new.
func (l *Labels) Leave(id string, labels label.Set) error {
	if id == "" || len(labels) == 0 {
		return nil
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	held, err := l.Get(id)
	merged, grew := held.With(labels)
	if err != nil || !grew {
		return err
	}
	for plugin := range labels { // Another call may have taken the room since this one was judged.
		if err := held.Room(plugin, labels[plugin]); err != nil {
			return fmt.Errorf("the plugin %s: %w", plugin, err)
		}
	}
	if time.Since(l.swept) > sweepEvery {
		l.sweep()
	}
	if held == nil && l.files >= maxLabelled {
		return fmt.Errorf("%d sessions have labels in %s: end those that are over", l.files, l.folder)
	}
	if err = save(fileOf(l.folder, id), labelsRecord{header{version}, merged}); err == nil && held == nil {
		l.files++
	}
	return err
}

// End forgets a session's labels.
func (l *Labels) End(id string) {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.used.Delete(fileOf(l.folder, id))
	if err := os.Remove(fileOf(l.folder, id)); err == nil {
		l.files--
	} else if !errors.Is(err, fs.ErrNotExist) {
		l.logger.Warn("a session's labels outlast it", "error", err)
	}
}

// sweep ends the idle sessions, and counts the others.
func (l *Labels) sweep() {
	entries, _ := os.ReadDir(l.folder)
	l.swept, l.files = time.Now(), len(entries)
	for _, entry := range entries {
		file := filepath.Join(l.folder, entry.Name())
		if _, used := l.used.LoadAndDelete(file); used {
			_ = os.Chtimes(file, l.swept, l.swept)
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > labelsIdle && os.Remove(file) == nil {
			l.logger.Warn("ended a session that was never ended, and dropped its labels", "file", file, "last_used", info.ModTime())
			l.files--
		}
	}
}
