package effects_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	shell "github.com/elfhost/elfhost/internal/effects/lang/bash"
	"github.com/elfhost/elfhost/internal/effects/report"
)

func TestLimitsOnBothSides(t *testing.T) {
	a, repeat := analyser(t, effects.Options{}), strings.Repeat
	nested := func(n int) string { return repeat("{ ", n) + "ls" + repeat("; }", n) }
	document := func(n int) string { return "cat > a <<'E'\n" + repeat("some text here.\n", n/16) + "E" }
	doubled := func(n int) string { return "x=a; " + repeat("x=$x$x; ", n) }
	for _, c := range []struct{ cause, within, past string }{
		{"effects", fmt.Sprintf("touch {1..%d}", report.MaxEffects-1), fmt.Sprintf("touch {1..%d}", report.MaxEffects)},
		{"steps", "for a in {1..99}; do for b in {1..99}; do :; done; done", "for a in {1..999}; do for b in {1..999}; do :; done; done"},
		{"braces", "echo " + repeat("{a,b}", 10), "echo " + repeat("{a,b}", 40)},
		{"levels deep", nested(report.MaxDepth - 2), nested(report.MaxDepth)},
		{"levels deep", repeat("env ", 50) + "ls", repeat("env ", report.MaxDepth) + "ls"},
		{"levels deep", repeat("true && ", 2000) + "ls", `x='eval "$x"'; eval "$x"`},
		{"expands to more", doubled(20), doubled(40)},
		{"path is longer", "cat " + repeat("a", report.MaxPath), "cat " + repeat("a", report.MaxPath+1)},
		{"not counting here-documents", "echo " + repeat("a", shell.MaxCode-5), "echo " + repeat("a", shell.MaxCode)},
		{"not counting here-documents", document(1 << 20), "# " + document(1<<20)},
		{"not counting here-documents", "cat <<'E'\n" + repeat("$(", 1<<20) + "\nE", "cat <<E\n" + repeat("$(", 1<<20) + "\nE"},
		{"not counting here-documents", "cat <<E\n" + repeat("(", 1<<20) + "\nE", "cat <<E'x'\nEx\n" + repeat("(", 1<<20) + "\nE\nEx"},
		{"longer than 16 MiB", document(effects.MaxCommand - 32), document(effects.MaxCommand)},
	} {
		if _, err := a.Analyse(bash(c.within)); err != nil {
			t.Errorf("%.60q: %v", c.within, err)
		}
		if _, err := a.Analyse(bash(c.past)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.60q: got %v, want %q", c.past, err, c.cause)
		}
	}
}

func TestTooManyPossibleValuesCannotPass(t *testing.T) {
	a := analyser(t, effects.Options{})
	for branches, lost := range map[int]bool{6: false, 7: true, 40: true} { // 2^6 is shell.MaxAlternatives
		command := "x=a; "
		for i := range branches {
			command += fmt.Sprintf("[ a ] && x=$x-%d; ", i)
		}
		e, err := a.Analyse(bash(command + "cat $x"))
		must(t, err)
		if got := strings.Contains(summary(e), "unknown syntax"); got != lost {
			t.Errorf("%d branches: got %.200s", branches, summary(e))
		}
	}
}
