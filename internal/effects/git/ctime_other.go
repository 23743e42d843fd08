//go:build !linux && !darwin

package git

import (
	"io/fs"
	"time"
)

func changedAt(fs.FileInfo) (time.Time, bool) { return time.Time{}, false }
