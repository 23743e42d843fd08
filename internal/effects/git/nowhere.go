package git

import "io/fs"

// Nowhere is a disk with nothing on it, for commands that run on a machine that cannot be looked at.
type Nowhere struct{}

// Stat implements [Disk].
func (Nowhere) Stat(string) (fs.FileInfo, error) { return nil, fs.ErrNotExist }

// Lstat implements [Disk].
func (Nowhere) Lstat(string) (fs.FileInfo, error) { return nil, fs.ErrNotExist }

// ReadLink implements [Disk].
func (Nowhere) ReadLink(string) (string, error) { return "", fs.ErrNotExist }

// Resolve implements [Disk].
func (Nowhere) Resolve(string) (string, error) { return "", fs.ErrNotExist }

// Open implements [Disk].
func (Nowhere) Open(string) (fs.File, error) { return nil, fs.ErrNotExist }
