package disk

import (
	"slices"
	"strings"
)

// linkDepth is how far below a protected folder links are looked for.
const linkDepth = 2

// maxLinkNames bounds the names looked at below one protected folder, which may be a whole project.
const maxLinkNames = 1000

// Alias is a path that leads, by a link, to another.
type Alias struct{ Name, Target string }

// Aliases finds the links at, above and just below an absolute path, which may have wildcards.
// Each link on the way from a name to its file is a Target too, since replacing it leads elsewhere.
func (v *View) Aliases(base, pattern string) (aliases []Alias) {
	names, _ := v.Glob(base, pattern, GlobOptions{Dots: true}) // its limit is far above what a pattern for a rule matches
	if !strings.ContainsAny(pattern, "*?[") {
		names = []string{pattern} // a link may dangle
	}
	realBase, _, _ := v.Resolve(base, true)
	for _, name := range names {
		left := maxLinkNames
		aliases = v.aliases(aliases, Child(base, name), Child(realBase, name), linkDepth, &left)
	}
	return aliases
}

// aliases appends those of name, which would be at expected if no link were on its way.
func (v *View) aliases(aliases []Alias, name, expected string, depth int, left *int) []Alias {
	at, kind, err := v.Resolve(name, false)
	for hops := 0; err == nil && hops < MaxLinks; hops++ {
		if alias := (Alias{name, at}); at != expected && at != Parent(at) && !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
		if kind != Link {
			break
		}
		at, kind, err = v.Resolve(Join(Parent(at), v.lookup(at).Target), false)
	}
	if kind != Folder || depth == 0 {
		return aliases
	}
	var below []string
	_ = v.List(at, func(child string, kind Kind) bool { // what cannot be listed has no links that the agent could find
		if kind != File {
			below = append(below, child)
		}
		*left--
		return *left > 0
	})
	slices.Sort(below)
	for _, child := range below {
		aliases = v.aliases(aliases, Child(name, child), Child(at, child), depth-1, left)
	}
	return aliases
}
