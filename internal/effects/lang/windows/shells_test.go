package windows_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// analyse judges a PowerShell command without the disk, in the workspace C:/w. The commands are data, and are never run.
func analyse(tb testing.TB, command string) (*sdk.Effects, error) {
	tb.Helper()
	a, err := effects.New(effects.Options{Home: "C:/Users/dev", Temp: []string{"C:/Temp"}})
	if err != nil {
		tb.Fatal(err)
	}
	return a.Analyse(sdk.Call{Tool: "PowerShell", Input: map[string]any{"command": command}, Workspace: "C:/w", Remote: true})
}

// batch returns a command that writes a batch file and runs it.
func batch(lines, args string) string { return "sc b.cmd @'\n" + lines + "\n'@; ./b.cmd " + args }

// summary writes accesses and unknowns on one line, without looks and without the batch file.
func summary(e *sdk.Effects) string {
	var parts []string
	for _, a := range e.Accesses {
		if a.Op != sdk.Stat && a.Path != "C:/w/b.cmd" {
			parts = append(parts, string(a.Op)+map[bool]string{true: "*"}[a.Recursive]+map[bool]string{true: "~"}[a.Filtered]+" "+a.Path)
		}
	}
	for _, u := range e.Unknowns {
		if u.Kind != sdk.UnknownWalk {
			parts = append(parts, fmt.Sprintf("unknown %s %s", u.Kind, u.Text))
		}
	}
	return strings.Join(parts, ", ")
}

func TestEffects(t *testing.T) {
	for command, want := range map[string]string{
		`gc \a, C:b, D:c, Temp:\d, env:e, HKCU:\f`:                  "read C:/a, read C:/w/b, read D:/c, read C:/Temp/d",
		`$home = 'a'; ri $home`:                                     "delete C:/Users/dev",
		`$p = 'a'; $p = 'b'; gc $p`:                                 "read C:/w/b",
		`if ($x) { $p = 'a' } else { $p = 'b' }; gc $p`:             "read C:/w/a, read C:/w/b",
		`$p = 'a'; if ($x) { $p = 'b'; exit }; gc $p`:               "read C:/w/a",
		`$a = @('a'); $a += 'b'; $s = 'c'; $s += 'd'; gc $a; gc $s`: "read C:/w/a, read C:/w/b, read C:/w/cd",
		`cd a -ea Stop; [IO.File]::Delete('b')`:                     "delete C:/w/a/b, delete C:/w/b",
		`gci a -Recurse -Filter *.o | ri`:                           "list* C:/w/a, delete*~ C:/w/a",
		`'a' | sls b; gi c | sls d`:                                 "read C:/w/c",
		`Set-Content -Value a -Encoding utf8 b`:                     "write C:/w/b",
		"gc a\n\ngc (b":                                             `read C:/w/a, unknown syntax PowerShell, line 3: a ")" is missing`,
		"gc a\nif (1) {\n  sv $n 1\n}":                              "read C:/w/a, unknown syntax PowerShell, line 3: the name of the variable that this changes is only known at run time",

		batch("type %~dp0a %1 %~nx2 100%%", `b c\d.e`):              "read C:/w/a, read C:/w/b, read C:/w/d.e, read C:/w/100%",
		batch("for %%f in (a.x) do type %%~nf.y", ""):               "read C:/w/a.y",
		batch("call :show a\nexit /b\n:show\ntype %1", "b"):         "read C:/w/b, read C:/w/a",
		batch("set p=a\n:again\ntype %p%\nset p=b\ngoto again", ""): "read C:/w/a, read C:/w/b",
		batch("set p=a\n(\nset p=b\ntype %p%\n)", ""):               "read C:/w/a",
		batch("type a^\n b\r\n:: type c\r\ntype d", ""):             "read C:/w/a, read C:/w/b, read C:/w/d",
		batch("echo a\nif exist b (", ""):                           `unknown syntax cmd, line 2: a ")" is missing`,
	} {
		if e, err := analyse(t, command); err != nil {
			t.Errorf("%q: %v", command, err)
		} else if got := summary(e); got != want {
			t.Errorf("%q\n got %s\nwant %s", command, got, want)
		}
	}
}

func TestSecretsAreNoted(t *testing.T) {
	for command, want := range map[string]string{
		`$env:DB_PASSWORD = 'hunter 2'`:                        "hunter 2",
		`$password = 'hun''ter'`:                               `'hun''ter'`,
		`$login = @{ ApiKey = 'hunter2' }`:                     "hunter2",
		`ConvertTo-SecureString 'hunter2' -AsPlainText -Force`: "hunter2",
		`Connect-Thing -Password hunter2`:                      "hunter2",
		`cmd /c 'set "API_TOKEN=hunter2" && npm test'`:         "hunter2",
	} {
		if e, err := analyse(t, command); err != nil || !slices.Contains(e.Secrets, want) {
			t.Errorf("%s: got %+v, %v", command, e, err)
		}
	}
}

