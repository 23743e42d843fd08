package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// File is one particular file, as opposed to whatever later has its name.
type File struct {
	Path string
	info os.FileInfo
}

// Remember returns the file that has this name now.
func Remember(path string) File {
	info, err := os.Lstat(path)
	// Windows reads a file's identity only when it is first compared, and may fail to.
	if err == nil && !os.SameFile(info, info) {
		info = nil
	}
	return File{path, info}
}

// Check returns an error if the file is known to have been removed or replaced.
func (f File) Check() error {
	now, err := os.Lstat(f.Path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && f.info != nil && !os.SameFile(f.info, now)) {
		return fmt.Errorf("%s has been removed", f.Path)
	}
	return nil
}
