package config

import (
	"strings"
	"testing"
)

func TestAnExceptionIsAddedAndRemovedWithoutOtherChanges(t *testing.T) {
	added := Exceptions{{Rule: "a.b", Command: "echo '\"\x1b\n[x]\n# y'"}, {Rule: "c.d", Path: "/x/[id]", Access: []string{"read"}, By: "Read"}}
	for _, text := range []string{"", "# mine\n[rules] # too\n'a.b' = 'ask'\n", "[firewall]\r\n# mine\r\n", "[[allow]]\nrule = 'system.info'\n# end\n"} {
		c := &Config{Text: []byte(text)}
		next, err := c.With(added)
		if err != nil || !strings.HasPrefix(string(next), text) || strings.Contains(text, "\r") && strings.Count(string(next), "\n") != strings.Count(string(next), "\r\n") {
			t.Errorf("%q became %q: %v", text, next, err)
		}
		for _, x := range added {
			c, err := Parse(next, Options{})
			if err != nil || !c.Allow.Has(x) {
				t.Fatalf("%q lacks %v: %v", next, x, err)
			}
			if next, err = c.Without(strings.Count(text, "[[allow]]")); err != nil {
				t.Fatal(err)
			}
		}
		if string(next) != text {
			t.Errorf("%q ended as %q", text, next)
		}
	}
}

func TestAnEntryInAnotherLayoutIsLeftForItsAuthor(t *testing.T) {
	for _, text := range []string{"allow = [{rule = 'system.info'}]\n", "[[allow]]\nrule = 'a.b'\ncommand = '''x\n[ -f y ]'''\n"} {
		c, err := Parse([]byte(text), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if changed, err := c.Without(0); err == nil {
			t.Errorf("%q became %q", text, changed)
		}
	}
}

func TestAddingToAListInBracketsNamesItsLine(t *testing.T) {
	for _, list := range []string{"[]", "[\n{rule = 'system.info'},\n]"} {
		c := &Config{Text: []byte("# mine\nallow = " + list + "\n")}
		if text, err := c.With(Exceptions{{Rule: SystemInfo}}); err == nil || !strings.Contains(err.Error(), "line 2;") {
			t.Errorf("%s became %q: %v", list, text, err)
		}
	}
}

func TestAnExceptionMustBeNarrow(t *testing.T) {
	for entry, want := range map[string]string{
		"rule = 'secret.dotenv'":                                    "give a command",
		"rule = 'a.b'\npath = '/x'\nby = 'cat'":                     "give a command",
		"rule = 'a.b'\npath = '/x'\naccess = ['read']":              "give a command",
		"rule = 'a.b'\npath = '.env'\naccess = ['read']\nby = 'sh'": "not an absolute path",
		"rule = 'gate.state'\ncommand = 'ls'":                       "protects elfhost itself",
		"command = 'ls'":                                            "name the rule",
	} {
		if _, err := Parse([]byte("[[allow]]\n"+entry), Options{}); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("%q: got %v, want %q", entry, err, want)
		}
	}
}
