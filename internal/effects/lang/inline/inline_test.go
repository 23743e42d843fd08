package inline

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects/program"
)

func TestScan(t *testing.T) {
	context := Context{Dir: "/w", Variable: func(name string) (string, bool) { return "/h", name == "HOME" }}
	for _, c := range []struct {
		language   program.Language
		code, want string
	}{
		{program.Python, "d = 'a'\nopen(d + '/b', mode='w'); open(x) # open('c')", "write a/b"},
		{program.Python, "for f in ['a', 'b']:\n  os.remove(f)", "delete a; delete b"},
		{program.Python, `s = """open('a')"""; n = 4 // 2; Path("b").unlink()`, "delete b"},
		{program.Python, `exec("open('a')"); subprocess.run(["ls", "b"])`, "read a; ls b"},
		{program.JavaScript, "x.match(/'/)\nfs.writeFileSync(`${os.homedir()}/a`) // fs.rmSync('b')", "write /h/a"},
		{program.General, "open(F, '>>a'); unlink \"$ENV{HOME}/b\"; `ls`", "write a; delete /h/b; ls"},
		{program.Sed, "/r x/{s|w a|e b|gw c\n}\n2a r d\n$r e", "write c; read e"},
		{program.Awk, `$1 > "a" { print > "b"; "ls" | getline }`, "write b; ls"},
		{program.SQL, ".import a t\nselect readfile('b')", "read a; read b"},
	} {
		var got []string
		for _, action := range Scan(c.language, c.code, context) {
			if action.Evaluates == "" {
				got = append(got, strings.TrimSpace(string(action.Op)+" "+action.Path+action.Shell+strings.Join(action.Argv, " ")))
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %s", c.code, got, c.want)
		}
	}
}
