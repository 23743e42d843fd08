package bash

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
	"mvdan.cc/sh/v3/syntax"
)

// MaxCode bounds a script, not counting the here-documents that hold plain text.
const MaxCode = 256 << 10

// tooLong reports whether source has more than MaxCode bytes for the parser to work on. It parses
// the script without what looks like here-documents, to learn which of those really are.
func tooLong(source string) bool {
	if len(source) <= MaxCode {
		return false
	}
	var outline strings.Builder
	bodies, done := map[uint]string{}, 0 // by their place in the outline
	for _, span := range text.FindDocuments(source, text.Span{End: len(source)}, false) {
		if span.Start >= done {
			outline.WriteString(source[done:span.Start])
			bodies[uint(outline.Len())], done = source[span.Start:span.End], span.End
			outline.WriteByte('.')
		}
	}
	outline.WriteString(source[done:])
	if outline.Len() > MaxCode {
		return true
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(outline.String()), "")
	if err != nil {
		return true
	}
	size := len(source)
	for node := range syntax.Preorder(file) {
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.Hdoc != nil {
			delimiter := outline.String()[redirect.Word.Pos().Offset():redirect.Word.End().Offset()]
			if body := bodies[redirect.Hdoc.Pos().Offset()]; isPlainText(body, delimiter) {
				size -= len(body)
			}
		}
	}
	return size > MaxCode
}

// isPlainText reports whether the parser would read all of a here-document's body as text.
func isPlainText(body, delimiter string) bool {
	name := strings.Trim(delimiter, `'"\`)
	if strings.ContainsAny(name, `'"\$`) || strings.Contains(body, "\x00") {
		return false // the body may end earlier than it seems to
	}
	for line := range strings.Lines(body) {
		if strings.TrimSpace(line) == name {
			return false
		}
	}
	return name != delimiter || !strings.ContainsAny(body, "$`\\")
}
