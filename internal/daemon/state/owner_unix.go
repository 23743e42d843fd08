//go:build unix

package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// CheckOwner keeps root from writing in another user's state folder, or making one in that user's
// home: the user could not open what root leaves there, and every call would be denied.
func (d Dir) CheckOwner() error {
	if os.Geteuid() != 0 {
		return nil
	}
	folder, otherwise := string(d), "give root a state folder of its own with --dir"
	info, err := os.Stat(folder)
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(folder) == defaultName {
		folder, otherwise = filepath.Dir(folder), "first create "+folder+" if it is meant for root"
		info, err = os.Stat(folder)
	}
	if err != nil {
		return nil // Whatever needs the folder says what is wrong with it.
	}
	if owner := info.Sys().(*syscall.Stat_t).Uid; owner != 0 {
		return fmt.Errorf("%s belongs to the user with ID %d, whom root's files there would lock out; run elfhost as that user, or %s", folder, owner, otherwise)
	}
	return nil
}
