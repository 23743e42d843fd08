package sdk

import (
	"strings"
	"testing"
)

// command sorts a line as the host would. A flag that may take the next word is written --flag=word word.
func command(line string) Command {
	words := strings.Fields(line)
	c := Command{Program: words[0], Argv: words}
	for _, word := range words[1:] {
		if word[0] == '-' {
			c.Flags = append(c.Flags, word)
		} else {
			c.Operands = append(c.Operands, word)
		}
	}
	return c
}

func TestCommandPatterns(t *testing.T) {
	for pattern, lines := range map[string]struct{ match, miss string }{
		"acme purge":                       {"acme purge; acme -v PURGE all; acme --region=eu eu purge; acme2.1 purge; acme@5 purge; acme $VERB", "acme; acme list purge; acmes purge"},
		"{a b,a-b} c":                      {"a b c; a-b c", "a c; a-b b c"},
		"a {,image} push":                  {"a push; a image push", "a x push"},
		"g ** delete":                      {"g delete; g x y delete z", "g x y"},
		"aws * delete-*":                   {"aws rds delete-db", "aws delete-db; aws rds describe"},
		"cred-* get":                       {"cred-desktop get", "cred-desktop list"},
		"git push {-f,--force} !--dry-run": {"git push -f; git push --force --dry-run=false", "git push; git push -F; git push -f --dry-run; git push --force --no-force"},
		"gh edit --visibility=pub*":        {"gh edit --visibility=Public; gh edit --visibility=$V", "gh edit --visibility=private; gh edit --visibility"},
		"git -c=core.hookspath=*":          {"git -c=core.hooksPath=/a/b -c=x=y", "git -c=x=y"},
		"git stash !{list,show}":           {"git stash; git stash $X", "git stash list"},
	} {
		for want, list := range map[bool]string{true: lines.match, false: lines.miss} {
			for line := range strings.SplitSeq(list, ";") {
				if command(line).Is(pattern) != want {
					t.Errorf("%q against %q is not %v", line, pattern, want)
				}
			}
		}
	}
}

func TestMalformedCommandPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"": "no program", "--force": "start with a program", "a {b": "not closed", "a [b": "not closed", "/bin/rm": "without its folder",
		"a {b,-c}": "mix flags", "a" + strings.Repeat(" {b c,d}", 13): "too many",
	} {
		if _, err := NewCommandMatcher(CommandRule{Match: []string{pattern}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", pattern, err, want)
		}
	}
}

func TestConditions(t *testing.T) {
	c := command("acme purge eu/Live")
	c.Env, c.Facts = map[string]string{"STAGE": "prod", "ZONE": "$Z"}, map[string][]string{"pushes": {"agent/a", "main"}, "lost": {Undetermined}}
	for i, row := range []struct {
		rule CommandRule
		want bool
	}{
		{CommandRule{Operands: []string{"*live"}}, true}, {CommandRule{Operands: []string{"*live", "x"}}, false},
		{CommandRule{Env: map[string]string{"STAGE": "{prod,live}", "UNSET": "!?*", "ZONE": "eu"}}, true}, {CommandRule{Env: map[string]string{"STAGE": "!prod"}}, false},
		{CommandRule{Facts: map[string]string{"pushes": "!agent/*", "lost": "edits", "remote": ""}}, true}, {CommandRule{Facts: map[string]string{"absent": "!a"}}, false},
	} {
		row.rule.Match = []string{"acme purge"}
		Serve(Plugin{Commands: []CommandRule{row.rule}})
		if found := call[struct{ Findings []Finding }](t, served.check, Effects{Commands: []Command{c}}).Findings; len(found) == 1 != row.want {
			t.Errorf("row %d: %+v", i, found)
		}
	}
}
