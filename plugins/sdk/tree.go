package sdk

import (
	"errors"
	"math"
	"slices"
)

// node is a place in a tree of patterns, reached by matching some names.
type node struct {
	ends  []int // the patterns that end here
	below []int // the patterns that go on from here
	names map[string]*node
	globs []glob
	deep  *node // what follows **
	// starts has a bit for how each of names and globs starts, and finishes one for how each other glob finishes.
	// In a module a map look-up or a comparison of strings is dear, and these spare most names both.
	starts, finishes bits
}

// bits is a set of hashes of one or two bytes.
type bits [4]uint64

var allBits = bits{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}

// hashAt hashes the two bytes from at, or the only byte of a name.
func hashAt(name string, at int) uint8 {
	if len(name) < 2 {
		return name[0]
	}
	return name[at]*37 + name[at+1]
}

func (b *bits) add(hash uint8)      { b[hash/64] |= 1 << (hash % 64) }
func (b *bits) has(hash uint8) bool { return b[hash/64]&(1<<(hash%64)) != 0 }

type glob struct {
	wildcard
	next *node
}

func (n *node) add(id int, names []string) error {
	for i, name := range names {
		if name == "**" && i > 0 && i == len(names)-1 {
			break // a folder's pattern covers what is below already
		}
		if name == "." || name == ".." {
			return errors.New(`paths are clean, so "` + name + `" never matches`)
		}
		w, err := newWildcard(name)
		if err != nil {
			return err
		}
		n.below = append(n.below, id)
		n = n.child(w)
	}
	n.ends = append(n.ends, id)
	return nil
}

func (n *node) child(w wildcard) *node {
	name := w.pattern
	switch {
	case w.literal || len(w.prefix) >= 2:
		n.starts.add(hashAt(name, 0))
	case len(w.suffix) >= 2:
		n.finishes.add(hashAt(name, len(name)-2))
	default:
		n.starts = allBits
	}
	if name == "**" {
		if n.deep == nil {
			n.deep = new(node)
		}
		return n.deep
	}
	if !w.literal {
		i := slices.IndexFunc(n.globs, func(g glob) bool { return g.pattern == name })
		if i < 0 {
			i = len(n.globs)
			n.globs = append(n.globs, glob{w, new(node)})
		}
		return n.globs[i].next
	}
	if n.names == nil {
		n.names = map[string]*node{}
	}
	if n.names[name] == nil {
		n.names[name] = new(node)
	}
	return n.names[name]
}

// search collects the hits of one path.
type search struct {
	hits    []Hit
	start   int // how many hits the caller already had
	parents bool
	// tried counts, for what follows each **, the ends of the path that it has been compared with.
	// Without that, each further ** in a pattern would multiply the work.
	tried map[*node]int
}

func (s *search) report(patterns []int, depth int) {
	for _, id := range patterns {
		at := len(s.hits)
		for at > s.start && s.hits[at-1].Pattern > id {
			at--
		}
		s.hits = append(s.hits, Hit{})
		copy(s.hits[at+1:], s.hits[at:])
		s.hits[at] = Hit{id, depth}
	}
}

// anchored searches a tree whose patterns start at folder.
func (s *search) anchored(tree *node, folder string, parts []string) {
	if folder == "" || len(tree.ends)+len(tree.below) == 0 {
		return
	}
	var space [16]string
	base := canonical(space[:0], folder)
	shared := min(len(base), len(parts))
	switch {
	case !slices.Equal(base[:shared], parts[:shared]):
	case shared == len(base):
		s.visit(tree, parts[shared:])
	case s.parents:
		s.report(tree.ends, -1)
		s.report(tree.below, -1)
	}
}

// visit reports what n matches, with parts still to go.
func (s *search) visit(n *node, parts []string) {
	if len(n.ends) > 0 {
		s.report(n.ends, len(parts))
	}
	if len(parts) > 0 {
		s.step(n, parts)
	} else if s.parents {
		s.report(n.below, -1)
	}
}

// step follows every branch of n that takes the first of parts.
func (s *search) step(n *node, parts []string) {
	name := parts[0]
	if !n.starts.has(hashAt(name, 0)) && !n.finishes.has(hashAt(name, len(name)-2)) {
		return
	}
	if next := n.names[name]; next != nil {
		s.visit(next, parts[1:])
	}
	for i := range n.globs {
		if g := &n.globs[i]; g.match(name) {
			s.visit(g.next, parts[1:])
		}
	}
	if n.deep == nil {
		return
	}
	if s.tried == nil {
		s.tried = map[*node]int{}
	}
	if untried := len(parts) + 1 - s.tried[n.deep]; untried > 0 {
		s.tried[n.deep] += untried
		for i := range untried {
			s.visit(n.deep, parts[i:])
		}
	}
}
