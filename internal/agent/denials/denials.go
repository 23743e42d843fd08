// Package denials keeps the calls that a hook denied by itself, until the daemon puts them in the
// audit log. Each is a file of its own, so hooks need no lock. Hooks must start fast, so the package
// imports only a few standard packages.
package denials

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The bounds on what waits. Hooks that save at the same instant can pass each count by one apiece.
const (
	// MaxBytes is how much of a denial is kept.
	MaxBytes = 64 << 10
	// MaxDetailed denials are kept with their details. Later ones are empty files, which keep their time.
	MaxDetailed = 1000
	// MaxEntries is the number of denials beyond which none is kept.
	MaxEntries = 10_000
)

const (
	// A file is named NANOSECONDS-RANDOM, with this suffix until it is complete.
	partialSuffix = ".partial"
	// abandonedAfter is the age at which a partial file's hook is taken to have died.
	abandonedAfter = time.Minute
	// A file holds this version, the agent, the cause and the input, with a zero byte between them.
	version   = "1"
	separator = "\x00"
)

// Denial is a call that a hook denied without a verdict from the daemon.
type Denial struct {
	// Agent is the name that the hook was installed under.
	Agent string
	Cause string
	// Input is what the agent sent to the hook, unmasked.
	Input []byte
}

// Folder is where denials wait.
type Folder string

// In returns the folder of a state folder's denials.
func In(stateDir string) Folder { return Folder(filepath.Join(stateDir, "denials")) }

// Save keeps d. If the disk has no room for its details, its time is kept all the same.
func (f Folder) Save(d Denial) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	waiting, err := os.ReadDir(string(f))
	if err != nil {
		return err
	}
	if len(waiting) >= MaxEntries {
		return errors.New("too many denials are waiting in " + string(f))
	}
	file, err := os.CreateTemp(string(f), strconv.FormatInt(time.Now().UnixNano(), 10)+"-*"+partialSuffix)
	if err != nil {
		return err
	}
	if len(waiting) < MaxDetailed {
		clean := strings.NewReplacer(separator, " ").Replace
		text := strings.Join([]string{version, clean(d.Agent), clean(d.Cause), string(d.Input[:min(len(d.Input), MaxBytes)])}, separator)
		_, err = file.WriteString(text[:min(len(text), MaxBytes)])
	}
	return errors.Join(err, file.Close(), os.Rename(file.Name(), strings.TrimSuffix(file.Name(), partialSuffix)))
}

// Entry is a denial that waits.
type Entry struct {
	// ID is unique to the denial.
	ID   string
	Time time.Time
	path string
}

// List returns the denials that wait, oldest first.
func (f Folder) List() (entries []Entry, err error) {
	files, err := os.ReadDir(string(f))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		id, partial := strings.CutSuffix(file.Name(), partialSuffix)
		stamp, _, _ := strings.Cut(id, "-")
		nanoseconds, nameErr := strconv.ParseInt(stamp, 10, 64)
		at := time.Unix(0, nanoseconds)
		if nameErr == nil && file.Type().IsRegular() && (!partial || time.Since(at) > abandonedAfter) {
			entries = append(entries, Entry{id, at, filepath.Join(string(f), file.Name())})
		}
	}
	return entries, err
}

// Take returns as much of the denial as was kept and can be read, which may be nothing. It gives the
// input only once: a call that crashes the daemon must not crash every later one too.
func (e Entry) Take() Denial {
	file, err := os.OpenFile(e.path, os.O_RDWR, 0)
	if err != nil {
		return Denial{}
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, MaxBytes))
	parts := append(strings.SplitN(string(data), separator, 4), "", "", "")
	if parts[0] != version {
		return Denial{}
	}
	d := Denial{Agent: parts[1], Cause: parts[2]}
	if file.Truncate(int64(len(data)-len(parts[3]))) == nil {
		d.Input = []byte(parts[3])
	}
	return d
}

// Remove deletes the entry.
func (e Entry) Remove() error { return os.Remove(e.path) }
