// Package plain makes untrusted text safe to show to a person.
package plain

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text spells out, as Go escapes, the characters that could move a cursor, reorder a line or hide
// in it. Line feeds and tabs stay.
func Text(s string) string { return escape(s, "\n\t") }

// Line is [Text] for a place that holds one line, such as a table's cell.
func Line(s string) string { return escape(s, "") }

// Shorten cuts s to at most limit characters. It is for overviews, never for what a person approves.
func Shorten(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s)[:limit-1]) + "…"
}

func escape(s, keep string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if invalid := r == utf8.RuneError && size == 1; invalid || (hidden(r) && !strings.ContainsRune(keep, r)) {
			quoted := strconv.QuoteToASCII(s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func hidden(r rune) bool {
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
