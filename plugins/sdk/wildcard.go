package sdk

import (
	"errors"
	"path"
	"strings"
)

// wildcard is a pattern for one name or word. [path.Match] is slow in a module, so it is only
// asked once the pattern's literal ends have matched.
type wildcard struct {
	pattern, prefix, suffix string
	literal                 bool
}

func newWildcard(pattern string) (wildcard, error) {
	first := strings.IndexAny(pattern, `*?[\`)
	if first < 0 {
		return wildcard{pattern: pattern, literal: true}, nil
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return wildcard{}, errors.New("a [ is not closed, or its range is malformed")
	}
	return wildcard{pattern: pattern, prefix: pattern[:first], suffix: pattern[strings.LastIndexAny(pattern, `*?]\`)+1:]}, nil
}

func (w *wildcard) match(name string) bool {
	if w.literal {
		return name == w.pattern
	}
	if !strings.HasPrefix(name, w.prefix) || !strings.HasSuffix(name, w.suffix) {
		return false
	}
	if len(w.pattern) == len(w.prefix)+len(w.suffix)+1 && w.pattern[len(w.prefix)] == '*' {
		return len(name) >= len(w.pattern)-1
	}
	matched, _ := path.Match(w.pattern, name) // newWildcard has checked the pattern
	return matched
}
