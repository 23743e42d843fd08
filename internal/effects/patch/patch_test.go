package patch

import (
	"fmt"
	"strings"
	"testing"
)

const (
	codex   = "*** Begin Patch\r\n  *** Add File: a b \r\n+*** Delete File: no\n*** Update File: c\n*** Move to: /d\n*** Delete File: e\n*** End Patch"
	unified = "--- a/x\t2026\n+++ b/x\t2026\n@@\n+++ no\n--- \"a/y z\"\n+++ /dev/null\nrename from p\nrename to q\n"
)

func TestChanges(t *testing.T) {
	if got, want := fmt.Sprint(Codex(codex)), "[{write a b} {write c} {read c} {delete c} {write /d} {delete e}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := fmt.Sprint(Unified(unified)), "[{write x} {delete y z} {read p} {delete p} {write q}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzNothingHidesALaterHeader(f *testing.F) {
	f.Add(codex)
	f.Add(unified)
	f.Fuzz(func(t *testing.T, before string) {
		for _, changes := range [][]Change{Codex(before + "\n*** Add File: last"), Unified(before + "\n--- a/last\n+++ b/last")} {
			if !strings.HasSuffix(fmt.Sprint(changes), "{write last}]") {
				t.Errorf("got %v", changes)
			}
		}
	})
}
