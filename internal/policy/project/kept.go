package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/plugin/archive"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// maxKept bounds the projects whose last good version is stored.
const maxKept = 1000

type record struct {
	Version int    `json:"version"`
	Path    []byte `json:"path"` // which need not be UTF-8
	Text    string `json:"text"`
}

func folder(dir state.Dir) archive.Folder { return archive.Folder(dir.Join("projects")) }

func recordName(path string) string { return fmt.Sprintf("%x.json", sha256.Sum256([]byte(path))) }

// lastGood returns nil if no version is stored, or if that is damaged.
func lastGood(dir state.Dir, path string) *config.Config {
	var kept record
	if found, err := folder(dir).ReadRecord(recordName(path), &kept); !found || err != nil {
		return nil
	}
	rules, _ := config.ParseProject([]byte(kept.Text))
	return rules
}

// Keep stores a good version of a file, and reports whether it differs from the one stored before.
func Keep(dir state.Dir, file *File) (isNew bool, err error) {
	var kept record
	found, _ := folder(dir).ReadRecord(recordName(file.Path), &kept) // One that is damaged is replaced.
	if found && kept.Text == string(file.Rules.Text) {
		return false, nil
	}
	if !found && !makeRoom(folder(dir)) {
		return true, fmt.Errorf("those of %d other projects are kept already", maxKept)
	}
	return true, folder(dir).Write(recordName(file.Path), record{archive.Version, []byte(file.Path), string(file.Rules.Text)}, nil)
}

// makeRoom only deletes the records of files that are gone, so that no project pushes another's out.
func makeRoom(kept archive.Folder) bool {
	entries, _ := os.ReadDir(string(kept))
	left := len(entries)
	for i := 0; i < len(entries) && left >= maxKept; i++ {
		var old record
		_, _ = kept.ReadRecord(entries[i].Name(), &old) // One that is damaged names no file.
		if _, err := os.Lstat(string(old.Path)); errors.Is(err, fs.ErrNotExist) && os.Remove(kept.Path(entries[i].Name())) == nil {
			left--
		}
	}
	return left < maxKept
}
