// Package redact finds credentials, and masks them.
//
// [Text] and [Kinds] go by shape: a token's prefix, or the name, flag or header before a value.
// A [Masker] serves one call. It also knows what the analyser found, and masks a value wherever it recurs.
//
// Whoever writes a call can label anything a password, and a reviewer must still see what the call
// does. So a value that reads as a command, a path or an address is never masked.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Mask stands where a credential was.
const Mask = "[masked]"

// Text masks the credentials in s, which may be a command, prose or encoded JSON, which stays valid.
// It takes time in proportion to the length of s, and allocates nothing if there is nothing to mask.
func Text(s string) string { return apply(s, find(s)) }

// Prose is [Text] for what will be read as instructions. It masks nothing that could be a sentence.
func Prose(s string) string {
	return apply(s, slices.DeleteFunc(find(s), func(found span) bool {
		return strings.ContainsFunc(s[found.from:found.to], func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf })
	}))
}

// span is where a credential stands in a text.
type span struct {
	from, to int
	kind     string
	// selfEvident says that the value itself shows its kind, as ghp_... does. Otherwise, the words before it do.
	selfEvident bool
}

// apply sorts the spans, and puts one mask over each run of them that overlap.
func apply(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	copied := 0
	for _, next := range spans {
		if next.from >= copied {
			out.WriteString(s[copied:next.from])
			out.WriteString(Mask)
		}
		copied = max(copied, next.to)
	}
	out.WriteString(s[copied:])
	return out.String()
}
