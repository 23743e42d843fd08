package audit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/text/redact"
)

// The names in a log's folder, beside those of its sealed segments.
const (
	lockFile       = "lock"
	checkpointFile = "head"
	stagedFile     = "sealing"
	// markerFile exists from Open until a Close that leaves no loss unreported. The number of such
	// losses is in its name, as in running-3003, because a full disk has no room for contents.
	markerFile = "running"
)

// databaseFolders are used in turn, so that one takes records while the other is sealed.
func databaseFolders() []string { return []string{"active", "active2"} }

// spareBytes is kept free, for the systems where a journal cannot be allocated in advance.
const spareBytes = 2 << 20

// folder is where a log is written.
type folder struct {
	dir       string
	freeSpace func(dir string) (uint64, error)
	parent    state.File

	flock  *flock.Flock
	locked state.File
	marker string
}

func (f *folder) join(name string) string { return filepath.Join(f.dir, name) }

// isLocked turns false when the folder is removed or replaced. Its names may then be another log's,
// and nothing may be written or deleted under them.
func (f *folder) isLocked() bool { return f.flock != nil && f.locked.Check() == nil }

// lock makes the folder if need be, and takes it for this process.
func (f *folder) lock() error {
	// A new folder above this one is meant for a new process.
	if err := f.parent.Check(); err != nil {
		return err
	}
	if err := os.Mkdir(f.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	lock := flock.New(f.join(lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("%s is in use by another process; stop that one first", f.dir)
	}
	_ = f.unlock()
	f.flock, f.locked, f.marker = lock, state.Remember(lock.Path()), ""
	return nil
}

func (f *folder) unlock() error {
	if f.flock == nil {
		return nil
	}
	defer func() { f.flock = nil }()
	return f.flock.Unlock()
}

func (f *folder) needRoom(bytes uint64) error {
	free, err := f.freeSpace(f.dir)
	if err != nil {
		return fmt.Errorf("measure the free space in %s: %w", f.dir, err)
	}
	if free < bytes {
		return fmt.Errorf("no space left on the disk that holds %s; free some", f.dir)
	}
	return nil
}

// findMarker takes over the marker that an earlier run left, if any, and returns its count.
func (f *folder) findMarker() (lost uint64, found bool) {
	entries, _ := os.ReadDir(f.dir) // Reading the segments reports the error.
	for _, entry := range entries {
		if name, count, _ := strings.Cut(entry.Name(), "-"); name == markerFile {
			f.marker = f.join(entry.Name())
			lost, _ = strconv.ParseUint(count, 10, 64)
		}
	}
	return lost, f.marker != ""
}

// setMarker leaves the count of unreported losses for the next run.
func (f *folder) setMarker(lost uint64) {
	path := f.join(markerFile)
	if lost > 0 {
		path += "-" + strconv.FormatUint(lost, 10)
	}
	// If both fail, so does writing records, which is reported.
	if f.isLocked() && (os.Rename(f.marker, path) == nil || os.WriteFile(path, nil, 0o600) == nil) {
		f.marker = path
	}
}

// checkpoint is how far a log is known to be on the disk. Without it, a log that has lost its
// newest records would look whole.
type checkpoint struct {
	Log       string `json:"log"`
	Seq       uint64 `json:"seq"`
	Head      string `json:"head"`
	Explained uint64 `json:"explained"`
}

func readCheckpoint(dir string) (c checkpoint, err error) {
	path := filepath.Join(dir, checkpointFile)
	data, err := os.ReadFile(path)
	if data = bytes.TrimSpace(data); err == nil && (!hashMatches(data) || json.Unmarshal(data, &c) != nil) {
		return checkpoint{}, fmt.Errorf("%s, which says where the log ends, is damaged", path)
	}
	return c, err
}

// writeCheckpoint overwrites part of one sector, which a crash cannot tear and needs no new room.
// A checkpoint ends with its own hash, as a record does.
func (f *folder) writeCheckpoint(c checkpoint) error {
	hashed := strings.TrimSuffix(redact.Encode(c), "}")
	line := hashed + hashMember + hashOf([]byte(hashed)) + `"}`
	return writeSynced(f.join(checkpointFile), 0, fmt.Appendf(nil, "%-511s\n", line))
}

func writeSynced(path string, flags int, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Sync(), file.Close())
}

// syncFolder makes a new name in dir durable, on the systems that can.
func syncFolder(dir string) {
	if file, err := os.Open(dir); err == nil {
		_, _ = file.Sync(), file.Close()
	}
}
