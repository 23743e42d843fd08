package audit

import (
	"os"

	"golang.org/x/sys/windows"
)

func freeSpace(dir string) (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}

// allocate has nothing to do, since Badger's files are not sparse here.
func allocate(*os.File, int64) error { return nil }
