package setup

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/elfhost/elfhost/internal/daemon/state/hooked"
)

// Prepare creates the state folder. A hook that is saved without a usable one denies every call.
func (s *Settings) Prepare() error {
	err := s.command.Dir.Create()
	if err == nil {
		_, err = hooked.Files(s.command.Dir)
	}
	if err != nil {
		return fmt.Errorf("the state folder is not usable: %w", err)
	}
	return nil
}

// Guard has the firewall keep agents from changing the files that can switch this hook off, or
// stop doing so if the hook is no longer installed.
func (s *Settings) Guard() error {
	before, err := hooked.Files(s.command.Dir)
	if err != nil {
		return err
	}
	own, err := s.userFiles()
	if err != nil {
		return err
	}
	after := slices.DeleteFunc(slices.Clone(before), func(file string) bool { return slices.Contains(own, file) })
	if slices.ContainsFunc(s.Hooks(), func(h Hook) bool { return h.Words != nil }) {
		after = append(after, own...)
	}
	slices.Sort(after)
	if after = slices.Compact(after); slices.Equal(after, before) {
		return nil
	}
	return hooked.SetFiles(s.command.Dir, after)
}

// userFiles lists the settings file and the switches beside it. The rules know the others by name.
func (s *Settings) userFiles() (files []string, err error) {
	files = []string{s.Setup.File}
	for _, off := range s.Setup.Switches {
		files = append(files, off.Files...)
	}
	files = slices.DeleteFunc(files, func(file string) bool { return filepath.Dir(file) != filepath.Dir(s.Setup.File) })
	for i := 0; i < len(files) && err == nil; i++ {
		files[i], err = filepath.Abs(files[i])
	}
	return files, err
}
