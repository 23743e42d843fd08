package audit

// This file is the writer's work on the folder: loading it, changing databases, sealing and syncing.

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// bestCompression is the most that sealing shrinks a segment. With less room than that, it is not tried.
const bestCompression = 8

// prepare leaves the writer with a locked folder and a database that has room.
func (w *writer) prepare() error {
	if !w.folder.isLocked() {
		if err := w.load(); err != nil {
			return err
		}
	}
	if w.database != nil && w.database.journal.check() != nil {
		w.replaceDatabase(nil) // Its records are still in memory, and are sealed from there.
	}
	if err := cmp.Or(w.sealAll(), w.folder.needRoom(spareBytes)); err != nil {
		return err
	}
	if w.database != nil && w.retention.Load().isDue(w.log.active.bytes, w.now().Sub(w.begun)) {
		// Without room for two databases, this one is sealed first.
		next, _ := w.newDatabase()
		w.replaceDatabase(next)
		if err := w.sealAll(); err != nil {
			return err
		}
	}
	if w.database == nil {
		next, err := w.newDatabase()
		if err != nil {
			return err
		}
		w.replaceDatabase(next)
	}
	return w.listSegments()
}

// load locks the folder and reads it: at the start, and again if it was removed or replaced.
func (w *writer) load() error {
	w.replaceDatabase(nil)
	if err := w.folder.lock(); err != nil {
		return err
	}
	found, err := readSnapshot(w.folder.dir, nil)
	if err == nil && w.log.head.seq > 0 { // The chain goes on from where it was.
		if found.head.seq > w.log.head.seq || found.head.seq > 0 && found.head.log != w.log.head.log {
			err = fmt.Errorf("%s was replaced by another log; restart elfhost to go on with that one", w.folder.dir)
		} else if found, err = readSnapshot(w.folder.dir, w.log.unsealed()); err == nil {
			found.head, found.explained = w.log.head, w.log.explained
		}
	}
	if err != nil {
		return cmp.Or(err, w.folder.unlock())
	}
	if lost, unfinished := w.folder.findMarker(); unfinished && w.log.head.log == "" {
		w.lose(lost, "the last run ended before all its events were known to be on the disk")
	}
	if found.unreadable != nil {
		w.lose(0, found.unreadable.Error())
	}
	w.keepDatabases, found.unreadable = found.unreadable != nil, nil
	found.head.log = cmp.Or(found.head.log, w.log.head.log, newLogID())
	w.log, w.saved, w.listed = found, checkpoint{}, time.Time{}
	w.folder.setMarker(w.unreported.count)
	w.countMissing()
	return nil
}

func newLogID() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// listSegments notices sealed segments that somebody removed or put back.
func (w *writer) listSegments() error {
	info, err := os.Stat(w.folder.dir)
	if err != nil || info.ModTime().Equal(w.listed) {
		return err
	}
	// A second change within one tick of the file system's clock leaves the time as it is.
	stable := time.Since(info.ModTime()).Abs() > 20*time.Millisecond
	var sealed []segment
	if err := w.inBackground(func() (err error) {
		sealed, err = findSegments(w.folder.dir)
		return err
	}); err != nil {
		return err
	}
	if w.log.segments = sealed; stable {
		w.listed = info.ModTime()
	}
	w.countMissing()
	return nil
}

// countMissing reports the records that have disappeared since it last did.
func (w *writer) countMissing() {
	absent := w.log.absent()
	if absent > w.log.explained {
		w.logger.Error("audit records were removed or damaged", "count", absent-w.log.explained)
		w.lose(absent-w.log.explained, "stored records were removed or damaged")
	}
	w.log.explained = absent
}

// idleFolders returns the database folders that are not being written.
func (w *writer) idleFolders() (paths []string) {
	for _, name := range databaseFolders() {
		if path := w.folder.join(name); w.database == nil || path != filepath.Dir(w.database.journal.file.Name()) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (w *writer) newDatabase() (d *database, err error) {
	if err := w.folder.needRoom(journalBytes + spareBytes + uint64(w.log.active.bytes)); err != nil {
		return nil, err
	}
	path := w.idleFolders()[0]
	err = w.inBackground(func() (err error) {
		d, err = createDatabase(path)
		return err
	})
	return d, err
}

// replaceDatabase ends the active segment, and begins another in next unless that is nil.
func (w *writer) replaceDatabase(next *database) {
	if w.database != nil && w.log.active.last == 0 {
		w.database.discard()
	}
	w.log.segments = w.log.all()
	w.database, w.log.active = next, segment{lines: next}
}

// sealAll seals every segment but the active one, and then removes their databases.
func (w *writer) sealAll() error {
	for i, s := range w.log.segments {
		if s.isSealed() {
			continue
		}
		var sealed segment
		if err := w.folder.needRoom(uint64(s.bytes) / bestCompression); err != nil {
			return err
		} else if err := w.inBackground(func() (err error) {
			sealed, err = s.seal(w.folder.dir)
			return err
		}); err != nil {
			return err
		}
		w.log.segments = slices.Clone(w.log.segments)
		w.log.segments[i] = sealed
		w.publish()
		if d, ok := s.lines.(*database); ok {
			_ = w.inBackground(func() error { d.discard(); return nil })
		}
	}
	// Earlier releases kept room on the disk in a file named reserve.
	for _, path := range append(w.idleFolders(), w.folder.join("reserve")) {
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		if w.keepDatabases || w.inBackground(func() error { return os.RemoveAll(path) }) != nil {
			if err := os.Rename(path, w.folder.join("unreadable-"+newLogID())); err != nil {
				return err
			}
		}
	}
	w.keepDatabases = false
	return nil
}

// sync puts the newest records on the disk, and then the checkpoint that counts them.
func (w *writer) sync() error {
	log := w.log
	next := checkpoint{log.head.log, log.head.seq, log.head.hash, log.explained}
	if next == w.saved {
		return nil
	}
	err := w.inBackground(func() error {
		for _, s := range log.all() {
			if d, ok := s.lines.(*database); ok {
				if err := d.sync(); err != nil {
					return err
				}
			}
		}
		return w.folder.writeCheckpoint(next)
	})
	if err == nil {
		w.saved = next
	}
	return err
}
