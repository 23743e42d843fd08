package floor

import (
	"os"
	"path"
	"strconv"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// spareCount is how many folders a run can add to split ones and still run programs from.
const spareCount = 32

// spares are empty folders that have a grant. A ruleset cannot grow once it is in force, and only
// the kernel can open a program to run it. So a spare is moved into the place of a new folder in a split one.
type spares struct {
	mu   sync.Mutex
	free []string
	lock *flock.Flock
}

// makeSpares takes the first set in the store that no other run has, and fills it up.
func (f *Floor) makeSpares(store string) error {
	for set := 0; ; set++ {
		folder := path.Join(store, strconv.Itoa(set))
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		f.spares.lock = flock.New(folder + ".lock") // It is held until this process ends.
		if locked, err := f.spares.lock.TryLock(); err != nil {
			return err
		} else if !locked {
			continue
		}
		for i := range spareCount {
			name := path.Join(folder, strconv.Itoa(i))
			_ = unix.Mkdir(name, 0o700) // Most are left from the last run.
			if err := f.grant(name, reading); err != nil {
				return err
			}
			f.spares.free = append(f.spares.free, name)
		}
		return nil
	}
}

// UseSpare makes a folder with a name in the open folder dir, and reports whether it did.
func (f *Floor) UseSpare(dir int, name string, mode uint32) bool {
	f.spares.mu.Lock()
	defer f.spares.mu.Unlock()
	if len(f.spares.free) == 0 {
		return false
	}
	spare := f.spares.free[0]
	if unix.Chmod(spare, mode) != nil || unix.Utimes(spare, nil) != nil || unix.Renameat2(unix.AT_FDCWD, spare, dir, name, unix.RENAME_NOREPLACE) != nil {
		return false
	}
	f.spares.free = f.spares.free[1:]
	return true
}
