package sdk

import (
	"errors"
	"slices"
	"strings"
)

// Matcher is a set of path patterns. It is safe for concurrent use.
//
//	.env             this name in any folder
//	infra/prod/      these names in any folder; also anchored at the workspace
//	**/.kube/config  these names in any folder, and not anchored
//	./infra/prod/    anchored at the workspace, or one of its further roots
//	~/.ssh/          anchored at the home folder
//	/etc/            anchored at the root; "C:/Windows/" at a drive, "?:/Windows/" at any drive
//
// A pattern matches the path that it names and everything below; a final slash is only for the
// reader. Within a name, *, ? and [a-z] are wildcards; ** is any number of folders; {a,b} lists
// alternatives; a backslash is a slash.
//
// Letter case never matters, nor do other spellings of the same place: /private/etc,
// /proc/1/root/etc, /mnt/c/Windows, /c/Windows, and Windows' trailing dots and streams.
type Matcher struct {
	// Each is a tree of names, so that a path costs a look-up a name however many patterns there are.
	root, home, workspace, anywhere node
}

// Hit is one pattern's match of a path.
type Hit struct {
	// Pattern is the pattern's position among those given to [NewMatcher].
	Pattern int
	// Depth is 0 for the path that the pattern names, 1 for a file in that folder and so on,
	// and -1 for any parent.
	Depth int
}

// NewMatcher compiles patterns. The error names one that is malformed.
func NewMatcher(patterns ...string) (*Matcher, error) {
	m := new(Matcher)
	for id, pattern := range patterns {
		if err := m.add(id, strings.ReplaceAll(pattern, `\`, "/")); err != nil {
			return nil, errors.New(`pattern "` + pattern + `": ` + err.Error())
		}
	}
	return m, nil
}

// MustMatcher is [NewMatcher] for patterns written in the source. It panics on a malformed one.
func MustMatcher(patterns ...string) *Matcher {
	m, err := NewMatcher(patterns...)
	if err != nil {
		panic(err)
	}
	return m
}

// Match reports whether the access, as written or as resolved, touches a path that a pattern
// matches. A recursive change to a parent does: "rm -rf infra" matches "infra/prod/".
func (m *Matcher) Match(e *Effects, a Access) bool {
	parents := a.Recursive && a.Changes()
	return len(m.AppendHits(nil, e, a.Path, parents)) > 0 ||
		a.Resolved != a.Path && len(m.AppendHits(nil, e, a.Resolved, parents)) > 0
}

// AppendHits appends every match of one path, in the patterns' order and perhaps more than once.
// With parents set, it includes the patterns that name something below the path: those
// that are anchored there, and those whose first names the path ends in.
func (m *Matcher) AppendHits(hits []Hit, e *Effects, path string, parents bool) []Hit {
	if path == "" {
		return hits
	}
	var space [16]string
	s := search{hits: hits, start: len(hits), parents: parents}
	parts := appendParts(space[:0], path)
	for aliased := true; aliased; parts, aliased = unalias(parts) {
		s.visit(&m.root, parts)
		s.tried = nil // the next spelling has other names
	}
	for i := range parts {
		s.step(&m.anywhere, parts[i:])
	}
	s.anchored(&m.home, e.Home, parts)
	s.anchored(&m.workspace, e.Workspace, parts)
	for _, root := range e.Roots {
		s.anchored(&m.workspace, root, parts)
	}
	return s.hits
}

func (m *Matcher) add(id int, pattern string) error {
	alternatives, err := expandBraces(pattern)
	if err != nil {
		return err
	}
	for _, pattern := range alternatives {
		names := appendParts(nil, pattern)
		trees := []*node{&m.anywhere}
		switch {
		case strings.TrimSpace(pattern) == "":
			return errors.New("it is empty")
		case pattern[0] == '/' || onDrive(pattern):
			trees, names = []*node{&m.root}, canonical(nil, pattern)
		case names[0] == "~":
			trees, names = []*node{&m.home}, names[1:]
		case names[0] == ".":
			trees, names = []*node{&m.workspace}, names[1:]
		case names[0] == "**" && len(names) > 1:
			names = names[1:]
		case len(names) > 1:
			trees = append(trees, &m.workspace)
		}
		for _, tree := range trees {
			if err := tree.add(id, names); err != nil {
				return err
			}
		}
	}
	return nil
}

// WatchNames returns what to put in [Plugin.Watch] so that the host finds the files of patterns
// below a recursive read: the last one or two names of each. It skips malformed patterns.
func WatchNames(patterns ...string) (watch []string) {
	for _, pattern := range patterns {
		alternatives, _ := expandBraces(strings.ReplaceAll(pattern, `\`, "/"))
		for _, pattern := range alternatives {
			names := appendParts(nil, pattern)
			for len(names) > 1 && strings.Trim(names[len(names)-1], "*") == "" {
				names = names[:len(names)-1] // "secrets/**" is found by its folder
			}
			start := len(names)
			for start > 0 && len(names)-start < 2 && !isAnchor(names[start-1]) {
				start--
			}
			if name := strings.Join(names[start:], "/"); name != "" && !slices.Contains(watch, name) {
				watch = append(watch, name)
			}
		}
	}
	return watch
}

// LinkNames returns what to put in [Plugin.Links] so that the paths of patterns stay protected
// where they are links. A pattern for any folder is looked for at the top of the home folder and the workspace.
func LinkNames(patterns ...string) (links []string) {
	for _, pattern := range patterns {
		alternatives, _ := expandBraces(strings.ReplaceAll(pattern, `\`, "/"))
		for _, name := range alternatives {
			name = strings.TrimRight(strings.TrimPrefix(strings.TrimSuffix(name, "/**"), "**/"), "/")
			switch first, _, anchored := strings.Cut(name, "/"); {
			case name == "" || strings.Contains(name, "**") || first == "?:":
			case anchored && (first == "" || isAnchor(first)):
				links = append(links, name)
			default:
				links = append(links, "~/"+name, "./"+name)
			}
		}
	}
	return links
}

func isAnchor(name string) bool {
	return name == "**" || name == "~" || name == "." || strings.HasSuffix(name, ":")
}

// maxAlternatives bounds what the braces of one pattern expand to.
const maxAlternatives = 256

func expandBraces(pattern string) ([]string, error) {
	patterns := []string{pattern}
	for i := 0; i < len(patterns); {
		pattern := patterns[i]
		open := strings.LastIndexByte(pattern, '{')
		if open < 0 {
			i++
			continue
		}
		list, rest, closed := strings.Cut(pattern[open+1:], "}")
		if !closed {
			return nil, errors.New("a { is not closed")
		}
		patterns = slices.Delete(patterns, i, i+1)
		for choice := range strings.SplitSeq(list, ",") {
			patterns = append(patterns, pattern[:open]+choice+rest)
		}
		if len(patterns) > maxAlternatives {
			return nil, errors.New("its braces give more than 256 alternatives")
		}
	}
	return patterns, nil
}
