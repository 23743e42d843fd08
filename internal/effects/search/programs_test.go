package search_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/elfhost/elfhost/internal/effects/search"
)

var searches = flag.Int("searches", 60, "how many generated searches to compare with each program")

var (
	patternParts = strings.Fields(`a a b b A B k s 1 _ - = é É ſ . . * * + ? | ^ $ ( ) { } [ ] , \( \) \| \+ \? \. \* \\ \- \{ \}
		{2} {1,2} {,1} {0} \{2\} \{,1\} \{1,\} (a|b) (a*) () \(a\|b\) \(a*\) \1 \b \B \< \> \w \W \s \S \d \D \t \n \r \a \A \z \Z \' \K \h \v
		[ab] [^a] [a-c] [^A-Z] [A-z] [+-a] [a-~] []a] [^]a] [a-] [\w] [^\W_] [\d-] [é] [^é] [a\]b] [[:alpha:]] [^[:upper:]] [[:space:][:punct:]]
		(?i) (?-i) (?s) (?-u) (?i:a) (?:a|) (?=a) (?!a) (?<=a) (?<!b) (?>a*) (?P<n>b) *? ++ \x61 \xe9 \x{e9} \pL \p{Lu} \PL \Q \E \Qa.\E`)
	textParts = append(strings.Fields(`a a a b b A B ab k K s d 1 _ - = é É ſ 日 . * + ? | ^ $ ( ) { } [ ] , \`), "\u212a", " ", " ", "\t", "\n", "\r\n", "\xe9", "\x00")
)

func joined(random *rand.Rand, parts []string, most int) (s string) {
	for range 1 + random.IntN(most) {
		s += parts[random.IntN(len(parts))]
	}
	return s
}

// TestAgainstPrograms runs generated searches over planted files. We may never say no where the
// program prints, and should seldom say yes where it does not.
func TestAgainstPrograms(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	files := map[string]string{}
	for i := range 60 {
		name := fmt.Sprintf("f%02d", i)
		files[name] = joined(random, textParts, 6) + "\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(files[name]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for command, syntax := range map[string]Syntax{
		"grep -r -G": Basic, "grep -r -E": Extended, "grep -r -F": Fixed, "grep -r -P": Perl,
		"rg --no-config": Rust, "rg --no-config -F": Fixed, "rg --no-config -P": Perl,
	} {
		t.Run(command, func(t *testing.T) {
			words := strings.Fields(command)
			if version, _ := exec.Command(words[0], "--version").Output(); !strings.Contains(string(version), "(GNU grep)") && words[0] == "grep" || len(version) == 0 {
				t.Skip("not installed")
			}
			random := rand.New(rand.NewPCG(3, uint64(syntax)))
			ran, silent, needless := 0, 0, 0
			for range *searches {
				q := generated(random, syntax, words[0])
				run := exec.Command(words[0], append(words[1:], arguments(q)...)...)
				run.Dir, run.Env = dir, []string{"LC_ALL=" + []string{"C", "C.UTF-8"}[random.IntN(2)]}
				output, _ := run.Output()
				if run.ProcessState.ExitCode() == 2 && len(output) == 0 {
					continue
				}
				ran++
				m := Compile(q)
				for name, content := range files {
					printed := printed(string(output), name, q)
					if printed && !m.Prints(content) {
						t.Errorf("%v %q prints from %q", run.Env, run.Args, content)
						break
					} else if !printed {
						if silent++; m.Prints(content) {
							needless++
						}
					}
				}
			}
			if t.Logf("%d searches; yes for %d of the %d files that were not printed", ran, needless, silent); needless*2 > silent {
				t.Error("too many needless answers")
			}
		})
	}
}

func generated(random *rand.Rand, syntax Syntax, program string) Query {
	q := withOptions(Query{Syntax: syntax}, uint8(random.Uint32()&random.Uint32()&random.Uint32()))
	if program == "grep" {
		q.SmartCase, q.Multiline = false, false
	}
	for range 1 + random.IntN(6)/5 {
		q.Patterns = append(q.Patterns, joined(random, patternParts, 5))
	}
	return q
}

func arguments(q Query) []string {
	list := []string{"-a", "-H"}
	for _, option := range []struct {
		flag string
		on   bool
	}{
		{"-S", q.SmartCase}, {"-i", q.IgnoreCase}, {"-w", q.WholeWord}, {"-x", q.WholeLine}, {"-v", q.Invert},
		{"-U", q.Multiline}, {"--null-data", q.NullData}, {"-o", q.OnlyMatching},
	} {
		if option.on {
			list = append(list, option.flag)
		}
	}
	for _, pattern := range q.Patterns {
		list = append(list, "--regexp", pattern)
	}
	return append(list, ".")
}

// printed reports whether output shows a line of the file, or with -o a match that is not empty.
func printed(output, name string, q Query) bool {
	for _, after := range strings.Split(output, name+":")[1:] {
		if !q.OnlyMatching || after != "" && after[0] != '\n' && after[0] != 0 {
			return true
		}
	}
	return false
}
