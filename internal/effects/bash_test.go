package effects_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// The generated commands only run printf, touch, cd and sh-like builtins, on relative names in a scratch folder.
var (
	wordParts = []string{
		`a`, `b.txt`, `'q r'`, `"s t"`, `\ `, `\$`, `\*`, `''`, `""`, `$'\x41\t'`, `"\a\"\\"`, `{x,y}`, `{1..3}`, `{,z}`, `{q}`,
		`$v`, `"$v"`, `${w}`, `"${w}"`, `$e`, `"$e"`, `${e:-d f}`, `"${e:-d f}"`, `${v:+set}`, `${e-no}`, `${w%.*}`, `${w%%.*}`, `${w#*.}`, `${w##*.}`,
		`${w/a/o}`, `"${v// /_}"`, `${w:1:3}`, `${w: -2}`, `${w^^}`, `${!r}`, `"${l[@]}"`, `${l[@]}`, `"${l[*]}"`, `"${l[1]}"`, `${l[-1]}`, `"${l[@]:1}"`,
		`"$@"`, `$1`, `"$2"`, `"$*"`, `$(echo m n)`, `"$(echo m n)"`, "`echo k`", `$(printf '%s-' 1 2)`, `$(basename d/f.c .c)`, `$(dirname d/f)`,
		`*`, `*.txt`, `?`, `[a-c]*`, `.h*`, `$g`, `"$g"`,
	}
	contexts = []string{
		`%s`, `(%s)`, `{ %s; }`, `true && %s`, `false || %s`, `if true; then %s; fi`, `for v in 1 '2 3'; do %s; done`,
		`f() { local w=in.f; %s; }; f 'x y' z`, `cd sub && %s`, `(v=lost); %s`, `v+=more; shift; %s`, `echo 'h i' | while read v w; do %s; done`,
	}
)

const prelude = `v='one two' w=name.tar.gz e= r=w g='*.txt' l=(p 'q r' s); set -- first 'second arg'; `

func generated(random *rand.Rand, program string) string {
	for range 1 + random.IntN(3) {
		program += " "
		for range 1 + random.IntN(3) {
			part := wordParts[random.IntN(len(wordParts))]
			if last := program[strings.LastIndexAny(program, ` "'}`)+1:]; strings.Contains(last, "$") && part[0] == '{' {
				continue // Bash would make $v{x,y} into $vx $vy
			} else if strings.Contains(last, "$") && part[0] >= 'a' {
				program += `""` // or this would name a variable of the environment
			}
			program += part
		}
	}
	return prelude + fmt.Sprintf(contexts[random.IntN(len(contexts))], program)
}

// againstBash runs seeded commands in a real Bash and in the analyser, each in a fresh folder.
func againstBash(t *testing.T, program string, compare func(command, dir, output string, e *sdk.Effects)) {
	shell, err := exec.LookPath("bash")
	if err != nil || exec.Command(shell, "-c", "((BASH_VERSINFO >= 5))").Run() != nil {
		t.Skip("Bash 5 is not installed")
	}
	root, random, count := scratch(t), rand.New(rand.NewPCG(1, 2)), 250
	if testing.Short() {
		count = 60
	}
	a := analyser(t, effects.Options{})
	for i := range count {
		dir, command := filepath.Join(root, fmt.Sprint(i)), generated(random, program)
		must(t, os.MkdirAll(dir+"/sub", 0o700))
		for _, name := range fixtures {
			must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		}
		e, err := a.Analyse(sdk.Call{Tool: "Bash", Input: map[string]any{"command": command}, Workspace: dir})
		must(t, err)
		real := exec.Command(shell, "-c", command)
		real.Dir, real.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "HOME=" + dir}
		output, _ := real.Output() // touch fails on an empty name, and goes on
		compare(strings.TrimPrefix(command, prelude), dir, string(output), e)
	}
}

var fixtures = []string{"a", "b.txt", "c d.txt", ".hidden", "sub/e.txt"}

func TestSameArgvAsBash(t *testing.T) {
	t.Parallel()
	againstBash(t, `printf '<%s>' start`, func(command, _, output string, e *sdk.Effects) {
		var runs []string
		for _, c := range e.Commands {
			if len(c.Argv) > 2 && c.Argv[2] == "start" {
				runs = append(runs, "<"+strings.Join(c.Argv[2:], "><")+">")
			}
		}
		if strings.Contains(command, "${l[1]}") {
			runs = runs[:(len(runs)+1)/2] // the rest are zsh's, which counts from 1
		}
		if got := strings.Join(runs, ""); output != got && output != got+got { // a repeated command is listed once
			t.Errorf("%s\n got %q\nBash %q", command, got, output)
		}
	})
}

func TestSameFilesAsBash(t *testing.T) {
	t.Parallel()
	againstBash(t, "touch --", func(command, dir, _ string, e *sdk.Effects) {
		must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
			written := slices.ContainsFunc(e.Accesses, func(a sdk.Access) bool { return a.Op == sdk.Write && a.Path == path })
			if err == nil && !entry.IsDir() && !written && !slices.Contains(fixtures, path[len(dir)+1:]) {
				t.Errorf("%s\nBash made %q, which is not in %s", command, path, summary(e))
			}
			return err
		}))
	})
}
