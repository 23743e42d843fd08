// Package wholefile reads a file of rules only when all of it is there: the first half of a
// config can be a valid, weaker one.
package wholefile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

// ErrBeingWritten is for a file that some process holds open for writing.
var ErrBeingWritten = errors.New("the file is still being written")

// Read reads a regular file that nobody is writing, through decode.
func Read(name string, limit int, decode func(io.Reader) io.Reader) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > int64(limit) && limit < 1<<20:
		return nil, fmt.Errorf("the file is larger than %d KiB", limit>>10)
	case info.Size() > int64(limit):
		return nil, fmt.Errorf("the file is larger than %d MiB", limit>>20)
	case BeingWritten(name):
		return nil, ErrBeingWritten
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A named pipe may just have taken its place.
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(decode(io.LimitReader(file, int64(limit))))
}
