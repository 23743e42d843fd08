package disk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/wildcard"
)

// MaxListed is how many names all the globs of one call may look at.
const MaxListed = 200_000

// GlobOptions are Bash's dotglob, globstar and nocaseglob.
type GlobOptions struct{ Dots, Stars, AnyCase bool }

// Glob returns the paths that pattern matches from dir, sorted and spelled as Bash would.
func (v *View) Glob(dir, pattern string, options GlobOptions) ([]string, error) {
	matches := []string{""}
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		last := i == len(parts)-1
		var next []string
		for _, prefix := range matches {
			next = v.step(next, dir, prefix, part, last, options)
			if v.listed++; v.listed > MaxListed {
				return nil, fmt.Errorf("the glob %.80q looks at more than %d names; narrow it", pattern, MaxListed)
			}
		}
		matches = next
	}
	matches = slices.DeleteFunc(matches, func(match string) bool { return match == "" })
	slices.Sort(matches)
	return slices.Compact(matches), nil
}

// step appends to matches each extension of prefix by one part of a pattern.
func (v *View) step(matches []string, dir, prefix, part string, last bool, options GlobOptions) []string {
	if wildcard.Index(part) < 0 {
		name := prefix + wildcard.Unquote(part)
		if !last {
			return append(matches, name+"/")
		}
		if _, kind, _ := v.Resolve(Join(dir, name), false); kind == Folder || kind != Missing && part != "" {
			return append(matches, name)
		}
		return matches
	}
	deep := part == "**" && options.Stars
	if deep {
		matches = append(matches, prefix)
	}
	if options.AnyCase {
		part = strings.ToLower(part)
	}
	dots := options.Dots || strings.HasPrefix(wildcard.Unquote(part), ".")
	for name, kind := range v.list(Join(dir, prefix)) {
		compared := name
		if options.AnyCase {
			compared = strings.ToLower(name)
		}
		switch {
		case name[0] == '.' && !dots, !wildcard.Match(part, compared):
		case deep && kind == Folder && v.listed <= MaxListed:
			matches = v.step(matches, dir, prefix+name+"/", part, last, options)
		case last:
			matches = append(matches, prefix+name)
		case kind != File:
			matches = append(matches, prefix+name+"/")
		}
	}
	return matches
}

func (v *View) list(dir string) map[string]Kind {
	dir, kind, _ := v.Resolve(dir, true)
	if kind != Folder || v.listed > MaxListed {
		return nil
	}
	names := map[string]Kind{}
	_ = v.List(dir, func(name string, kind Kind) bool { // a glob also counts as it is written
		names[name] = kind
		return v.listed+len(names) <= MaxListed
	})
	for name, made := range v.made {
		if rest, ok := strings.CutPrefix(name, Child(dir, "")); ok && rest != "" && !strings.Contains(rest, "/") {
			names[rest] = made.Kind
		}
	}
	v.listed += len(names) + len(v.made)
	return names
}
