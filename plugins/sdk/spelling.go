package sdk

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

func onDrive(path string) bool { return len(path) >= 2 && path[1] == ':' && path[0] != '/' }

// appendParts splits a path into names, each in the one spelling that stands for all those
// that a file system could take for the same file.
func appendParts(parts []string, path string) []string {
	windows := onDrive(path)
	for i := 0; i < len(path); i++ {
		start, plain := i, true
		for ; i < len(path) && path[i] != '/'; i++ {
			if c := path[i]; c >= utf8.RuneSelf || c == ':' || 'A' <= c && c <= 'Z' {
				plain = false
			}
		}
		if i == start {
			continue
		}
		name := path[start:i]
		if last := path[i-1]; !plain || last == '.' || last == ' ' {
			// Going by way of upper case makes ſ meet s.
			name = plainName(strings.ToLower(strings.ToUpper(name)), windows && start > 0)
		}
		parts = append(parts, name)
	}
	return parts
}

// plainName drops what Windows ignores: a stream, and trailing dots and spaces.
func plainName(name string, windows bool) string {
	file := strings.TrimSuffix(name, "::$data")
	if windows {
		file, _, _ = strings.Cut(name, ":")
	}
	return cmp.Or(strings.TrimRight(file, ". "), name)
}

// unalias rewrites, in place, a path that starts with a second way into the file system.
func unalias(parts []string) (_ []string, aliased bool) {
	if len(parts) == 0 {
		return parts, false
	}
	at := func(i int) string {
		if i < len(parts) {
			return parts[i]
		}
		return ""
	}
	drive := func(i int) ([]string, bool) {
		parts[i] = parts[i][:1] + ":"
		for j := i + 1; j < len(parts); j++ {
			parts[j] = plainName(parts[j], true)
		}
		return parts[i:], true
	}
	switch first, second := parts[0], at(1); {
	case first == "private" && (second == "etc" || second == "var" || second == "tmp"): // macOS
		return parts[1:], true
	case first == "system" && second == "volumes" && at(2) == "data", first == "proc" && at(2) == "root":
		return parts[3:], true
	case first == "proc" && at(2) == "task" && at(4) == "root":
		return parts[5:], true
	case (first == "mnt" || first == "cygdrive") && isLetter(second), // WSL, Cygwin
		(first == "?" || first == ".") && isLetter(strings.TrimSuffix(second, ":")), // \\?\C:\
		len(second) == 2 && second[1] == '$' && isLetter(second[:1]):                // \\host\c$\
		return drive(1)
	case isLetter(first): // Git Bash
		return drive(0)
	}
	return parts, false
}

func isLetter(s string) bool { return len(s) == 1 && 'a' <= s[0] && s[0] <= 'z' }

// canonical returns the parts of a path with every alias removed.
func canonical(parts []string, path string) []string {
	parts = appendParts(parts, path)
	for aliased := true; aliased; {
		parts, aliased = unalias(parts)
	}
	return parts
}
