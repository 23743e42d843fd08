package walk

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/elfhost/elfhost/internal/effects/wildcard"
)

// Watch is a set of patterns for the last parts of a path, in any letter case.
type Watch struct {
	// A search asks about every name that it meets, so the patterns are indexed by their last part:
	// by all of it if it is plain, or else by the byte that it starts or ends with.
	byName          map[string][]pattern
	byFirst, byLast [256][]pattern
	others          []pattern
}

// pattern holds the parts of a path, last first.
type pattern []wildcard.Pattern

// NewWatch compiles patterns such as ".env.*" and ".kube/config".
func NewWatch(patterns []string) (*Watch, error) {
	watch := &Watch{byName: map[string][]pattern{}}
	for _, source := range patterns {
		var parts pattern
		for _, part := range slices.Backward(strings.Split(fold(strings.Trim(source, "/")), "/")) {
			if parts = append(parts, wildcard.Compile(part)); part == "" {
				return nil, fmt.Errorf("the watched name %q has an empty part", source)
			}
		}
		switch name := parts[0]; {
		case name.Plain():
			watch.byName[name.Prefix] = append(watch.byName[name.Prefix], parts)
		case name.Prefix != "":
			watch.byFirst[name.Prefix[0]] = append(watch.byFirst[name.Prefix[0]], parts)
		case name.Suffix != "":
			last := name.Suffix[len(name.Suffix)-1]
			watch.byLast[last] = append(watch.byLast[last], parts)
		default:
			watch.others = append(watch.others, parts)
		}
	}
	return watch, nil
}

// fold gives one spelling to the names that a file system may take for the same.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Matches reports whether the entry name of the folder dir is watched.
func (w *Watch) Matches(dir, name string) bool {
	if name = fold(name); name == "" {
		return false
	}
	for _, patterns := range [...][]pattern{w.byName[name], w.byFirst[name[0]], w.byLast[name[len(name)-1]], w.others} {
		for _, parts := range patterns {
			if parts[0].Match(name) && parts[1:].matchesEnd(dir) {
				return true
			}
		}
	}
	return false
}

// Covers reports whether a path is watched, or lies below a folder that is.
func (w *Watch) Covers(name string) bool {
	for end := len(name); end > 0; {
		slash := strings.LastIndexByte(name[:end], '/')
		if w.Matches(name[:max(slash, 0)], name[slash+1:end]) {
			return true
		}
		end = slash
	}
	return false
}

func (p pattern) matchesEnd(dir string) bool {
	dir = strings.TrimSuffix(dir, "/")
	for _, part := range p {
		slash := strings.LastIndexByte(dir, '/')
		if !part.Match(fold(dir[slash+1:])) {
			return false
		}
		dir = dir[:max(slash, 0)]
	}
	return true
}
