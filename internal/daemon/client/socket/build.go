package socket

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

const (
	// HeaderBuild carries the [Build] that a client would start as the daemon.
	HeaderBuild = "Elfhost-Build"
	// StatusUpgrading is the answer of a daemon that is making way for that build.
	StatusUpgrading = 421
)

// Build tells one elfhost program file from another.
type Build struct {
	Path           string
	Modified, Size int64
}

// BuildOf describes a program's file as it is now, or with no path, the running program's.
func BuildOf(path string) (b Build, err error) {
	if path == "" {
		if path, err = os.Executable(); err != nil {
			return b, err
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return b, err
	}
	return Build{path, info.ModTime().UnixNano(), info.Size()}, nil
}

func (b Build) String() string { return fmt.Sprintf("%d %d %+q", b.Modified, b.Size, b.Path) }

// ReplacedBy reports whether the build in a [HeaderBuild] took b's place, or is newer. Two installed copies never take turns.
func (b Build) ReplacedBy(header string) bool {
	var other Build
	_, err := fmt.Sscanf(header, "%d %d %q", &other.Modified, &other.Size, &other.Path)
	return err == nil && other != b && (other.Path == b.Path || other.Modified > b.Modified)
}

// Beside returns the path of the program with this name in another program's folder.
func Beside(program, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(filepath.Dir(program), name)
}
