package text

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Digest returns what stands in the effects for content that is left out.
func Digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "[sha256:" + hex.EncodeToString(sum[:]) + ", " + strconv.Itoa(len(content)) + " bytes]"
}

// Span is a range of bytes.
type Span struct{ Start, End int }

// Hide returns s with a digest in place of each span. Spans may overlap.
func Hide(s string, spans []Span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var hidden strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		span := spans[i]
		for i++; i < len(spans) && spans[i].Start <= span.End; i++ {
			span.End = max(span.End, spans[i].End)
		}
		if span.Start < span.End {
			hidden.WriteString(s[done:span.Start])
			hidden.WriteString(Digest(s[span.Start:span.End]))
			done = span.End
		}
	}
	return hidden.String() + s[done:]
}

// HideDocuments returns s without the bodies of the here-documents that it seems to hold.
func HideDocuments(s string) string { return Hide(s, FindDocuments(s, Span{0, len(s)}, false)) }

// maxUnclosed bounds the searches for a closing line that find none, each of which reads to the end.
const maxUnclosed = 16

// FindDocuments finds the bodies of here-documents in a part of s by their look alone, for text
// that no parser has read: a quoted script, or what follows a syntax error. A body that is never
// closed counts only if open is set, since "<<" is also a shift.
func FindDocuments(s string, part Span, open bool) (bodies []Span) {
	if s = s[:part.End]; !strings.Contains(s[part.Start:], "<<") {
		return nil
	}
	lastNewline := strings.LastIndexByte(s[part.Start:], '\n')
	next := 0 // where the body of a second document on the same line would start
	for at, unclosed := part.Start, 0; ; {
		if n := len(bodies); n > 0 && at >= bodies[n-1].Start {
			at = max(at, next)
		}
		found := strings.Index(s[at:], "<<")
		if found < 0 {
			return bodies
		}
		at += found + len("<<")
		if n := len(bodies); n > 0 && at > bodies[n-1].Start && at <= next {
			continue
		}
		name := delimiter(s[at:])
		if name == "" {
			at += len(s[at:]) - len(strings.TrimLeft(s[at:], "<"))
			continue
		}
		newline := "\n"
		if part.Start+lastNewline < at {
			newline = `\n` // as in $'...' and printf
		}
		_, body, ok := strings.Cut(s[max(at, next):], newline)
		if !ok {
			return bodies
		}
		start := len(s) - len(body)
		length, closed := bodyLength(body, name, newline)
		switch {
		case closed:
			bodies, next = append(bodies, Span{start, start + length}), min(start+length+len(newline), len(s))
			if !strings.Contains(s[at:start], "<<") {
				at = next
			}
		case open || unclosed == maxUnclosed:
			return append(bodies, Span{start, len(s)})
		default:
			unclosed++
		}
	}
}

// delimiter returns the word that names a here-document, given what follows "<<".
func delimiter(s string) string {
	s = strings.TrimLeft(strings.TrimPrefix(s, "-"), " \t'\"\\")
	if end := strings.IndexAny(s, " \t\r\n'\"\\;&|<>()"); end >= 0 {
		s = s[:end]
	}
	if s == "" || s[0] != '_' && (s[0]|0x20 < 'a' || s[0]|0x20 > 'z') {
		return ""
	}
	return s
}

func bodyLength(body, name, newline string) (int, bool) {
	length := 0
	for line := range strings.SplitSeq(body, newline) {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, "\t"), name); ok && (rest == "" || strings.IndexByte("\r'\")`\\", rest[0]) >= 0) {
			return max(length-len(newline), 0), true
		}
		length += len(line) + len(newline)
	}
	return 0, false
}
