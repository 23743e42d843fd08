// Package disk spells paths in one way, follows their links and expands globs.
// It changes nothing.
//
// Paths use forward slashes on every platform; a Windows path looks like "C:/Users/dev".
package disk

import (
	"path"
	"strings"
)

// HasDrive reports whether name starts at the root of a Windows drive.
func HasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z' &&
		(len(name) == 2 || name[2] == '/' || name[2] == '\\')
}

// IsWindows reports whether name can only be a Windows path.
func IsWindows(name string) bool { return HasDrive(name) || strings.HasPrefix(name, `\\`) }

// IsAbs reports whether name needs no working folder.
func IsAbs(name string) bool { return strings.HasPrefix(name, "/") || IsWindows(name) }

// FromWindows respells name as Windows would read it: either slash separates, and a stream's
// name and trailing dots and spaces are dropped. A device such as \\.\PhysicalDrive0 lands in /dev.
func FromWindows(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if strings.HasPrefix(name, "//?/") || strings.HasPrefix(name, "//./") {
		if name = name[4:]; len(name) == 2 || !HasDrive(name) {
			return "/dev/" + name
		}
	}
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if i == 0 && HasDrive(part) {
			parts[0] = strings.ToUpper(part)
		} else if strings.Trim(part, ".") != "" {
			part, _, _ = strings.Cut(part, ":")
			parts[i] = strings.TrimRight(part, ". ")
		}
	}
	if strings.EqualFold(parts[len(parts)-1], "nul") {
		return "/dev/null"
	}
	return strings.Join(parts, "/")
}

// Join makes name absolute. It keeps "..", whose meaning depends on links.
func Join(dir, name string) string {
	if IsWindows(name) || HasDrive(dir) {
		name = FromWindows(name)
	}
	switch {
	case HasDrive(name):
		return name
	case !strings.HasPrefix(name, "/"):
		return Child(dir, name)
	case HasDrive(dir) && len(name) > 1 && HasDrive(name[1:2]+":"+name[2:]): // Git Bash's /c/Users
		return strings.ToUpper(name[1:2]) + ":" + name[2:]
	}
	return name
}

// Child returns the path of name in dir.
func Child(dir, name string) string {
	if strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}

// Clean removes ".", ".." and spare slashes from an absolute path.
func Clean(name string) string {
	if HasDrive(name) {
		return name[:2] + path.Clean("/"+name[2:])
	}
	return path.Clean(name)
}

// Parent returns the folder that holds a clean path. The root is its own parent.
func Parent(name string) string { return Clean(name + "/..") }

// Within reports whether the clean path name is dir or lies below it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || strings.HasSuffix(dir, "/"))
}

// Climbs reports whether name has a ".." part.
func Climbs(name string) bool {
	return name == ".." || strings.HasPrefix(name, "../") || strings.HasSuffix(name, "/..") || strings.Contains(name, "/../")
}
