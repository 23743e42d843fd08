//go:build e2e && linux

package programs_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// This file is all that knows about strace.

var (
	// callLine is "PID name(arguments) = result", where a descriptor is followed by <its path>.
	callLine = regexp.MustCompile(`(?m)^(\d+) +(\w+)\((.*)\) += (\d+)(?:<(.*)>)?$`)
	// pathArgument is a name, perhaps after the descriptor of its folder, or else a descriptor alone.
	pathArgument = regexp.MustCompile(`(?:\w<([^>]*)>, )?"([^"]*)"|\d<([^>]*)>`)
)

// pathOps gives, for each system call but the opens, what it does to its path arguments.
var pathOps = map[string][]sdk.Op{
	"unlink": {sdk.Delete}, "unlinkat": {sdk.Delete}, "rmdir": {sdk.Delete},
	"rename": {sdk.Delete, sdk.Write}, "renameat": {sdk.Delete, sdk.Write}, "renameat2": {sdk.Delete, sdk.Write},
	"link": {sdk.Read, sdk.Write}, "linkat": {sdk.Read, sdk.Write}, "symlink": {sdk.Stat, sdk.Write}, "symlinkat": {sdk.Stat, sdk.Write},
	"mkdir": {sdk.Write}, "mkdirat": {sdk.Write}, "mknod": {sdk.Write}, "mknodat": {sdk.Write}, "creat": {sdk.Write}, "truncate": {sdk.Write},
	"chmod": {sdk.Write}, "fchmodat": {sdk.Write}, "fchmod": {sdk.Write}, "chown": {sdk.Write}, "lchown": {sdk.Write}, "fchownat": {sdk.Write},
	"utimensat": {sdk.Write}, "setxattr": {sdk.Write}, "lsetxattr": {sdk.Write}, "removexattr": {sdk.Write},
}

// trace runs a command, and returns what it and its children did to files.
func (s sandbox) trace(command string) ([]touch, error) {
	log := filepath.Join(s.root, "strace.log")
	err := s.run("strace", "--follow-forks", "--seccomp-bpf", "--successful-only", "--decode-fds=path", "--output", log,
		"--trace=%file,%process,fchdir,fchmod", "bash", "-o", "pipefail", "-c", command)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(log)
	return parseTrace(string(data), s.workspace), err
}

func parseTrace(log, start string) (touches []touch) {
	calls := callLine.FindAllStringSubmatch(log, -1)
	parents, folders := map[string]string{}, map[string]string{}
	for _, call := range calls { // first, since a child's calls may be logged before its birth
		if strings.HasPrefix(call[2], "clone") || strings.HasSuffix(call[2], "fork") {
			parents[call[4]] = call[1]
		}
	}
	for _, call := range calls {
		pid, name, arguments, opened := call[1], call[2], call[3], call[5]
		for from := pid; folders[pid] == "" && from != ""; from = parents[from] {
			folders[pid] = folders[from]
		}
		var paths []string
		for _, match := range pathArgument.FindAllStringSubmatch(arguments, -1) {
			path := cmp.Or(match[2], match[3])
			if !filepath.IsAbs(path) {
				path = filepath.Join(cmp.Or(match[1], folders[pid], start), path)
			}
			paths = append(paths, filepath.Clean(path))
		}
		switch {
		case name == "chdir" || name == "fchdir":
			folders[pid] = paths[0]
		case strings.HasPrefix(name, "open"):
			for _, op := range openOps(arguments) {
				touches = append(touches, touch{op, opened})
			}
		}
		for i, op := range pathOps[name][:min(len(pathOps[name]), len(paths))] {
			touches = append(touches, touch{op, paths[i]})
		}
	}
	return touches
}

func openOps(arguments string) []sdk.Op {
	has := func(flag string) bool { return strings.Contains(arguments, flag) }
	switch {
	case has("O_PATH"), has("O_DIRECTORY"):
		return nil
	case has("O_WRONLY"), has("O_TRUNC"):
		return []sdk.Op{sdk.Write}
	case has("O_RDWR"), has("O_CREAT"):
		return []sdk.Op{sdk.Read, sdk.Write}
	}
	return []sdk.Op{sdk.Read}
}
