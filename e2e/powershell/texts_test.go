//go:build e2e

package powershell_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

var (
	mutants = flag.Int("mutants", 20_000, "how many damaged texts to compare")
	seed    = flag.Uint64("seed", 1, "which damaged texts to compare")
)

func lines(t *testing.T, file string) []string {
	data, err := os.ReadFile(file)
	gatetest.Must(t, err)
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

// forms returns valid texts that hold every form that we read. In the file, ⏎ stands for a line end.
func forms(t *testing.T) (texts []string) {
	for _, line := range lines(t, "testdata/forms.txt") {
		texts = append(texts, strings.ReplaceAll(line, "⏎", "\n"), strings.ReplaceAll(line, "⏎", "\r\n"))
	}
	return texts
}

// verdictCases returns the PowerShell commands among the verdict cases.
func verdictCases(t *testing.T) (texts []string) {
	for _, line := range lines(t, "../../testdata/verdicts/windows.jsonl") {
		var c struct {
			Tool  string
			Input struct{ Command string }
		}
		if gatetest.Must(t, json.Unmarshal([]byte(line), &c)); c.Tool == "PowerShell" {
			texts = append(texts, c.Input.Command)
		}
	}
	return texts
}

// splinters are what mutate inserts.
var splinters = append(strings.Fields(`' " ( ) { } [ ] ; , . : :: .. | & && || $ $( @ @( @{ # <# #> < > >> 2> 2>&1 = + - -- ++ * / % ! ? ?? \ `+
	"` `\" \"\" '' ‘ ” – --% -a -a: -not -eq $a ${a} $_ @a 1 1. 0x e a (a) {a} [a] [ref] [void] if else in param return break catch default process"),
	" ", " ", " ", "\n", "\n", "\r", "\t", "\u00a0", "\u0085", "\u2028", "\v", "`\n", "@'\n", "\n'@", "@\"\n", "\n\"@", " a ", "é", "😀")

// mutate returns texts with a few characters cut, inserted or moved. Many are still valid, in odd ways.
func mutate(texts []string) (damaged []string) {
	texts = slices.Clone(texts)
	for _, text := range texts {
		texts = append(texts, strings.Split(text, "; ")...)
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	pick := func(list []string) []rune { return []rune(list[random.IntN(len(list))]) }
	for len(damaged) < *mutants {
		text := pick(texts)
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text) + 1)
			switch random.IntN(5) {
			case 0:
				text = slices.Delete(text, at, min(at+1+random.IntN(3), len(text)))
			case 1:
				other := pick(texts)
				text = append(text[:at], other[random.IntN(len(other)+1):]...)
			default:
				text = slices.Insert(text, at, pick(splinters)...)
			}
		}
		damaged = append(damaged, string(text))
	}
	return damaged
}
