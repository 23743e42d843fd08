package audit

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/elfhost/elfhost/internal/state"
)

const (
	// writeRoom is kept free beyond what a write has claimed, for systems where nothing can be claimed.
	writeRoom = 2 << 20
	// journalStep is how much of a journal is claimed at a time: the most that one page fault can dirty.
	journalStep = 2 << 20
	// reserveFile is given up to seal or recover a segment on a full disk.
	reserveFile  = "reserve"
	reserveBytes = memTableBytes
)

// disk watches over the room in a log's folder.
type disk struct {
	dir       string
	freeSpace func(dir string) (uint64, error)
	lock      state.File
}

// owned fails once the folder has been removed or replaced. Its names may then be another log's,
// and nothing may be written or deleted under them.
func (d disk) owned() error {
	if err := d.lock.Check(); err != nil {
		return fmt.Errorf("%w; restart elfhost", err)
	}
	return nil
}

func (d disk) activePath() string { return filepath.Join(d.dir, activeFolder) }

func (d disk) needRoom(bytes uint64) error {
	free, err := d.freeSpace(d.dir)
	if err != nil {
		return fmt.Errorf("measure the free space in %s: %w", d.dir, err)
	}
	if free < bytes {
		return fmt.Errorf("no space left on the disk that holds %s; free some", d.dir)
	}
	return nil
}

// makeReserve sets the reserve aside, if a new database then still has room.
func (d disk) makeReserve() error {
	path := filepath.Join(d.dir, reserveFile)
	if info, err := os.Stat(path); err == nil && info.Size() == reserveBytes {
		return d.needRoom(journalStep + writeRoom)
	}
	if err := d.needRoom(reserveBytes + journalStep + writeRoom); err != nil {
		return err
	}
	return os.WriteFile(path, make([]byte, reserveBytes), 0o600)
}

func (d disk) releaseReserve() { _ = os.Remove(filepath.Join(d.dir, reserveFile)) }

// claimJournal makes sure that the active journal can grow to hold so many bytes of records.
func (d disk) claimJournal(bytes int64) error {
	journals := filesEnding(d.activePath(), journalSuffix)
	if len(journals) == 0 {
		return fmt.Errorf("%s has been removed; restart elfhost", d.activePath())
	}
	withOverhead := bytes * memTableBytes / maxSegmentBytes
	if err := allocate(journals[0], (withOverhead/journalStep+1)*journalStep); err != nil {
		return fmt.Errorf("claim room in %s: %w", d.dir, err)
	}
	return nil
}
