package program

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects/text"
)

func TestParse(t *testing.T) {
	table, err := NewTable(nil) // this also checks every built-in row
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"grep -inA3 x a":               "text:3 pattern:x read:a",
		"grep a -e x -- -b":            "read:a pattern:x read:-b",
		"grep --recur x":               "pattern:x read:.",
		"cp a b c":                     "source:a source:b target:c",
		"cp -t c a b":                  "into:c source:a source:b",
		"sed -i.bak s/a/b/ f":          "text:.bak code:s/a/b/ edit:f",
		"tar cfC out dir a":            "write:out base:dir read:a",
		"git -C d --no-pager show x:y": "chdir:d rev:x:y",
		"timeout -s 9 5 rm -f a":       "text:9 text:5 command:rm command:-f command:a",
		"python3.12 -uc code -m":       "code:code argument:-m",
		"dd if=a bs=1 of=b":            "read:a write:b",
		"jq --arg a b . f":             "text:a text:b pattern:. read:f",
		"DEL.EXE /S/Q a":               "delete:a",
		"Copy-Item -Dest b a":          "target:b source:a",
		"unlisted -v --in=a b":         "guess:a guess:b",
	} {
		words := strings.Fields(line)
		spec, _ := table.Lookup(Name(words[0]), false)
		inv := spec.Parse(text.Words(words[1:]...), false)
		var got []string
		for _, value := range inv.Values {
			got = append(got, string(value.Role)+":"+value.Text)
		}
		for _, word := range inv.Rest {
			got = append(got, string(inv.RestRole)+":"+word.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAnUnlistedFlagIsReadBothWays(t *testing.T) {
	table, err := NewTable(nil)
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]int{
		"cp a b --new c": 2, "cp --new a b": 1, "rm --new a b": 1, "nice --new a b": 2, "nice --new a": 1, "grep -n a b": 1,
		"cp --x 1 --y 2 a b": 4, "cp" + strings.Repeat(" --x 1", 7) + " a b": -1,
	} {
		words := strings.Fields(line)
		spec, _ := table.Lookup(words[0], false)
		if readings, complete := spec.Readings(text.Words(words[1:]...), false); complete != (want > 0) || complete && len(readings) != want {
			t.Errorf("%s has %d readings (complete: %v), want %d", line, len(readings), complete, want)
		}
	}
}

func TestEveryTraitHasAName(t *testing.T) {
	if last, err := parseTraits(traitNames[len(traitNames)-1]); last != Windows || err != nil {
		t.Errorf("the names and constants are out of step: %v", err)
	}
}