func TestHereStringsStayOutOfTheEffects(t *testing.T) {
	for _, command := range []string{
		"HERE | Set-Content a; git commit -m (gc a -Raw)", "tool \"a$(HERE)\"", "tool -m:HERE", "Invoke-Thing { tool HERE }", "$m = HERE; tool $m.Trim() ($m + 'a')",
		"irm a -Body HERE", "ni a -Value HERE", "Start-Process tool HERE", "Write-Host HERE", "[IO.File]::WriteAllText('a', HERE)", "cd a HERE", ") HERE", "tool @'\nHush",
		"function f { tool @args }; f -m:HERE", "(HERE).Invoke()", "tool (Join-Path a HERE)",
	} {
		command = strings.ReplaceAll(command, "HERE", "@'\nHush hush\n'@")
		e, err := analyse(t, command)
		if encoded, _ := json.Marshal(e); err != nil || strings.Contains(string(encoded), "ush") {
			t.Errorf("%q gave %s, %v", command, encoded, err)
		}
	}
}

func TestLimitsOnBothSides(t *testing.T) {
	repeat := strings.Repeat
	nested := func(n int) string { return repeat("(", n) + "1" + repeat(")", n) }
	doubled := func(n int) string { return "$x = 'a'; " + repeat("$x = $x + $x; ", n) }
	for _, c := range []struct{ cause, within, past string }{
		{"levels deep", nested(syntax.MaxDepth/2 - 2), nested(syntax.MaxDepth)},
		{"levels deep", "function f { f }; f", `$x = 'iex $x'; iex $x`},
		{"levels deep", "sal a b; a", "sal a b; sal b a; a"},
		{"operators in a row", "1" + repeat("+1", 900), "1" + repeat("+1", 1100)},
		{"parts", "1" + repeat(",1", syntax.MaxNodes/2), "1" + repeat(",1", syntax.MaxNodes)},
		{"expands to more", doubled(20), doubled(40)},
		{"expands to more", "sc a @'\n" + repeat("some text here.\n", 1<<18) + "'@", "$x = 1, 2; " + repeat("$x = $x + $x; ", 40)},
		{"steps", repeat("1..9 | % { ", 2) + repeat("}", 2), repeat("1..9 | % { ", 9) + repeat("}", 9)},
		{"expands to more", batch("set x=a"+repeat("\nset x=%x%%x%", 10), ""), batch("set x=a"+repeat("\nset x=%x%%x%", 40), "")},
	} {
		if _, err := analyse(t, c.within); err != nil {
			t.Errorf("%.60q: %v", c.within, err)
		}
		if _, err := analyse(t, c.past); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.60q: got %v, want %q", c.past, err, c.cause)
		}
	}
}

func TestTooManyPossibleValuesCannotPass(t *testing.T) {
	for branches, lost := range map[int]bool{6: false, 8: true, 40: true} {
		powerShell, cmd := "$x = 'a'; ", "set x=a\n"
		for i := range branches {
			powerShell += fmt.Sprintf("if ($a) { $x += '-%d' }; ", i)
			cmd += fmt.Sprintf("if exist a set x=%%x%%-%d\n", i)
		}
		for _, command := range []string{powerShell + `gc "$x"`, batch(cmd+"type %x%", "")} {
			e, err := analyse(t, command)
			if err != nil || strings.Contains(summary(e), "unknown syntax") != lost {
				t.Errorf("%q: got %.200v, %v", command, e, err)
			}
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	for _, seed := range []string{
		`function f([string[]]$p, [switch]$s) { try { $p | % { ri "$_/a" -r } } catch { return } finally { popd } }; f a, b -s`,
		`$h = @{ a = 1, (2, 3) }; $h.a[0] += [char]46 + ('{0}' -f 'a').Trim(); switch ($h.Keys) { a { gci @h | ? Name -eq b | cp -d c } }`,
		`[IO.File]::Open([IO.Path]::Combine('a', $b), 'c'); (New-Object IO.FileInfo a).CopyTo('b'); iex 'sal a b; ni function:c -va { a }'`,
		"set \"a=b c\" & for /f \"tokens=1,2\" %%i in ('dir ^| more') do (if not %%~nxi==!a:~1,-1! call :x %a:b=c% >>f 2>&1)\n:x\nstart /d a \"\" b %~dp1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		for _, command := range []string{code, batch(code, "a"), "cmd /c @'\n" + code + "\n'@"} {
			if _, err := analyse(t, command); err != nil && strings.Contains(err.Error(), "the analyser failed") {
				t.Fatal(err)
			}
		}
	})
}
