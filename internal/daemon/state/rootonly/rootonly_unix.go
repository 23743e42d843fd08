//go:build unix

// Package rootonly finds out whether anybody but root could change a file.
package rootonly

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Check fails unless root alone can change or replace what an absolute path leads to. So it also
// looks at each folder and link on the way. The user with the ID also counts as root.
func Check(path string, also int) error {
	if _, err := os.Stat(path); err != nil { // This also refuses a loop of links.
		return err
	}
	return check(path, also, false)
}

func check(path string, also int, onTheWay bool) error {
	// This is not filepath.Dir, which would drop a link that stands before "..".
	if parent, _ := filepath.Split(path); len(parent) > 1 {
		if err := check(parent[:len(parent)-1], also, onTheWay || len(parent) < len(path)); err != nil {
			return err
		}
	} else if path != "/" {
		if err := check("/", also, true); err != nil {
			return err
		}
	}
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case Owner(info) != 0 && Owner(info) != also:
		return fmt.Errorf("%s belongs to the user with ID %d, and not to root", path, Owner(info))
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if parent, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = parent + target
		}
		return check(target, also, onTheWay)
	// In a sticky folder, such as /tmp, others can add files and cannot replace root's.
	case info.Mode()&0o022 != 0 && (!onTheWay || info.Mode()&fs.ModeSticky == 0):
		return fmt.Errorf("%s can be written by its group or by everybody", path)
	}
	return nil
}

// Owner returns the ID of a file's owner.
func Owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }
