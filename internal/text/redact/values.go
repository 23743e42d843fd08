package redact

import (
	"strings"
	"unicode/utf8"
)

const (
	// shortestValue is the least that is masked where the words before it leave some doubt.
	shortestValue = 6
	// lookahead bounds how far a value is examined before it is taken for a secret, which keeps the scan linear.
	lookahead = 256
	// maxWords is the longest passphrase that is told from a sentence.
	maxWords = 8
)

// value finds the value that s begins with, inside its quotes if it has any. It is empty for one that a reviewer must see.
func value(s string) (from, to int) {
	from = quoteLen(s)
	if from > 0 {
		if text, closed := quotedText(s[from:], s[:from]); closed && isData(text) {
			return from, from + len(text)
		} else if closed && strings.Contains(text, " ") {
			return from, from // Its first word may be a program's name.
		}
	}
	return from, from + bareLen(s[from:])
}

// quotedText returns what s holds before the closing quote. It passes no double quote, nor any
// backslash but one before a dollar, so that it stays inside one string of encoded JSON.
func quotedText(s, quote string) (text string, closed bool) {
	for i := 0; i < min(len(s), lookahead); i++ {
		switch escapes := len(s[i:]) - len(strings.TrimLeft(s[i:], `\`)); {
		case quote == "'" && i > 0 && strings.HasPrefix(s[i:], "''") && i+2 < len(s) && alnum.has(s[i+2]):
			i++ // SQL doubles a quote
		case strings.HasPrefix(s[i:], quote):
			return s[:i], true
		case escapes > 0 && strings.HasPrefix(s[i+escapes:], "$"):
			i += escapes
		case escapes > 0 || s[i] == '"' || s[i] < ' ':
			return "", false
		}
	}
	return "", false
}

// isData reports whether what seems to be quoted text can be masked. It may really be code between two
// strings: in echo "TOKEN=";reboot;echo "" the quote after the name closes one.
func isData(text string) bool {
	if text == "" || strings.IndexByte(" ,:]});&|", text[0]) >= 0 || strings.Count(text, " ") >= maxWords ||
		!canBeSecret(text) || hasExpansion(text) {
		return false
	}
	for i := range len(text) {
		if strings.IndexByte(";&|<>", text[i]) >= 0 {
			next := text[i+1:]
			size := lowers.span(next)
			if strings.Contains(text, " ") && !strings.HasPrefix(next, " ") || size > 1 && !isMixed(next[:alnum.span(next)]) {
				return false
			}
		}
	}
	return true
}

// expands reports whether s begins with a substitution, or with a variable that may hold another secret.
func expands(s string) bool {
	if s[0] != '$' || len(s) == 1 {
		return s[0] == '`'
	}
	name := s[1 : 1+nameChars.span(s[1:min(len(s), lookahead)])]
	return s[1] == '(' || s[1] == '{' || len(name) >= 3 && uppers.span(name) >= 2 && !lowers.within(name)
}

func hasExpansion(text string) bool {
	for i := range len(text) {
		if expands(text[i:]) {
			return true
		}
	}
	return false
}

// isReference reports whether value only names a variable or a template's field.
func isReference(value string) bool {
	if strings.HasPrefix(value, "{{") || strings.HasPrefix(value, "${") {
		return true
	}
	name, found := strings.CutPrefix(strings.TrimPrefix(value, `\`), "$")
	name = strings.TrimPrefix(name, "env:")
	return found && nameChars.span(name) == len(name) && (!isMixed(name) || !lowers.within(name))
}

// bareLen measures the unquoted value that s begins with, up to the lookahead. It is zero for one that a reviewer must see.
func bareLen(s string) int {
	size := 0
	for ; size < len(s) && (size < lookahead || !utf8.RuneStart(s[size])); size++ {
		if rest := s[size:]; size > 0 && (strings.HasPrefix(rest, `\ `) || strings.HasPrefix(rest, `\$`)) {
			size++ // A shell takes the escaped character as part of the word.
		} else if !valueChars.has(rest[0]) && rest[0] < utf8.RuneSelf && (rest[0] != '$' || size == 0 || expands(rest)) {
			break
		}
	}
	head := s[:size]
	if head == "" || strings.IndexByte("~.-:=", head[0]) >= 0 || strings.Contains(head, "..") || strings.Contains(head, ":/") ||
		strings.HasPrefix(s[size:], "(") || strings.HasPrefix(s[size:], "[") || !canBeSecret(head) {
		return 0
	}
	if strings.HasPrefix(s[size:], ",") && strings.Contains(strings.TrimRight(head, "="), "=") {
		return 0 // a list of options: --secret id=npm,src=...
	}
	if at := strings.LastIndexByte(head, '@'); at >= 0 && strings.Contains(head[at:], ".") {
		return at // a host follows
	}
	return size
}

// isMixed reports whether s has both letters and digits.
func isMixed(s string) bool { return digits.within(s) && letters.within(s) }

// looksRandom tells generated text from words, by how often it changes between digits and the two cases.
func looksRandom(s string) bool {
	s = s[:min(len(s), lookahead)]
	changes := 0
	for i := 1; i < len(s); i++ {
		before, next := s[i-1], s[i]
		if alnum.has(before) && alnum.has(next) && (digits.has(before) != digits.has(next) || lowers.has(before) && uppers.has(next)) {
			changes++
		}
	}
	return len(s) >= 16 && valueChars.span(s) == len(s) && changes*4 >= len(s)
}

// argumentStart finds the argument after a flag, in a command or a JSON list. It is zero if there is none.
func argumentStart(rest string) int {
	if closing := quoteLen(rest); closing > 0 && strings.HasPrefix(rest[closing:], ",") {
		if next := closing + 1 + blankLen(rest[closing+1:]); quoteLen(rest[next:]) > 0 {
			return next
		}
	}
	return blankLen(rest)
}

// quoteLen measures the quote that s begins with, which is escaped if s is part of a JSON string.
func quoteLen(s string) int {
	escapes := 0
	for escapes < len(s) && s[escapes] == '\\' {
		escapes++
	}
	if escapes < len(s) && (s[escapes] == '"' || s[escapes] == '\'') {
		return escapes + 1
	}
	return 0
}

func blankLen(s string) int { return blanks.span(s) }
