package search

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// set is a class of characters. It is exact for ASCII, and takes all other characters as one.
type set struct {
	ascii [utf8.RuneSelf]bool
	other bool
}

// classes gives each named class as pairs of first and last characters. A name of one letter is
// that of an escape.
var classes = [...]struct{ name, ranges string }{
	{"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"ascii", "\x00\x7f"}, {"blank", "\t\t  "}, {"cntrl", "\x00\x1f\x7f\x7f"},
	{"digit", "09"}, {"graph", "!~"}, {"lower", "az"}, {"print", " ~"}, {"punct", "!/:@[`{~"}, {"space", "\t\r  "},
	{"upper", "AZ"}, {"word", "09AZ__az"}, {"xdigit", "09AFaf"},
	{"d", "09"}, {"h", "\t\t  "}, {"s", "\t\r  "}, {"v", "\n\r"}, {"w", "09AZ__az"},
}

func namedClass(name string) (s set, ok bool) {
	for _, class := range classes {
		if class.name == name {
			for i := 0; i < len(class.ranges); i += 2 {
				s.addRange(rune(class.ranges[i]), rune(class.ranges[i+1]))
			}
			s.other = true
			return s, true
		}
	}
	return s, false
}

func everything() (s set) {
	s.negate()
	return s
}

func (s *set) addRange(first, last rune) {
	for char := first; char <= min(last, unicode.MaxASCII); char++ {
		s.ascii[char] = true
	}
	s.other = s.other || last > unicode.MaxASCII
}

func (s *set) add(more set) {
	for char, in := range more.ascii {
		s.ascii[char] = s.ascii[char] || in
	}
	s.other = s.other || more.other
}

func (s *set) negate() {
	for char, in := range s.ascii {
		s.ascii[char] = !in
	}
	s.other = true
}

func (s *set) foldCase() {
	for upper := 'A'; upper <= 'Z'; upper++ {
		if s.ascii[upper] || s.ascii[upper|0x20] {
			s.ascii[upper], s.ascii[upper|0x20], s.other = true, true, true
		}
	}
}

func (s set) expression() string {
	var ranges strings.Builder
	for first := 0; first < len(s.ascii); first++ {
		if last := first; s.ascii[first] {
			for last+1 < len(s.ascii) && s.ascii[last+1] {
				last++
			}
			fmt.Fprintf(&ranges, `\x%02x-\x%02x`, first, last)
			first = last
		}
	}
	class := `[\x{100}` + ranges.String() + "]" // no byte is U+0100, which keeps an empty class well formed
	if s.other {
		return "(?:" + class + `|[\x80-\xff][\x80-\xbf]*)` // one byte, or a whole UTF-8 sequence
	}
	return class
}

func (s set) or(part string) string { return "(?:" + s.expression() + "|" + part + ")" }

func quoteBytes(s string) (quoted string) {
	for i := range len(s) {
		quoted += fmt.Sprintf(`\x%02x`, s[i])
	}
	return quoted
}

// bracket reads what follows "[".
func (t *translator) bracket() string {
	var class set
	negated, unsure := t.take("^"), false
	for first := true; t.err == nil && (first || !t.take("]")); first = false {
		if members, name, ok := t.bracketClass(); ok {
			class.add(members)
			unsure = unsure || t.fold && (name == "upper" || name == "lower")
			continue
		}
		from := t.bracketChar()
		to := from
		if !strings.HasPrefix(t.rest, "-]") && !t.atSetOperator() && t.take("-") {
			if to = t.bracketChar(); to < from || from == ']' || from == '-' {
				return t.fail("a range that is not understood")
			}
			// Outside ASCII's digits and its two alphabets, the locale may order a range.
			digits, letters := within(from, to, '0', '9'), within(from, to, 'a', 'z') || within(from, to, 'A', 'Z')
			class.other = class.other || t.posix() && !digits
			unsure = unsure || t.posix() && !digits && !letters && (t.fold && to >= 'A' || to > unicode.MaxASCII)
		}
		class.addRange(from, to)
		unsure = unsure || t.fold && hasASCIICase(from, to)
	}
	if unsure {
		return t.widen(everything().expression())
	}
	if t.fold {
		class.foldCase()
	}
	if negated {
		class.negate()
	}
	return class.expression()
}

func within(from, to, first, last rune) bool { return first <= from && to <= last }

// hasASCIICase reports whether a range holds a letter outside ASCII whose other case is inside.
func hasASCIICase(from, to rune) bool {
	return strings.ContainsFunc("\u0130\u0131\u017f\u212a", func(char rune) bool { return from <= char && char <= to })
}

// bracketClass reads a member that is itself a class, such as [:alpha:] or \d.
func (t *translator) bracketClass() (class set, name string, ok bool) {
	before := t.rest
	if t.Syntax != DotNet && t.take("[:") {
		name, t.rest, _ = strings.Cut(t.rest, ":]")
		if class, ok = namedClass(name); !ok || len(name) == 1 {
			t.fail("a named class that is not understood")
		}
		return class, name, true
	}
	if !t.posix() && t.take(`\`) {
		if class, ok = t.classEscape(); ok {
			return class, "", true
		}
	}
	t.rest = before
	return set{}, "", false
}

func (t *translator) atSetOperator() bool {
	switch two := t.rest[:min(2, len(t.rest))]; t.Syntax {
	case Rust:
		return two == "&&" || two == "--" || two == "~~" || strings.HasPrefix(two, "[")
	case DotNet:
		return two == "-[" || two == "[:"
	default:
		return two == "[." || two == "[=" || two == "[:"
	}
}

func (t *translator) bracketChar() rune {
	if t.atSetOperator() {
		t.fail("a class that is built from others")
	}
	if !t.posix() && t.take(`\`) {
		return t.charEscape()
	}
	return t.next()
}
