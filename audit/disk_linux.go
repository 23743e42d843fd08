package audit

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func freeSpace(dir string) (uint64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return 0, err
	}
	if stat.Blocks == 0 { // a file system without a size, such as ramfs
		return ^uint64(0), nil
	}
	return stat.Bavail * uint64(stat.Bsize), nil
}

// allocate gives the first bytes of a sparse file their blocks, so that writing there cannot run out of room.
func allocate(file *os.File, bytes int64) error {
	err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, bytes)
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return &os.PathError{Op: "allocate", Path: file.Name(), Err: err}
	}
	return nil // not every file system can
}
