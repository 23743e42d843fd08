package policy

import (
	"context"
	"os"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

// Change edits the state folder and reloads, with no other reload in between.
func (s *Store) Change(ctx context.Context, edit func() error) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if err := edit(); err != nil {
		return err
	}
	return s.reload(ctx, onRequest)
}

// RemovalPeriod is how long a module's file may be missing.
const RemovalPeriod = removalPeriod

// WithSystem has a folder of the test's own stand for the system folder, and home for the account's home folder.
func (o Options) WithSystem(dir state.Dir, home string) Options {
	o.system = &system{dir, os.Getuid(), func() (state.Place, error) { return state.Place{Home: home}, nil }}
	return o
}

// ToolAnalyser returns one for the same folders.
func (o Options) ToolAnalyser() *ToolAnalyser { return &ToolAnalyser{Place: o.Place, system: o.system} }
