package scaffold

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

const watchInterval = 250 * time.Millisecond

// Watch calls changed at once, and again whenever a source file in or among paths has changed, until
// ctx ends. It polls: a plugin has few files, and this sees new folders and editors' renames alike.
func Watch(ctx context.Context, paths []string, changed func()) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for last := "never"; ctx.Err() == nil; {
		if now := fingerprint(paths); now != last {
			last = now
			changed()
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

func fingerprint(paths []string) string {
	var sum strings.Builder
	for _, root := range paths {
		// A file that vanishes while it is being saved is just left out, so the walk cannot fail.
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case name != root && isOutput(entry.Name()):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir():
				if info, err := entry.Info(); err == nil {
					fmt.Fprintln(&sum, name, info.Size(), info.ModTime().UnixNano())
				}
			}
			return nil
		})
	}
	return sum.String()
}

// isOutput reports whether a compiler, an editor or a redirection writes the file or folder.
func isOutput(name string) bool {
	switch filepath.Ext(name) {
	case ".wasm", ".lock", ".log":
		return true
	}
	return name == "target" || name == "node_modules" || strings.HasPrefix(name, ".")
}
