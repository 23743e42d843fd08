package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/natefinch/atomic"
)

// HookedFiles returns the agents' settings files that installed hooks depend on. A variable or
// a link can put those anywhere, and the daemon has no environment to find them by.
func (d Dir) HookedFiles() (files []string, err error) {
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

// SetHookedFiles replaces that list.
func (d Dir) SetHookedFiles(files []string) error {
	text, err := json.Marshal(append([]string{}, files...))
	if err = errors.Join(err, d.Create()); err != nil {
		return err
	}
	return atomic.WriteFile(d.Hooked(), bytes.NewReader(append(text, '\n')))
}
