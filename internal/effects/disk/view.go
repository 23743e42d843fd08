package disk

import (
	"fmt"
	"strings"
)

// MaxLinks is how many links one path may pass through, as in Linux.
const MaxLinks = 40

// View is the disk as one call sees it: what is there now, and what the call has made so far.
// It is for one goroutine.
type View struct {
	Disk

	seen, made map[string]Entry
	linked     bool
	listed     int
}

// MakeFolder notes that the call makes a folder, and its parents, at a resolved path.
func (v *View) MakeFolder(name string) {
	for ; v.Kind(name) == Missing && name != Parent(name); name = Parent(name) {
		v.note(name, Entry{Kind: Folder})
	}
}

// MakeLink notes that the call makes a link at a resolved path.
func (v *View) MakeLink(name, target string) {
	v.MakeFolder(Parent(name))
	v.note(name, Entry{Kind: Link, Target: target})
	v.linked = true
}

func (v *View) note(name string, made Entry) {
	if v.made == nil {
		v.made = map[string]Entry{}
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

func (v *View) resolve(name string, last bool, made map[string]Entry) (string, Kind, error) {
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
		if found.Kind != Link || !more && !last {
			done, kind = next, found.Kind
			continue
		}
		if links++; links > MaxLinks {
			return "", Missing, fmt.Errorf("%s leads into a loop of symbolic links; remove or repair the link", Clean(name))
		}
		if rest = found.Target; more {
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

// Modified returns when the file or folder at an absolute path last changed, as in [Entry].
func (v *View) Modified(name string) int64 {
	resolved, _, _ := v.Resolve(name, true)
	return v.lookup(resolved).Modified
}

func (v *View) lookup(name string) Entry {
	found, ok := v.seen[name]
	if !ok {
		if v.seen == nil {
			v.seen = map[string]Entry{}
		}
		found = v.Lstat(name)
		v.seen[name] = found
	}
	return found
}
