// Package text represents the partly known text that commands pass around.
//
// What is only known at run time, such as $UNSET or the output of a program, is a hole: one
// character from an unassigned plane of Unicode, which indexes a table. Partly known text is
// therefore an ordinary string, and keeps its holes through joining, splitting and a second
// parse by sh -c or eval.
package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Kind says how much is known about a hole.
type Kind uint8

// The kinds of hole.
const (
	// Any may be any text, or none.
	Any Kind = iota
	// Name is a harmless part of a name: a number, a date.
	Name
	// Below is the rest of a path that was found below the folder before it.
	Below
	// Lost had more possible values than could be followed.
	Lost
)

// Hole describes text that is only known at run time.
type Hole struct {
	Kind Kind
	// Source is the text as written.
	Source string
	Feeds  Feeds
	// Origin numbers the command or file that the text came from, if that is known.
	Origin int
	// Filter says which paths a Below hole stands for, and Some that they are not all.
	Filter *walk.Filter
	Some   bool
}

// Feeds is a set of origins.
type Feeds uint8

// The origins that are followed.
const (
	Download Feeds = 1 << iota
	Decoder
)

// List returns the wire form of f.
func (f Feeds) List() (list []sdk.Feed) {
	if f&Download != 0 {
		list = append(list, sdk.Download)
	}
	if f&Decoder != 0 {
		list = append(list, sdk.Decoder)
	}
	return list
}

const (
	firstHole  = 0xD0000                                // one for each set of feeds, see Output
	firstTable = firstHole + rune(Download|Decoder) + 1 // those in a table
	lastHole   = 0xDFFFD                                // always Lost
	leadByte   = 0xF3
	// maxSource is how much of a hole's source is shown.
	maxSource = 120
)

// Output returns the hole for a program's unknown output.
func Output(feeds Feeds) string { return string(firstHole + rune(feeds)) }

func isHole(char rune) bool { return firstHole <= char && char <= lastHole }

// Index returns the position of the first hole in s, or -1.
func Index(s string) int {
	if strings.IndexByte(s, leadByte) < 0 {
		return -1
	}
	return strings.IndexFunc(s, isHole)
}

// Known reports whether s has no holes.
func Known(s string) bool { return Index(s) < 0 }

// MayAddHoles reports whether result has more holes than source, or a byte that could start one.
func MayAddHoles(source, result string) bool {
	if strings.IndexByte(result, leadByte) < 0 {
		return false
	}
	count := func(s string) (n int) {
		for i, char := range s {
			if isHole(char) || char == utf8.RuneError && s[i] == leadByte {
				n++
			}
		}
		return n
	}
	return count(result) > count(source)
}

// HoleSize is the length of a hole in bytes.
const HoleSize = 4

// Holes is the table of one call's holes. The zero value is ready for use.
type Holes struct {
	list  []Hole
	index map[Hole]string
}

// New returns the character that stands for hole.
func (h *Holes) New(hole Hole) string {
	// Only the first line is kept, since a here-document may follow it.
	if line, _, cut := strings.Cut(hole.Source, "\n"); cut || len(line) > maxSource {
		hole.Source = Clip(line, maxSource) + "..."
	}
	char, ok := h.index[hole]
	if !ok {
		if h.index == nil {
			h.index = map[Hole]string{}
		}
		char = string(min(firstTable+rune(len(h.list)), lastHole))
		if firstTable+rune(len(h.list)) < lastHole {
			h.list, h.index[hole] = append(h.list, hole), char
		}
	}
	return char
}

// At returns the hole that s starts with.
func (h *Holes) At(s string) Hole {
	char, _ := utf8.DecodeRuneInString(s)
	switch {
	case firstHole <= char && char < firstTable:
		return Hole{Source: "$(...)", Feeds: Feeds(char - firstHole)}
	case firstTable <= char && int(char-firstTable) < len(h.list):
		return h.list[char-firstTable]
	}
	return Hole{Kind: Lost, Source: "..."}
}

// Replace returns s with each hole replaced by what with returns for it.
func (h *Holes) Replace(s string, with func(Hole) string) string {
	at := Index(s)
	if at < 0 {
		return s
	}
	var replaced strings.Builder
	for ; at >= 0; at = Index(s) {
		replaced.WriteString(s[:at])
		replaced.WriteString(with(h.At(s[at:])))
		s = s[at+HoleSize:]
	}
	return replaced.String() + s
}

// Show returns s with its holes as they were written.
func (h *Holes) Show(s string) string {
	return h.Replace(s, func(hole Hole) string { return hole.Source })
}

// In returns the holes in s.
func (h *Holes) In(s string) (holes []Hole) {
	for at := Index(s); at >= 0; at = Index(s) {
		holes, s = append(holes, h.At(s[at:])), s[at+HoleSize:]
	}
	return holes
}

// Feeds returns the kinds of program that the holes in s came from.
func (h *Holes) Feeds(s string) (feeds Feeds) {
	for _, hole := range h.In(s) {
		feeds |= hole.Feeds
	}
	return feeds
}

// Origins returns the Origin of each hole in s that has one.
func (h *Holes) Origins(s string) (origins []int) {
	for _, hole := range h.In(s) {
		if hole.Origin != 0 && !slices.Contains(origins, hole.Origin) {
			origins = append(origins, hole.Origin)
		}
	}
	return origins
}

// Has reports whether s has a hole of the given kind.
func (h *Holes) Has(s string, kind Kind) bool {
	return slices.ContainsFunc(h.In(s), func(hole Hole) bool { return hole.Kind == kind })
}
