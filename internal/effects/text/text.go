package text

import "unicode/utf8"

// Word is one argument of a command.
type Word struct {
	Text string
	// Glob is the pattern that the word came from, if any.
	Glob string
	// Private marks text from a here-document, which is kept out of the effects.
	Private bool
}

// Stream is what flows through a pipe, or into a file.
type Stream struct {
	Text    string
	Private bool
	From    Origin
}

// Origin says what a command's input is connected to.
type Origin uint8

// The origins of input.
const (
	Nothing Origin = iota
	Written        // a here-document or here-string
	File
	Pipe
)

// Words makes plain words of texts.
func Words(texts ...string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i].Text = text
	}
	return words
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}

// Clip returns at most limit bytes of s, ending between characters.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}
