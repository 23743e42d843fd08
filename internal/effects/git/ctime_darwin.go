package git

import (
	"io/fs"
	"syscall"
	"time"
)

// changedAt returns a file's ctime, which no program can set back, if the disk has one.
func changedAt(info fs.FileInfo) (time.Time, bool) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctimespec.Unix()), true
	}
	return time.Time{}, false
}
