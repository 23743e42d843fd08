package sdk

import (
	"errors"
	"path"
	"strings"
)

// wildcard is a pattern for one name or word. [path.Match] is slow in a module, so it is only
// asked once the pattern's literal parts have matched.
type wildcard struct {
	// inner is the longest literal part between prefix and suffix.
	pattern, prefix, inner, suffix string
	literal                        bool
}

func newWildcard(pattern string) (wildcard, error) {
	first := strings.IndexAny(pattern, `*?[\`)
	if first < 0 {
		return wildcard{pattern: pattern, literal: true}, nil
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return wildcard{}, errors.New("a [ is not closed, or its range is malformed")
	}
	last := strings.LastIndexAny(pattern, `*?]\`)
	w := wildcard{pattern: pattern, prefix: pattern[:first], suffix: pattern[last+1:]}
	for rest := pattern[first : last+1]; rest != "" && !strings.Contains(rest, `\`); {
		end := strings.IndexAny(rest+"*", "*?[")
		if end > len(w.inner) {
			w.inner = rest[:end]
		}
		if rest = rest[end:]; strings.HasPrefix(rest, "[") {
			end = strings.IndexByte(rest, ']')
			rest = rest[end:]
		}
		rest = rest[min(1, len(rest)):]
	}
	return w, nil
}

func (w *wildcard) match(name string) bool {
	if w.literal {
		return name == w.pattern
	}
	if !strings.HasPrefix(name, w.prefix) || !strings.HasSuffix(name, w.suffix) || w.inner != "" && !strings.Contains(name, w.inner) {
		return false
	}
	if len(w.pattern) == len(w.prefix)+len(w.suffix)+1 && w.pattern[len(w.prefix)] == '*' {
		return len(name) >= len(w.pattern)-1
	}
	matched, _ := path.Match(w.pattern, name) // newWildcard has checked the pattern
	return matched
}
