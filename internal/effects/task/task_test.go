package task_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/elfhost/elfhost/internal/effects/task"
)

const hole = "\U000D0004"

// project returns a project in /p, with files given as pairs of name and text.
func project(files ...string) Project {
	disk := fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		disk["p/"+pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return Project{
		Dir: "/p", Env: map[string]string{"HOME": "/home/dev"},
		ReadFile: func(path string) (string, error) {
			text, err := disk.ReadFile(strings.TrimPrefix(path, "/"))
			return string(text), err
		},
		Glob: func(dir, pattern string) ([]string, bool) {
			sub, _ := fs.Sub(disk, dir[1:])
			matches, err := fs.Glob(sub, pattern)
			return matches, err == nil
		},
	}
}

// summary has a line for each step, with its variables first, and "?" for each problem.
func summary(plan Plan) string {
	var lines []string
	for _, step := range plan.Steps {
		line := ""
		for _, name := range slices.Sorted(maps.Keys(step.Env)) {
			line += fmt.Sprintf("[%s=%s] ", name, step.Env[name])
		}
		lines = append(lines, line+step.Code)
	}
	for range plan.Problems {
		lines = append(lines, "?")
	}
	if !plan.Found {
		lines = append(lines, "not found")
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, plan Plan, want string) {
	t.Helper()
	if got := summary(plan); got != want {
		t.Errorf("got\n%s\nwant\n%s\nproblems: %v", got, want, plan.Problems)
	}
}

const packageJSON = `{
  "name": "app", "config": {"out": "dist"},
  "scripts": {
    "pretest": "a", "test": "old",
    "test": "b",
    "posttest": "c $npm_package_config_out",
    "premissing": "d", "stop": "e", "prepublish": "f", "postinstall": "g", "prepack": "h", "empty": ""
  }
}`

func TestScript(t *testing.T) {
	// As Windows saves it.
	p := project("package.json", "\ufeff"+strings.ReplaceAll(packageJSON, "\n", "\r\n"), "server.js", "")
	p.Dir = "/p/src/deep"
	plan := p.Script(ScriptCall{Name: "test", Args: []string{"it's", hole}})
	expect(t, plan, "a\nb 'it'\\''s' '"+hole+"'\n[npm_package_config_out=dist] c $npm_package_config_out")
	if step := plan.Steps[1]; step.Dir != "/p" || step.File != "/p/package.json" || step.Line != 5 {
		t.Errorf("wrong place: %+v", step)
	}
	expect(t, p.Script(ScriptCall{Name: "test", NoHooks: true}), "b")
	expect(t, p.Script(ScriptCall{Name: "missing"}), "not found")
	expect(t, p.Script(ScriptCall{Name: "empty"}), "")
	expect(t, p.Script(ScriptCall{Name: "restart"}), "e\nnode server.js")
	expect(t, p.Script(ScriptCall{Manager: PNPM, Name: "/^(stop|prepack)$/"}), "h\ne")
	expect(t, p.Script(ScriptCall{Name: hole}), "?\nnot found")
	expect(t, p.Lifecycle(NPM, "install"), "g\nf")
	expect(t, p.Lifecycle(PNPM, "install"), "g")
	expect(t, p.Lifecycle(NPM, "publish"), "h")
	expect(t, p.Lifecycle(Yarn, "version"), "not found")
	expect(t, p.Lifecycle(Bun, "other"), "?\nnot found")
	expect(t, project().Script(ScriptCall{Name: "restart"}), "not found")
}

func TestBadFilesAreProblems(t *testing.T) {
	for _, text := range []string{`{"scripts": `, "\x00", strings.Repeat("[", 1<<20), strings.Repeat(" ", MaxFile+1)} {
		expect(t, project("package.json", text).Script(ScriptCall{Name: "a"}), "?\nnot found")
	}
	p := project()
	p.ReadFile = func(string) (string, error) { return "", errors.New("not a regular file") }
	for _, plan := range []Plan{p.Lifecycle(NPM, "install"), p.Composer("a", nil), p.Make(MakeCall{})} {
		expect(t, plan, "?\nnot found")
	}
}

func TestDeno(t *testing.T) {
	p := project("package.json", packageJSON, "deno.jsonc", `{"tasks": { // comment
		"a": {"command": "x", "dependencies": ["b:*", "a", "stop"]}, "b:1": "y", "b:2": {"command": "z"},
	}}`)
	expect(t, p.Deno("", "a", []string{"-v"}), "y\nz\ne\nx '-v'")
	expect(t, p.Deno("deno.jsonc", "stop", nil), "e")
	expect(t, p.Deno("", "c", nil), "not found")
}

func TestComposer(t *testing.T) {
	p := project("composer.json", `{"scripts": {
		"a": ["@putenv A=1", "@b q", "@php x @no_additional_args", "App\\Tool::run", "@a"], "b": "y @additional_args z",
		"post-install-cmd": "@auto-scripts", "auto-scripts": {"cache:clear": "symfony-cmd"}
	}}`)
	expect(t, p.Composer("a", []string{"v"}), "[A=1] y q 'v' z\n[A=1] php x\n[A=1] php -r 'App\\Tool::run();'")
	expect(t, p.Composer("install", nil), "php bin/console cache:clear")
	expect(t, p.Composer("show", nil), "not found")
}

func FuzzManifests(f *testing.F) {
	f.Add(packageJSON, "test")
	f.Add(`{"tasks": {"a": {"dependencies": ["*"]}}, "scripts": {"a": ["@a", "@putenv A", "@b @additional_args"]}}`, "a")
	f.Fuzz(func(t *testing.T, text, name string) {
		p := project("package.json", text, "deno.json", text, "composer.json", text)
		for _, plan := range []Plan{p.Script(ScriptCall{Manager: PNPM, Name: name}), p.Lifecycle(NPM, "install"), p.Deno("", name, nil), p.Composer(name, nil)} {
			for _, step := range plan.Steps {
				if step.Code == "" || step.Dir != "/p" || step.Line < 1 || step.Line > strings.Count(text, "\n")+1 {
					t.Errorf("malformed: %+v", step)
				}
			}
		}
	})
}
