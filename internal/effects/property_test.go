package effects_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/plugins/sdk"
	"pgregory.net/rapid"
)

// everyday holds commands of the kinds that coding agents send most.
var everyday = []string{
	`sed -n '120,160p' src/app/models.py`,
	`grep -n "def save" src/app/models.py | head -20`,
	`nl -ba src/app/views.py | sed -n '10,40p'`,
	"cat <<'EOF' > repro.py\nimport app\nprint(app.run())\nEOF\npython3 repro.py",
	`cd ~/project && git add docs && git commit -m "Explain the cache"`,
	`python3 -m pytest tests/test_app.py -x 2>&1 | tail -30`,
	`ls -la build/ 2>/dev/null`,
	`for f in a b; do wc -l "data/$f.json"; done`,
	`find . -name '*.pyc' -exec rm {} +`,
	`node -e 'fs.readFileSync("a" + ".json")'`,
	`powershell -c 'gci $env:TEMP | % { ri $_ }'`,
}

func TestWrappingNeverLosesAnAccess(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	must(t, flag.Set("rapid.nofailfile", "true"))
	a := analyser(t, effects.Options{})
	quote := func(code string) string { return "'" + strings.ReplaceAll(code, "'", `'\''`) + "'" }
	wrappers := []string{
		"( %s\n)", "{ %s\n}", "true && { %s\n}", "if x; then :; else %s\nfi", "f() { %s\n}; f", "x=$( %s\n)", "while x; do %s\ndone",
		"sh -c %q", "eval %q", "sudo timeout 5 bash -lc %q", "echo %q | bash", "echo %q > s; . ./s", "trap %q EXIT",
	}
	accesses := func(t *rapid.T, command string) []sdk.Access {
		e, err := a.Analyse(bash(command))
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		return e.Accesses
	}
	rapid.Check(t, func(t *rapid.T) {
		plain := strings.Join(rapid.SliceOfN(rapid.SampledFrom(everyday), 1, 3).Draw(t, "commands"), "\n")
		wrapped := plain
		for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom(wrappers), 1, 3).Draw(t, "wrappers") {
			if strings.Contains(wrapper, "%q") {
				wrapper, wrapped = strings.Replace(wrapper, "%q", "%s", 1), quote(wrapped)
			}
			wrapped = fmt.Sprintf(wrapper, wrapped)
		}
		got := accesses(t, wrapped)
		for _, access := range accesses(t, plain) {
			if !slices.Contains(got, access) {
				t.Fatalf("%s\nloses %+v", wrapped, access)
			}
		}
	})
}

func FuzzAnalyse(f *testing.F) {
	for _, command := range slices.Concat(everyday, wordParts, contexts) {
		f.Add(prelude+command, false)
		f.Add(command, true)
	}
	f.Add(`tar czf a -C b c; xargs -I{} mv {} x <<<a; awk '{print > "f"}'; sed 's/a/b/w f'; cmd /c "rd /s %TEMP%"; docker run -v a:b x`, false)
	a := analyser(f, effects.Options{})
	f.Fuzz(func(t *testing.T, command string, powerShell bool) {
		c := bash(command)
		if powerShell {
			c.Tool = "PowerShell"
		}
		e, err := a.Analyse(c)
		if err != nil {
			if strings.Contains(err.Error(), "the analyser failed") {
				t.Fatal(err)
			}
			return
		}
		for _, access := range e.Accesses {
			if !disk.IsAbs(access.Path) || disk.Clean(access.Path) != access.Path {
				t.Errorf("%q is not absolute and clean", access.Path)
			}
		}
		if !json.Valid(e.Args) {
			t.Errorf("Args is not JSON: %s", e.Args)
		}
	})
}

func BenchmarkAnalyse(b *testing.B) {
	a, dir := analyser(b, effects.Options{}), scratch(b)
	for i, command := range everyday {
		c := sdk.Call{Tool: "Bash", Input: map[string]any{"command": command}, Workspace: dir}
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := a.Analyse(c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
