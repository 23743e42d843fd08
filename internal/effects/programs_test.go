package effects_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const programCasesFiles = "testdata/programs*.txt"

// programCase is a command line, which is never run, and the summary that it must give.
type programCase struct {
	where         string
	windows       bool
	command, want string
}

func programCases(t *testing.T) (cases []programCase) {
	t.Helper()
	files, err := filepath.Glob(programCasesFiles)
	must(t, err)
	for _, file := range files {
		cases = append(cases, readProgramCases(t, file)...)
	}
	return cases
}

func readProgramCases(t *testing.T, file string) (cases []programCase) {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	for i, line := range strings.Split(string(data), "\n") {
		switch line = strings.TrimRight(line, " \t\r"); {
		case line == "" || line[0] == '#':
		case line[0] != '\t' && line[0] != ' ':
			command, windows := strings.CutPrefix(line, "PS> ")
			cases = append(cases, programCase{where: file + ":" + strconv.Itoa(i+1), windows: windows, command: command})
		case len(cases) == 0 || cases[len(cases)-1].want != "":
			t.Fatalf("%s:%d: a summary must follow a command", file, i+1)
		default:
			cases[len(cases)-1].want = strings.TrimSpace(line)
		}
	}
	return cases
}

// subject finds the program that a case is about: the longest name in the table that starts the last command that has one.
func (c programCase) subject(rows []program.Row) (row *program.Row, name string, at int) {
	starts := regexp.MustCompile(`^| \| |"\$\(`).FindAllStringIndex(c.command, -1)
	for _, start := range starts {
		longest := ""
		for i := range rows {
			for candidate := range strings.SplitSeq(rows[i].Names, ", ") {
				if len(candidate) > len(longest) && strings.HasPrefix(c.command[start[1]:]+" ", candidate+" ") {
					row, name, at, longest = &rows[i], candidate, start[1], candidate
				}
			}
		}
	}
	return row, name, at
}

// TestEveryRowOfTheProgramTable checks each case under every name of its program's row, and that no row is without a case.
func TestEveryRowOfTheProgramTable(t *testing.T) {
	home := scratch(t)
	for _, name := range []string{"w/a", "w/b", "w/src/a", "w/app/.env", "w/out/a", "other/a"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(home, name), nil, 0o600))
	}
	a := analyser(t, effects.Options{Home: home})
	shorten := strings.NewReplacer(home+"/w/", "", home+"/w", ".", home, "~")
	posix, windows := program.Rows()
	rows := map[bool][]program.Row{false: posix, true: windows}
	covered := map[*program.Row]bool{}
	for _, c := range programCases(t) {
		row, name, at := c.subject(rows[c.windows])
		covered[row] = true
		for other := range strings.SplitSeq(cmp.Or(row, &program.Row{}).Names, ", ") {
			command := c.command[:at] + other + c.command[at+len(name):]
			tool := map[bool]string{false: "Bash", true: "PowerShell"}[c.windows]
			e, err := a.Analyse(sdk.Call{Tool: tool, Input: map[string]any{"command": command}, Workspace: home + "/w"})
			must(t, err)
			got := summary(renamed(e, other, name))
			if len(e.Secrets) > 0 {
				got = strings.TrimPrefix(got+", secret "+strings.Join(e.Secrets, " "), ", ")
			}
			if got = cmp.Or(shorten.Replace(got), "nothing"); got != c.want {
				t.Errorf("%s: %s\n got %s\nwant %s", c.where, command, got, c.want)
			}
		}
	}
	for _, table := range rows {
		for i := range table {
			if !covered[&table[i]] {
				t.Errorf("the row for %q has no case in %s", table[i].Names, programCasesFiles)
			}
		}
	}
}

// renamed gives the program called from the name to, so that one summary holds for all the names of a row.
func renamed(e *sdk.Effects, from, to string) *sdk.Effects {
	from, _, _ = strings.Cut(from, " ")
	to, _, _ = strings.Cut(to, " ")
	for i := range e.Commands {
		if e.Commands[i].Program == from {
			e.Commands[i].Program = to
		}
	}
	return e
}
