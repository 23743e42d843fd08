//go:build !linux

package policy

// beingWritten cannot be told here; the watcher's quiet period has to do.
func beingWritten(string) bool { return false }
