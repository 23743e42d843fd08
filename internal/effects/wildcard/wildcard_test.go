package wildcard

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*", "", true}, {"a*c", "ab/bc", true}, {"a*c", "abcd", false}, {"?", "é", true}, {"?", "", false},
		{"[a-c]", "b", true}, {"[!a-c]", "b", false}, {"[]x]", "]", true}, {"[[:digit:]x]", "7", true}, {"[[:upper:]]", "a", false},
		{"[a", "[a", true}, {`\*`, "a", false}, {Quote(`[*?\]`), `[*?\]`, true},
		{strings.Repeat("*a", 50) + "b", strings.Repeat("a", 200), false},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func TestIndex(t *testing.T) {
	for pattern, want := range map[string]int{"abc": -1, `a\*b?`: 4, "[": -1, "a[b]": 1} {
		if got := Index(pattern); got != want {
			t.Errorf("Index(%q) = %d, want %d", pattern, got, want)
		}
	}
}

func TestMatchPath(t *testing.T) {
	for pair, want := range map[string]bool{
		"a/* a/b": true, "a/* a/b/c": false, "a/** a/b/c": true, "a/** a": false, "**/c c": true, "a/**/c a/b/b/c": true, "a/**/c a/c": true,
		"*.{ts,{j,t}sx} a.jsx": true, "*.{ts,tsx} a.js": false, "{a a": false,
	} {
		if pattern, name, _ := strings.Cut(pair, " "); MatchPath(pattern, name) != want {
			t.Errorf("MatchPath(%q, %q) is not %v", pattern, name, want)
		}
	}
}
