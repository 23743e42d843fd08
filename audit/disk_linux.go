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
func allocate(path string, bytes int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	err = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, bytes)
	if !errors.Is(err, unix.ENOSPC) && !errors.Is(err, unix.EDQUOT) {
		err = nil // not every file system can
	}
	return errors.Join(err, file.Close())
}
