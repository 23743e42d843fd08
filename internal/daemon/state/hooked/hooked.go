// Package hooked lists the agents' settings files that installed hooks depend on. A variable or
// a link can put those anywhere, and the daemon has no environment to find them by.
package hooked

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

// Files returns the list that a state folder holds.
func Files(d state.Dir) (files []string, err error) {
	text, err := os.ReadFile(d.Hooked())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &files)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w; delete it and run `elfhost install` again", d.Hooked(), err)
	}
	return files, nil
}

// SetFiles replaces the list.
func SetFiles(d state.Dir, files []string) error {
	text, err := json.Marshal(files)
	if err = errors.Join(err, d.Create()); err != nil {
		return err
	}
	return atomic.WriteFile(d.Hooked(), bytes.NewReader(append(text, '\n')))
}
