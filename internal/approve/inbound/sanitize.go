package inbound

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	zeroWidthSpace = '\u200b'
	nonJoiner      = '\u200c'
	joiner         = '\u200d'
	keycap         = "\u20e3"
	blackFlag      = '\U0001f3f4'
	firstTag       = '\U000e0000'
	cancelTag      = '\U000e007f'
)

// Sanitize removes what a reader of text cannot see and a model can, and counts it by kind.
// A joiner, selector or mark stays, singly, where it shapes the characters around it.
func Sanitize(text string) (clean string, removed map[string]int) {
	var out strings.Builder
	previous := rune(0) // the last character kept
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == blackFlag {
			size += flagTags(text[size:])
		}
		kind := classify(r, size)
		if kind == "" || hasPurpose(previous, r, text[size:]) {
			out.WriteString(text[:size])
			previous = r
		} else {
			if removed == nil {
				removed = map[string]int{}
			}
			removed[kind]++
		}
		text = text[size:]
	}
	return out.String(), removed
}

// classify names the kind under which a character is removed, or returns "" for one that is fine anywhere.
func classify(r rune, size int) string {
	switch {
	case r == utf8.RuneError && size == 1:
		return "invalid"
	case r == '\n' || r == '\t' || (r >= ' ' && r <= '~'):
		return ""
	case unicode.IsControl(r):
		return "control"
	case r >= firstTag && r <= cancelTag:
		return "tag"
	case unicode.Is(unicode.Bidi_Control, r):
		return "bidi"
	case unicode.Is(unicode.Prepended_Concatenation_Mark, r), r >= '\U00013430' && r <= '\U0001343f':
		return "" // Format characters that show: Arabic number signs, and the layout of hieroglyphs.
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point):
		return "invisible"
	}
	return ""
}

// flagTags measures the tags that turn a black flag into the flag of England, Scotland or Wales.
// Any other tags draw nothing, and could spell out a message.
func flagTags(text string) int {
	for _, region := range []string{"gbeng\x7f", "gbsct\x7f", "gbwls\x7f"} {
		if tags := strings.Map(func(r rune) rune { return firstTag + r }, region); strings.HasPrefix(text, tags) {
			return len(tags)
		}
	}
	return 0
}

// hasPurpose reports whether the unseen character r does its ordinary job between previous and rest.
func hasPurpose(previous, r rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	switch {
	case r == '\r':
		return next == '\n'
	case r == joiner:
		return joins(previous, next) || (pictorial(next) && (pictorial(previous) || previous == '\ufe0f'))
	case r == nonJoiner:
		return joins(previous, next)
	case r == zeroWidthSpace:
		return unspaced(previous) && unspaced(next)
	case r == '\u200e' || r == '\u200f' || r == '\u061c': // Direction marks, which override nothing.
		return !unicode.Is(unicode.Bidi_Control, previous) && (rightToLeft(previous) || rightToLeft(next))
	case r == '\ufe0e' || r == '\ufe0f':
		return pictorial(previous) || strings.ContainsRune("‼⁉ℹ〰〽", previous) ||
			(strings.ContainsRune("#*0123456789", previous) && strings.HasPrefix(rest, keycap))
	case unicode.Is(unicode.Mongolian, r):
		return unicode.Is(unicode.Mongolian, previous) && (unicode.IsLetter(previous) || (r == '\u180e' && previous != r))
	case unicode.Is(unicode.Variation_Selector, r):
		return unicode.Is(unicode.Han, previous) || (r <= '\ufe02' && previous > unicode.MaxLatin1 && unicode.In(previous, unicode.Sm, unicode.Myanmar))
	}
	return false
}

// joins reports whether a joiner or non-joiner follows, or begins a word of, a script that is shaped by them.
func joins(previous, next rune) bool {
	return shaped(previous) || (unicode.IsSpace(previous) || previous == 0) && shaped(next)
}

func shaped(r rune) bool {
	isArabicVowel := r >= '\u064b' && r <= '\u0670' && unicode.IsMark(r) // These belong to no one script.
	return isArabicVowel || r == '\u0640' || unspaced(r) || unicode.In(r,
		unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mandaic, unicode.Adlam, unicode.Mongolian, unicode.Hebrew,
		unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya,
		unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala,
		unicode.Balinese, unicode.Javanese, unicode.Tifinagh)
}

// unspaced scripts mark the ends of words with a zero-width space.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

func rightToLeft(r rune) bool {
	return !unicode.Is(unicode.Bidi_Control, r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}

// pictorial covers emoji and skin tones, including those newer than Go's Unicode tables.
func pictorial(r rune) bool {
	return (r >= '\U0001f000' && r <= '\U0001faff') || (r > unicode.MaxASCII && r != utf8.RuneError && unicode.IsSymbol(r))
}
