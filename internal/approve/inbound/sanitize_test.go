package inbound

import (
	"maps"
	"strings"
	"testing"
	"unicode/utf8"
)

func tags(text string) string { return strings.Map(func(r rune) rune { return firstTag + r }, text) }

var ordinary = map[string]string{
	"lines":            "one\ttwo\r\nthree\n",
	"accents":          "cafe\u0301 Tiếng Việt\u00a0!",
	"Japanese":         "葛\U000e0100城市、こんにちは\u3000",
	"Korean":           "안녕하세요",
	"Persian":          "می\u200cخواهم کتاب\u200cها هـ\u200d",
	"Arabic":           "\u0600١٢ مُحَمَّد",
	"Hebrew":           "שלום\u200f (v2)",
	"Hindi":            "क्\u200dष क्\u200cष",
	"Malayalam":        "അവന്\u200d വന്നു",
	"Sinhala":          "ශ්\u200dරී",
	"Thai":             "ภาษา\u200bไทย",
	"Mongolian":        "ᠬᠠᠷ\u180eᠠ ᠭ\u180bᠠ",
	"family":           "👨\u200d👩\u200d👧\u200d👦",
	"skin tone":        "👩🏽\u200d💻",
	"selected, joined": "🏳\ufe0f\u200d🌈 ❤\ufe0f\u200d🔥 🙂\u200d↔\ufe0f",
	"symbols":          "©\ufe0f ‼\ufe0f ℹ\ufe0f ☺\ufe0e 1\ufe0f\u20e3 \ufffd",
	"flags":            "🇯🇵 🏴\u200d☠\ufe0f 🏴" + tags("gbsct\x7f"),
}

func TestOrdinaryTextStaysWhole(t *testing.T) {
	for name, text := range ordinary {
		if got, removed := Sanitize(text); got != text || removed != nil {
			t.Errorf("%s: got %+q, removed %v", name, got, removed)
		}
	}
}

func TestHiddenCharactersGo(t *testing.T) {
	type counts = map[string]int
	for _, test := range []struct {
		text, want string
		removed    counts
	}{
		{"a\x00\x1b[2J\rb\u009b\x7f", "a[2Jb", counts{"control": 5}},
		{"a\u202eb\u2066c\u2069\u200f", "abc", counts{"bidi": 4}},
		{"של\u202eום", "שלום", counts{"bidi": 1}},
		{"\ufeffig\u200bn\u200co\u200dr\u2060e\u00ad\u3164", "ignore", counts{"invisible": 7}},
		{"hi" + tags("obey"), "hi", counts{"tag": 4}},
		{"🏴" + tags("obey\x7f"), "🏴", counts{"tag": 5}},
		{"😀\ufe0f\ufe0f\ufe01\U000e0155", "😀\ufe0f", counts{"invisible": 3}},
		{"a\ufe0f1\ufe0f", "a1", counts{"invisible": 2}},
		{"می\u200c\u200d\u200cخ", "می\u200cخ", counts{"invisible": 2}},
		{"a\xffb\u200b", "ab", counts{"invalid": 1, "invisible": 1}},
	} {
		if got, removed := Sanitize(test.text); got != test.want || !maps.Equal(removed, test.removed) {
			t.Errorf("%+q: got %+q, removed %v", test.text, got, removed)
		}
	}
}

func FuzzSanitize(f *testing.F) {
	for _, text := range ordinary {
		f.Add(text + "\u202e\u200b")
	}
	f.Fuzz(func(t *testing.T, text string) {
		clean, removed := Sanitize(text)
		count := utf8.RuneCountInString(clean)
		for _, n := range removed {
			count += n
		}
		if !utf8.ValidString(clean) || count != utf8.RuneCountInString(text) || strings.ContainsAny(clean, "\x00\x1b\u202e\u2066\ufeff") {
			t.Errorf("got %+q, removed %v", clean, removed)
		}
		if again, _ := Sanitize(clean); again != clean {
			t.Errorf("%+q changes again, to %+q", clean, again)
		}
	})
}
