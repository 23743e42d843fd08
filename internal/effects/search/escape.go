package search

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escape reads what follows a backslash outside brackets.
func (t *translator) escape() string {
	if part, ok := t.position(); ok {
		return t.anchor(part)
	}
	if t.posix() {
		return t.posixEscape()
	}
	if rest := strings.TrimLeft(t.rest, "0123456789"); rest != t.rest {
		t.rest = rest
		return t.widen(anyText) // a back-reference, or a character in octal
	}
	if t.Syntax == Perl && t.take("Q") {
		if t.several && !strings.Contains(t.rest, `\E`) {
			return t.fail("a quotation that may reach the next pattern")
		}
		t.quoting = true
		return t.quoted()
	}
	if class, ok := t.classEscape(); ok {
		return class.expression()
	}
	char := t.charEscape()
	if char >= utf8.RuneSelf {
		return t.widen(set{other: true}.or(t.literal(char))) // a byte or a character
	}
	return t.literal(char)
}

// position reads an escape that matches a place and no text.
func (t *translator) position() (part string, ok bool) {
	switch {
	case t.take("b"):
		if part = `\b`; t.Syntax == Rust && strings.HasPrefix(t.rest, "{") {
			return t.fail("a kind of boundary that is not understood"), true
		}
	case t.take("B"):
		part = `\B`
	case (t.posix() || t.Syntax == Rust) && (t.take("<") || t.take(">")):
		part = t.widen(`\b`)
	case t.posix() && t.take("`"), !t.posix() && t.take("A"):
		return t.widen("^"), true
	case t.posix() && t.take("'"), !t.posix() && (t.take("z") || t.take("Z")):
		return t.widen("$"), true
	case !t.posix() && (t.take("K") || t.take("G")):
		return t.widen(empty), true
	default:
		return "", false
	}
	if !t.boundaries {
		return empty, true
	}
	return part, true
}

// posixEscape reads GNU's escapes. To GNU grep \d is a "d" and \t a "t", but to the grep of macOS
// they are a digit and a tab, so both match.
func (t *translator) posixEscape() string {
	before := t.rest
	char := t.next()
	switch {
	case '1' <= char && char <= '9':
		return t.widen(anyText)
	case char == 'x' || char == 'Q' || char >= utf8.RuneSelf:
		return t.fail("an escape that is not understood")
	case strings.ContainsRune("wWsSdD", char):
		t.rest = before
		class, _ := t.classEscape()
		if char == 'd' || char == 'D' {
			return t.widen(class.or(t.literal(char)))
		}
		return class.expression()
	case control(char) != 0:
		return t.widen("(?:" + t.literal(char) + "|" + t.literal(control(char)) + ")")
	}
	t.widened = t.widened || t.fold && unicode.IsLetter(char) // GNU grep may not fold an escaped letter
	return t.literal(char)
}

// control returns the character that a letter stands for after a backslash, or 0.
func control(letter rune) rune {
	if i := strings.IndexRune("aefnrtv", letter); i >= 0 {
		return rune("\a\x1b\f\n\r\t\v"[i])
	}
	return 0
}

// classEscape reads an escape that stands for a class, such as \d or \p{Greek}.
func (t *translator) classEscape() (class set, ok bool) {
	if t.rest == "" {
		return set{}, false
	}
	letter := t.rest[0]
	switch lower := letter | 0x20; {
	case lower == 'd', lower == 's', lower == 'w', t.Syntax == Perl && (lower == 'h' || lower == 'v'):
		t.next()
		class, _ = namedClass(string(lower))
	case lower == 'p':
		t.next()
		name := t.argument(1)
		table := unicode.Categories[name]
		if table == nil {
			table = unicode.Scripts[name]
		}
		if table == nil || t.fold && strings.HasPrefix(name, "L") && name != "L" {
			t.fail("a Unicode class that is not understood")
			return set{}, true
		}
		for char := range class.ascii {
			class.ascii[char] = unicode.Is(table, rune(char))
		}
	default:
		return set{}, false
	}
	if class.other = true; letter < 'a' {
		class.negate()
	}
	return class, true
}

// charEscape reads an escape that stands for one character.
func (t *translator) charEscape() rune {
	char := t.next()
	switch {
	case control(char) != 0:
		return control(char)
	case char == 'x' || char == 'u':
		digits := 2
		if char == 'u' {
			digits = 4
		}
		code, err := strconv.ParseUint(t.argument(digits), 16, 21)
		if err != nil || !utf8.ValidRune(rune(code)) {
			t.fail("a character code that is not understood")
		}
		return rune(code)
	case unicode.In(char, unicode.L, unicode.N) || char >= utf8.RuneSelf:
		t.fail("an escape that is not understood")
	}
	return char
}

// argument reads text in braces, or else so many bytes.
func (t *translator) argument(size int) (text string) {
	if t.take("{") {
		text, t.rest, _ = strings.Cut(t.rest, "}")
		return text
	}
	size = min(size, len(t.rest))
	text, t.rest = t.rest[:size], t.rest[size:]
	return text
}
