package plain_test

import (
	"testing"

	"github.com/elfhost/elfhost/internal/text/plain"
)

func TestHiddenCharactersAreSpelledOut(t *testing.T) {
	for text, want := range map[string]string{
		`grep "é 确认" a\b`:       `grep "é 确认" a\b`,
		"ls\x1b[2K\rrm":         `ls\x1b[2K\rrm`,
		"a\u202eb\u200bc\u3164": `a\u202eb\u200bc\u3164`,
		"a\xffb\u00a0":          `a\xffb\u00a0`,
		"one\n\ttwo":            "one\n\ttwo",
	} {
		if got := plain.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
	if got := plain.Line("one\n\ttwo"); got != `one\n\ttwo` {
		t.Errorf("Line gave %q", got)
	}
}

func TestShortenCountsCharacters(t *testing.T) {
	if got := plain.Shorten("确认确认", 4) + plain.Shorten("确认确认确", 4); got != "确认确认确认确…" {
		t.Errorf("got %q", got)
	}
}
