//go:build !wasip1

package sdk

// Log sends a line to the host's log. Outside a module, as in a unit test, it goes to standard error.
func Log(message string) { println(message) }
