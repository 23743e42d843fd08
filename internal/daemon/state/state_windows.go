package state

// CheckOwner has nothing to refuse on Windows, where new files inherit their folder's rights.
func (Dir) CheckOwner() error { return nil }

// MarkDaemon does nothing on Windows, which does not say who holds a lock.
func (Dir) MarkDaemon() (unmark func()) { return func() {} }

// DaemonPID is always 0 on Windows.
func (Dir) DaemonPID() int { return 0 }
