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

// defaultName is that of the state folder in the home folder.
const defaultName = ".elfhost"

// NewPlace takes whatever is not given from this process's environment. It refuses a state folder
// that this process must not write in.
func NewPlace(dir, home, temp string) (Place, error) {
	place, err := Locate(dir, home, temp)
	if err != nil {
		return Place{}, err
	}
	return place, place.Dir.CheckOwner()
}

// Locate is NewPlace for a process that writes nothing in the state folder.
func Locate(dir, home, temp string) (Place, error) {
	var err error
	if home == "" {
		if home, err = os.UserHomeDir(); err != nil {
			return Place{}, fmt.Errorf("the home folder is unknown: %w", err)
		}
	}
	temp = cmp.Or(temp, os.TempDir())
	dir = cmp.Or(dir, os.Getenv("ELFHOST_DIR"), filepath.Join(home, defaultName))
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
