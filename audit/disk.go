package audit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Badger writes through mapped files, where a full disk is a signal that ends the process and not
// an error. So nothing is asked of it without room to spare.
const (
	// sealRoom holds the table that closing a database writes, and writeRoom a batch as well.
	sealRoom  = 2 * memTableBytes
	writeRoom = 4 * memTableBytes
	// reserveFile is given up to seal a segment on a full disk.
	reserveFile  = "reserve"
	reserveBytes = 3 * memTableBytes
)

// disk watches over the room in a log's folder.
type disk struct {
	dir       string
	freeSpace func(dir string) (uint64, error)
}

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
	const room = writeRoom + 2*memTableBytes // and the database's journal
	path := filepath.Join(d.dir, reserveFile)
	if info, err := os.Stat(path); err == nil && info.Size() == reserveBytes {
		return d.needRoom(room)
	}
	if err := d.needRoom(room + reserveBytes); err != nil {
		return err
	}
	return os.WriteFile(path, make([]byte, reserveBytes), 0o600)
}

// claimRoom makes sure of the room for a batch in the database at path.
func (d disk) claimRoom(path string) error {
	if journals := filesEnding(path, journalSuffix); len(journals) == 0 {
		return fmt.Errorf("%s has been removed; restart elfhost", path)
	} else if err := allocate(journals[len(journals)-1]); err != nil {
		return fmt.Errorf("claim room in %s: %w", path, err)
	}
	return d.needRoom(writeRoom)
}

// makeRoomToSeal makes sure that Badger can write a table at path, which it would otherwise retry for ever.
func (d disk) makeRoomToSeal(path string) error {
	if d.needRoom(sealRoom) != nil {
		_ = os.Remove(filepath.Join(d.dir, reserveFile))
	}
	if err := d.needRoom(sealRoom); err != nil {
		return err
	}
	probe := filepath.Join(path, "probe")
	return errors.Join(os.WriteFile(probe, nil, 0o600), os.RemoveAll(probe))
}
