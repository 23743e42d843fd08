package disk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// MaxLinks is how many links one path may pass through, as in Linux.
const MaxLinks = 40

// Kind is what a path names.
type Kind uint8

// The kinds. Whatever cannot be examined is Missing.
const (
	Missing Kind = iota
	File
	Folder
	Link
)

type entry struct {
	kind   Kind
	target string
}

// View is the disk as one call sees it: what is there now, and what the call has made so far.
// The zero value is ready for use by one goroutine.
type View struct {
	// Blind makes the real disk look empty, for a call from another machine.
	Blind bool
	// Fixture, if set, stands in for the real disk, which is then never touched.
	Fixture *Fixture

	seen, made map[string]entry
	linked     bool
	listed     int
}

// MakeFolder notes that the call makes a folder, and its parents, at a resolved path.
func (v *View) MakeFolder(name string) {
	for ; v.Kind(name) == Missing && name != Parent(name); name = Parent(name) {
		v.note(name, entry{kind: Folder})
	}
}

// MakeLink notes that the call makes a link at a resolved path.
func (v *View) MakeLink(name, target string) {
	v.MakeFolder(Parent(name))
	v.note(name, entry{Link, target})
	v.linked = true
}

func (v *View) note(name string, made entry) {
	if v.made == nil {
		v.made = map[string]entry{}
	}
	v.made[name] = made
}

// Linked reports whether the call has made a link.
func (v *View) Linked() bool { return v.linked }

// Kind says what the absolute path name is, after following links.
func (v *View) Kind(name string) Kind {
	_, kind, _ := v.Resolve(name, true) // a loop names nothing
	return kind
}

// Resolve follows the links in an absolute path, dangling ones too. A final link is followed
// if last is set or the path ends in a slash.
func (v *View) Resolve(name string, last bool) (string, Kind, error) {
	return v.resolve(name, last, v.made)
}

// ResolveAsFound is Resolve without what the call has made, which it may fail to make.
func (v *View) ResolveAsFound(name string, last bool) (string, Kind, error) {
	return v.resolve(name, last, nil)
}

func (v *View) resolve(name string, last bool, made map[string]entry) (string, Kind, error) {
	done, rest := splitRoot(name)
	kind := Folder
	for links := 0; rest != ""; {
		part, after, more := strings.Cut(rest, "/")
		if rest = after; part == "" || part == "." {
			continue
		}
		if part == ".." {
			done, kind = Parent(done), Folder
			continue
		}
		next := extend(name, done, part)
		found, ok := made[next]
		if !ok && kind == Folder {
			found = v.lookup(next)
		}
		if found.kind != Link || !more && !last {
			done, kind = next, found.kind
			continue
		}
		if links++; links > MaxLinks {
			return "", Missing, fmt.Errorf("%s leads into a loop of symbolic links; remove or repair the link", Clean(name))
		}
		if rest = found.target; more {
			rest += "/" + after
		}
		if IsAbs(rest) {
			done, rest = splitRoot(rest)
		}
	}
	return done, kind, nil
}

// extend is Child(done, part), taken from name without allocating where that is possible.
func extend(name, done, part string) string {
	start := len(strings.TrimSuffix(done, "/")) + 1
	if end := start + len(part); end <= len(name) && name[start-1] == '/' && name[start:end] == part && strings.HasPrefix(name, done) {
		return name[:end]
	}
	return Child(done, part)
}

func splitRoot(name string) (root, rest string) {
	if HasDrive(name) {
		return name[:2] + "/", name[2:]
	}
	return "/", name
}

// Visible reports whether the real disk can say anything about name. What is under /proc
// and the standard streams would be this process's own, not the agent's.
func (v *View) Visible(name string) bool {
	return v.Fixture != nil || !v.Blind && HasDrive(name) == (runtime.GOOS == "windows") &&
		!strings.HasPrefix(name, "/proc/") && !strings.HasPrefix(name, "/dev/std") && !Within(name, "/dev/fd")
}

func (v *View) lookup(name string) entry {
	if v.Fixture != nil {
		return v.Fixture.entries[name]
	}
	found, ok := v.seen[name]
	if ok || !v.Visible(name) {
		return found
	}
	info, err := os.Lstat(name)
	switch {
	case err != nil:
	case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a Windows junction is irregular
		found.kind = File
		if target, err := os.Readlink(name); err == nil {
			found = entry{Link, filepath.ToSlash(target)}
		}
	case info.IsDir():
		found.kind = Folder
	default:
		found.kind = File
	}
	if v.seen == nil {
		v.seen = map[string]entry{}
	}
	v.seen[name] = found
	return found
}
