package redact

import "strings"

const (
	// shortestValue leaves alone values such as true, null and none.
	shortestValue = 6
	// lookahead bounds how far a value is examined before it is taken for a secret, which keeps the scan linear.
	lookahead = 256
)

// secretNames are the endings of the names whose values are masked, with _ standing for - too.
var secretNames = []string{
	"password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "apikey", "api_key", "secretkey",
	"secret_key", "accesskey", "access_key", "privatekey", "private_key", "accountkey", "_auth",
}

// IsSecretName reports whether the value of a variable, flag or key of this name is a credential.
func IsSecretName(word string) bool {
	if len(word) < len("token") {
		return false
	}
	last := word[len(word)-1] | 0x20
	for _, name := range secretNames {
		if name[len(name)-1] == last && endsWith(word, name) {
			return true
		}
	}
	return false
}

func endsWith(word, name string) bool {
	if len(word) < len(name) {
		return false
	}
	for i := 1; i <= len(name); i++ {
		got, want := word[len(word)-i], name[len(name)-i]
		if got|0x20 != want|0x20 && (got != '-' || want != '_') {
			return false
		}
	}
	return true
}

// assignedValue finds the value in NAME=value, name: value, "name": "value" or --name value.
func assignedValue(name, rest string) (from, to int) {
	if from = argumentStart(rest); from > 0 && strings.HasPrefix(name, "--") {
		return from, from + valueLen(rest[from:])
	}
	nameQuote := quoteLen(rest)
	sign := nameQuote + blankLen(rest[nameQuote:])
	if sign == len(rest) || rest[sign] != '=' && rest[sign] != ':' {
		return 0, 0
	}
	from = sign + 1 + blankLen(rest[sign+1:])
	valueQuote := quoteLen(rest[from:])
	size := valueLen(rest[from+valueQuote:])
	switch {
	case valueQuote > 0:
		return from + valueQuote, from + valueQuote + size
	case nameQuote > 0:
		return 0, 0 // a JSON number or constant
	case rest[sign] == '=' && from > sign+1 && sign == 0:
		return 0, 0 // in TOKEN= program, the next word runs
	case rest[0] == '=' || digits.within(rest[from:from+min(size, lookahead)]):
		return from, from + size
	}
	return 0, 0 // prose or code, such as "token: expired"
}

// valueLen measures the value that s begins with. It is zero for one that a reviewer must see.
func valueLen(s string) int {
	head := s[:valueChars.span(s[:min(len(s), lookahead)])]
	if len(head) < shortestValue || strings.IndexByte("/~.-:=", head[0]) >= 0 || strings.HasPrefix(head, "sha256:") ||
		strings.Contains(head, "..") || strings.Contains(head, ":/") || strings.HasPrefix(s[len(head):], "(") {
		return 0
	}
	if at := strings.LastIndexByte(head, '@'); at >= 0 && strings.Contains(head[at:], ".") {
		return at // a host follows
	}
	if len(head) < lookahead {
		return len(head)
	}
	return len(head) + wordChars.span(s[len(head):])
}

// isScheme reports whether word begins the value of an Authorization header.
func isScheme(word, rest string) bool {
	return strings.HasPrefix(rest, " ") && (word == "Bearer" || word == "bearer" || word == "Basic" || word == "Bot" ||
		(word == "token" || word == "Token") && hexChars.span(rest[1:min(len(rest), 33)]) == 32)
}

// schemeCredential finds what follows a scheme, unless it reads as a word: "Basic usage".
func schemeCredential(rest string) (from, to int) {
	size := valueLen(rest[1:])
	if value := rest[1 : 1+size]; size < 8 || !digits.within(value) && !uppers.within(value[1:]) && size < 20 {
		return 0, 0
	}
	return 1, 1 + size
}

// login finds the password of the user:password at s[start:]. In a URL, an @ and the host follow it.
func login(s string, start int, inURL bool) (from, to int) {
	if start == 0 {
		return 0, 0
	}
	text := s[start:min(len(s), start+lookahead)]
	text = text[:valueChars.span(text)]
	if inURL {
		// The host ends at the first of these, so an @ beyond it belongs to the path.
		if end := strings.IndexAny(text, "/#"); end >= 0 {
			text = text[:end]
		}
		text = text[:max(0, strings.LastIndexByte(text, '@'))]
	}
	colon := strings.IndexByte(text, ':')
	if colon < 0 || strings.HasPrefix(text[colon+1:], "/") {
		return 0, 0
	}
	return start + colon + 1, start + len(text)
}

// argumentStart finds the argument after a flag, in a command or a JSON list. It is zero if there is none.
func argumentStart(rest string) int {
	if closing := quoteLen(rest); closing > 0 && strings.HasPrefix(rest[closing:], ",") {
		next := closing + 1 + blankLen(rest[closing+1:])
		if opening := quoteLen(rest[next:]); opening > 0 {
			return next + opening
		}
		return 0
	}
	if blanks := blankLen(rest); blanks > 0 {
		return blanks + quoteLen(rest[blanks:])
	}
	return 0
}

// quoteLen measures the quote that s begins with, which is escaped if s is part of a JSON string.
func quoteLen(s string) int {
	escapes := len(s) - len(strings.TrimLeft(s, `\`))
	if escapes < len(s) && (s[escapes] == '"' || s[escapes] == '\'') {
		return escapes + 1
	}
	return 0
}

func blankLen(s string) int { return len(s) - len(strings.TrimLeft(s, " ")) }
