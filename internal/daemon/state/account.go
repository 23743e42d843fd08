package state

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// AccountPlace is the place that this process's user has by the system's records, which no flag or variable moves.
func AccountPlace() (Place, error) {
	id := strconv.Itoa(os.Getuid())
	records, _ := os.ReadFile("/etc/passwd")
	home := homeIn(records, id)
	if home == "" { // The account may be in a directory service.
		ask := exec.Command("/usr/bin/getent", "passwd", id)
		if runtime.GOOS == "darwin" {
			ask = exec.Command("/usr/bin/id", "-P")
		}
		ask.Env = []string{}
		records, _ = ask.Output()
		home = homeIn(records, id)
	}
	if !filepath.IsAbs(home) {
		return Place{}, fmt.Errorf("the system knows no home folder for the user with ID %s", id)
	}
	return Locate(filepath.Join(home, defaultName), home, "/tmp")
}

// homeIn finds a user's home folder in lines as passwd(5) has them, on Linux or macOS.
func homeIn(records []byte, id string) string {
	for line := range strings.Lines(string(records)) {
		if fields := strings.Split(line, ":"); len(fields) >= 7 && fields[2] == id && !strings.HasPrefix(line, "#") {
			return fields[len(fields)-2]
		}
	}
	return ""
}
