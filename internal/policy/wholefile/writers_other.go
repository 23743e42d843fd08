//go:build !linux

package wholefile

// BeingWritten cannot be told here; the watcher's quiet period has to do.
func BeingWritten(string) bool { return false }
