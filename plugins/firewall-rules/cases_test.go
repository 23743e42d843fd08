package main

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	analyser "github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ruleCase is a model-labelled line of testdata/*.txt, which testdata/README.md describes. It is data, and is never run.
type ruleCase struct {
	where, rule string
	fires       bool
	effects     *sdk.Effects
}

const home, workspace = "/home/dev", "/home/dev/project"

func ruleCases(t *testing.T, p sdk.Plugin) (cases []ruleCase) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var rule, repository string
		var fixture *disk.Fixture
		for i, line := range strings.Split(string(text), "\n") {
			where := file + ":" + strconv.Itoa(i+1) + ": " + strings.TrimSpace(line)
			mark, rest, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"), " ")
			switch {
			case mark == "" || mark == "#":
			case line[0] != '\t':
				rule, repository, fixture = mark, "", disk.NewFixture([]string{workspace + "/", "/tmp/"}, nil)
			case mark == "git":
				repository = rest
			case mark == "file":
				name, content, _ := strings.Cut(rest, " ")
				if name = strings.Replace(name, "~", home, 1); !path.IsAbs(name) {
					name = path.Join(workspace, name)
				}
				fixture.Write(name, content+"\n")
			default:
				cases = append(cases, ruleCase{where, rule, mark == "+", analyse(t, where, rest, analyser.Options{
					Home: home, Temp: []string{"/tmp"}, Watch: p.Watch, Links: p.Links, Disk: fixture, Git: imagine(repository),
				})})
			}
		}
	}
	return cases
}

func analyse(t *testing.T, where, text string, options analyser.Options) *sdk.Effects {
	call := sdk.Call{Tool: "Bash", Input: map[string]any{"command": text}, Workspace: workspace}
	if tool, input, _ := strings.Cut(text, " "); strings.HasPrefix(input, `{"`) && json.Unmarshal([]byte(input), new(any)) == nil {
		call.Tool, call.Input = tool, nil
		_ = json.Unmarshal([]byte(input), &call.Input)
		if tool == sdk.ToolProgram {
			_ = json.Unmarshal([]byte(input), &call.Observed)
		}
	}
	a, err := analyser.New(options)
	if err != nil {
		t.Fatal(err)
	}
	e, err := a.Analyse(call)
	if err != nil {
		t.Fatalf("%s: %v", where, err)
	}
	return e
}

func TestCases(t *testing.T) {
	p := plugin(t, nil)
	cases := ruleCases(t, p)
	for _, c := range cases {
		if found := p.Check(c.effects); c.fires && !slices.Contains(ruleIDs(found), c.rule) || !c.fires && len(found) > 0 {
			t.Errorf("%s\n\tunder %s, the findings are %+v", c.where, c.rule, found)
		}
	}
	for _, row := range commandRules {
		for _, pattern := range row.Match {
			alone := row
			alone.Match = []string{pattern}
			program := sdk.CommandRule{Match: []string{programOf(pattern)}}
			if !covered(cases, row.ID, true, alone) || !covered(cases, row.ID, false, program) {
				t.Errorf("%s: %q needs a case that fires it, and a near miss with the same program", row.ID, pattern)
			}
		}
	}
	for _, rule := range p.Rules {
		has := func(fires bool) bool {
			return slices.ContainsFunc(cases, func(c ruleCase) bool { return c.rule == rule.ID && c.fires == fires })
		}
		if _, sampled := samples[rule.ID]; !sampled && (!has(true) || !has(false)) || rule.Hint == "" {
			t.Errorf("%s needs a hint, a case that fires it and a near miss", rule.ID)
		}
	}
}

func programOf(pattern string) string {
	depth := 0
	return pattern[:strings.IndexFunc(pattern+" ", func(char rune) bool {
		depth += strings.Count(string(char), "{") - strings.Count(string(char), "}")
		return char == ' ' && depth == 0
	})]
}

func covered(cases []ruleCase, id string, fires bool, rule sdk.CommandRule) bool {
	matcher := sdk.MustCommandMatcher(rule)
	return slices.ContainsFunc(cases, func(c ruleCase) bool {
		return c.rule == id && c.fires == fires && slices.ContainsFunc(c.effects.Commands, func(command sdk.Command) bool {
			return len(matcher.AppendHits(nil, &command)) > 0
		})
	})
}

func imagine(state string) git.Disk {
	named, _ := git.NamedState(state)
	if state == "" {
		return git.Imagine("/elsewhere", named)
	}
	return git.Imagine(workspace, named)
}
