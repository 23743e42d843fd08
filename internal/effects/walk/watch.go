package walk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/wildcard"
)

// Watch is a set of patterns for the last parts of a path, in any letter case.
type Watch struct {
	// Each pattern is split into its parts, last first. Most end in a plain name, so a look-up finds them.
	byName map[string][][]string
	others [][]string
}

// NewWatch compiles patterns such as ".env.*" and ".kube/config".
func NewWatch(patterns []string) (*Watch, error) {
	watch := &Watch{byName: map[string][][]string{}}
	for _, pattern := range patterns {
		parts := strings.Split(strings.ToLower(strings.Trim(pattern, "/")), "/")
		if slices.Contains(parts, "") {
			return nil, fmt.Errorf("the watched name %q has an empty part", pattern)
		}
		slices.Reverse(parts)
		if wildcard.Index(parts[0]) < 0 {
			watch.byName[parts[0]] = append(watch.byName[parts[0]], parts)
		} else {
			watch.others = append(watch.others, parts)
		}
	}
	return watch, nil
}

// Matches reports whether the entry name of the folder dir is watched.
func (w *Watch) Matches(dir, name string) bool {
	name = strings.ToLower(name)
	matches := func(parts []string) bool {
		if !wildcard.Match(parts[0], name) {
			return false
		}
		rest := strings.TrimSuffix(dir, "/")
		for _, part := range parts[1:] {
			slash := strings.LastIndexByte(rest, '/')
			if !wildcard.Match(part, strings.ToLower(rest[slash+1:])) {
				return false
			}
			rest = rest[:max(slash, 0)]
		}
		return true
	}
	return slices.ContainsFunc(w.byName[name], matches) || slices.ContainsFunc(w.others, matches)
}
