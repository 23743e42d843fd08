// Package osuser names the user that this process runs as. It is apart from state, which the hook links.
package osuser

import (
	"os"
	"os/user"
	"strconv"
)

// Name returns the user's name, or number if the system has no name for it.
func Name() string {
	if current, err := user.Current(); err == nil { // The answer is cached.
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
}
