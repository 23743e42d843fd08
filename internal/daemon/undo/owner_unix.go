//go:build unix

package undo

import (
	"io/fs"
	"syscall"
)

// ownerOf returns a file's user and group.
func ownerOf(info fs.FileInfo) [2]int {
	stat := info.Sys().(*syscall.Stat_t)
	return [2]int{int(stat.Uid), int(stat.Gid)}
}
