package state

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Place is where a gate stands: the folders that it knows of without being told by a caller.
type Place struct {
	Dir  Dir
	Home string
	// Temp lists the temporary folders, the preferred one first.
	Temp []string
}

// NewPlace takes whatever is not given from this process's environment.
func NewPlace(dir, home, temp string) (Place, error) {
	var err error
	if home == "" {
		if home, err = os.UserHomeDir(); err != nil {
			return Place{}, fmt.Errorf("the home folder is unknown: %w", err)
		}
	}
	temp = cmp.Or(temp, os.TempDir())
	dir = cmp.Or(dir, os.Getenv("ELFHOST_DIR"), filepath.Join(home, ".elfhost"))
	for _, path := range []*string{&dir, &home, &temp} {
		if *path, err = filepath.Abs(*path); err != nil {
			return Place{}, err
		}
	}
	place := Place{Dir: Dir(dir), Home: home, Temp: []string{temp}}
	for _, shared := range []string{"/tmp", "/var/tmp"} {
		if runtime.GOOS != "windows" && !slices.Contains(place.Temp, shared) {
			place.Temp = append(place.Temp, shared)
		}
	}
	return place, nil
}

// Flags returns the command-line flags that make another elfhost process stand in this place.
func (p Place) Flags() []string {
	return []string{"--dir", string(p.Dir), "--home", p.Home, "--temp", p.Temp[0]}
}
