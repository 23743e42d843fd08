package sdk

import (
	"path"
	"testing"

	"pgregory.net/rapid"
)

func TestAWildcardMatchesAsPathDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`(a|b|\*|\?|\]|\[ab\]|\[\^a\]|\\a|\\\*|\[\\\]\]){0,6}`).Draw(t, "pattern")
		w, err := newWildcard(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range rapid.SliceOfN(rapid.StringMatching(`[ab*\]]{0,5}`), 50, 50).Draw(t, "names") {
			if want, _ := path.Match(pattern, name); w.match(name) != want {
				t.Fatalf("%q on %q: want %t", pattern, name, want)
			}
		}
	})
}
