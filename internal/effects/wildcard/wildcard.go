// Package wildcard matches the shell's patterns: *, ?, [a-z] and backslash escapes.
package wildcard

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Match reports whether pattern matches all of name. A slash is an ordinary character.
// It never takes longer than the product of the two lengths.
func Match(pattern, name string) bool {
	var afterStar, retry string
	starred := false
	for {
		if strings.HasPrefix(pattern, "*") {
			pattern = pattern[1:]
			afterStar, retry, starred = pattern, name, true
			continue
		}
		if name == "" {
			return pattern == ""
		}
		char, size := utf8.DecodeRuneInString(name)
		if rest, ok := matchOne(pattern, char); ok {
			pattern, name = rest, name[size:]
			continue
		}
		if !starred {
			return false
		}
		_, size = utf8.DecodeRuneInString(retry)
		retry = retry[size:]
		pattern, name = afterStar, retry
	}
}

// matchOne matches the first element of pattern and returns the remaining ones.
func matchOne(pattern string, char rune) (string, bool) {
	if pattern == "" {
		return "", false
	}
	switch pattern[0] {
	case '?':
		return pattern[1:], true
	case '[':
		if rest, matched, closed := matchSet(pattern[1:], char); closed {
			return rest, matched
		}
	}
	want, rest := next(pattern)
	return rest, want == char
}

func matchSet(set string, char rune) (rest string, matched, closed bool) {
	negated := strings.HasPrefix(set, "!") || strings.HasPrefix(set, "^")
	if negated {
		set = set[1:]
	}
	for first := true; set != ""; first = false {
		if set[0] == ']' && !first {
			return set[1:], matched != negated, true
		}
		if strings.HasPrefix(set, "[:") {
			if class, after, ok := strings.Cut(set[2:], ":]"); ok {
				matched, set = matched || inClass(class, char), after
				continue
			}
		}
		var low, high rune
		low, set = next(set)
		if high = low; len(set) > 1 && set[0] == '-' && set[1] != ']' {
			high, set = next(set[1:])
		}
		matched = matched || low <= char && char <= high
	}
	return "", false, false
}

func inClass(class string, char rune) bool {
	switch class {
	case "alpha":
		return unicode.IsLetter(char)
	case "digit":
		return unicode.IsDigit(char)
	case "alnum":
		return unicode.IsLetter(char) || unicode.IsDigit(char)
	case "lower":
		return unicode.IsLower(char)
	case "upper":
		return unicode.IsUpper(char)
	case "space", "blank":
		return unicode.IsSpace(char)
	case "punct":
		return unicode.IsPunct(char) || unicode.IsSymbol(char)
	}
	return true
}

func next(pattern string) (rune, string) {
	if len(pattern) > 1 && pattern[0] == '\\' {
		pattern = pattern[1:]
	}
	char, size := utf8.DecodeRuneInString(pattern)
	return char, pattern[size:]
}

// Index returns the position of the first wildcard in pattern, or -1.
func Index(pattern string) int {
	lastClose := strings.LastIndexByte(pattern, ']')
	for i := 0; i < len(pattern); i++ {
		switch char := pattern[i]; {
		case char == '\\':
			i++
		case char == '*', char == '?', char == '[' && lastClose > i+1:
			return i
		}
	}
	return -1
}

// Quote returns a pattern that matches only literal.
func Quote(literal string) string {
	const special = `*?[]\`
	if !strings.ContainsAny(literal, special) {
		return literal
	}
	var quoted strings.Builder
	for _, char := range []byte(literal) {
		if strings.IndexByte(special, char) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(char)
	}
	return quoted.String()
}

// Unquote removes the backslash escapes from pattern.
func Unquote(pattern string) string {
	if !strings.Contains(pattern, `\`) {
		return pattern
	}
	literal := make([]byte, 0, len(pattern))
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		literal = append(literal, pattern[i])
	}
	return string(literal)
}

// Pattern is a pattern with its literal ends, which rule out most names at once.
type Pattern struct {
	Prefix, Suffix string
	source         string
}

// Compile prepares a pattern for matching many names.
func Compile(pattern string) Pattern {
	first := Index(pattern)
	if first < 0 {
		return Pattern{Prefix: Unquote(pattern)}
	}
	return Pattern{Unquote(pattern[:first]), pattern[strings.LastIndexAny(pattern, `*?]\`)+1:], pattern}
}

// Plain reports whether the pattern has no wildcards, so that it matches its Prefix alone.
func (p Pattern) Plain() bool { return p.source == "" }

// Match reports whether the pattern matches all of name.
func (p Pattern) Match(name string) bool {
	if p.Plain() {
		return name == p.Prefix
	}
	return strings.HasPrefix(name, p.Prefix) && strings.HasSuffix(name, p.Suffix) && Match(p.source, name)
}

// MatchPath is Match for the patterns of ignore files and ripgrep, in which only "**" crosses a
// slash and {a,b} lists alternatives. Its time doubles with each pair of braces.
func MatchPath(pattern, name string) bool {
	if open := strings.LastIndexByte(pattern, '{'); open >= 0 {
		if list, rest, closed := strings.Cut(pattern[open+1:], "}"); closed {
			return slices.ContainsFunc(strings.Split(list, ","), func(choice string) bool { return MatchPath(pattern[:open]+choice+rest, name) })
		}
	}
	parts, names := strings.Split(pattern, "/"), strings.Split(name, "/")
	// As in Match, with parts for characters and "**" for the star.
	for p, n, afterStars, retry := 0, 0, -1, 0; ; {
		switch {
		case n == len(names):
			return p == len(parts)
		case p < len(parts) && parts[p] == "**":
			p++
			afterStars, retry = p, n
		case p < len(parts) && Match(parts[p], names[n]):
			p, n = p+1, n+1
		case afterStars < 0:
			return false
		default:
			retry++
			p, n = afterStars, retry
		}
	}
}
