package rootonly

import (
	"errors"
	"io/fs"
)

// Check always fails, since Windows has no root.
func Check(string, int) error { return errors.ErrUnsupported }

// Owner is always 0 on Windows.
func Owner(fs.FileInfo) int { return 0 }
