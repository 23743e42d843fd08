package main

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// target is an access whose path has matched a pattern. The functions here say whether the rule covers it.
type target struct {
	sdk.Access
	e     *sdk.Effects
	path  string // Path or Resolved, whichever matched
	depth int    // as in sdk.Hit
}

func anyAccess(target) bool { return true }

func uses(t target) bool { return t.Op != sdk.Stat }

func changes(t target) bool { return t.Changes() }

func changesFile(t target) bool { return t.Changes() && t.depth <= 0 }

// isFile tells a file from a folder of the same name, such as a Python environment called .env.
func (t target) isFile() bool { return t.depth == 0 && !t.Dir }

func (t target) extension() string { return strings.ToLower(path.Ext(t.path)) }

func usesDotenv(t target) bool {
	return uses(t) && t.isFile() && !isTemplate(t.path) && (t.extension() == ".sh" || !slices.Contains(notKeys, t.extension()))
}

// notKeys are the extensions of public keys, and of code and notes about keys.
var notKeys = []string{".pub", ".md", ".go", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rs", ".rb", ".java", ".c", ".h", ".sh"}

// plants reports whether the access puts a file there. Removing one, or making the folder, plants nothing.
func plants(t target) bool {
	return t.Changes() && t.Op != sdk.Delete && !t.Attributes && t.depth >= 0 && (!t.Dir || t.Recursive) && t.extension() != ".sample"
}

func usesPrivateKey(t target) bool {
	return uses(t) && t.isFile() && !slices.Contains(notKeys, t.extension())
}

var harmlessDevices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty",
}

func usesDevice(t target) bool {
	harmless := slices.Contains(harmlessDevices, t.path) || path.Dir(t.path) == "/dev/fd"
	if harmless && t.Op != sdk.Delete && !t.Attributes {
		return false
	}
	return uses(t) && !inTemp(t.e, t.path) // the temp folder may be /dev/shm
}

var standardStreams = []string{"/proc/self/fd/0", "/proc/self/fd/1", "/proc/self/fd/2"}

func usesKernel(t target) bool { return uses(t) && !slices.Contains(standardStreams, t.path) }

var programFolders = []string{"/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/sbin"}

func usesSystem(t target) bool {
	switch {
	case t.Op == sdk.Stat, t.Op == sdk.Execute:
		return false
	case t.Guess && !t.Changes() && slices.Contains(programFolders, path.Dir(t.path)): // --python /usr/bin/python3
		return false
	case strings.HasPrefix(t.path, "/usr/") && t.e.InWorkspace(t.path): // /usr/src/app
		return false
	}
	return !inTemp(t.e, t.path) // the temp folder may be C:/Windows/Temp
}

func readsSystem(t target) bool { return !t.Changes() && usesSystem(t) }
