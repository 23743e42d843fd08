//go:build e2e && linux

// Package programs_test traces real programs on planted files, and checks that the analyser predicted
// what they did. .ci/suites/programs installs them. It needs root, for a network namespace.
package programs_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/confine"
	"github.com/elfhost/elfhost/internal/confine/trace"
	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	commandsFile = "testdata/commands.txt"
	// watched is a name that the analyser must find below a folder, since its exclusions are judged too.
	watched = ".env"
)

// example is a harmless command, with the files to plant and the commands that prepare further ones.
type example struct {
	line           int
	command        string
	files, prepare []string
}

// touch is one thing that a program really did to a path.
type touch struct {
	op   sdk.Op
	path string
}

func TestMain(m *testing.M) {
	confine.Helper()
	trace.Helper()
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func examples(t *testing.T) (all []example) {
	data, err := os.ReadFile(commandsFile)
	must(t, err)
	var next example
	for i, line := range strings.Split(string(data), "\n") {
		line = strings.TrimSpace(line)
		switch label, rest, _ := strings.Cut(line, ": "); {
		case line == "" || line[0] == '#':
		case label == "plant":
			next = example{files: strings.Fields(rest)}
		case label == "prepare":
			next.prepare = append(slices.Clip(next.prepare), rest)
		default:
			next.line, next.command = i+1, line
			all = append(all, next)
		}
	}
	return all
}

// sandbox is a scratch home folder with a workspace in it.
type sandbox struct{ root, home, workspace string }

func plant(t *testing.T, e example) sandbox {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := sandbox{root, root + "/home", root + "/home/w"}
	must(t, os.MkdirAll(s.workspace, 0o755))
	must(t, os.Mkdir(root+"/tmp", 0o755))
	for _, name := range e.files {
		file := filepath.Join(s.workspace, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		must(t, os.WriteFile(file, []byte("alpha 1\nbeta 2\n"), 0o644))
	}
	if len(e.prepare) > 0 {
		must(t, s.prepare(strings.Join(e.prepare, "\n")))
	}
	return s
}

func (s sandbox) env() []string {
	return []string{"HOME=" + s.home, "TMPDIR=" + s.root + "/tmp", "PATH=/usr/bin:/usr/sbin", "SHELL=/bin/sh", "TERM=dumb", "LC_ALL=C.UTF-8"}
}

// prepare runs a script on the real workspace, with no network.
func (s sandbox) prepare(script string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "unshare", "--net", "bash", "-ec", script)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.workspace, s.env(), time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// entries returns all that is below the home folder, and whether each is a folder.
func (s sandbox) entries(t *testing.T) map[string]bool {
	found := map[string]bool{}
	must(t, filepath.WalkDir(s.home, func(path string, entry fs.DirEntry, err error) error {
		found[path] = err == nil && entry.IsDir()
		return err
	}))
	return found
}

// names reports whether the command names path, or a folder that holds it. A program's own
// state is never named, though .git/HEAD and ~/.config/rclone may seem to be.
func (s sandbox) names(command, path string) bool {
	if strings.Contains(strings.TrimSuffix(strings.TrimPrefix(path, s.home), watched), "/.") {
		return false
	}
	for ; path != s.workspace && path != s.home; path = filepath.Dir(path) {
		if strings.Contains(command, filepath.Base(path)) {
			return true
		}
	}
	return false
}

// observe runs a command, and returns the reads, writes and deletes of the files that it names.
func (s sandbox) observe(t *testing.T, command string) (touches []touch) {
	before := s.entries(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var output bytes.Buffer
	traced, err := trace.Run(ctx, trace.Options{
		Argv: []string{"bash", "-o", "pipefail", "-c", command}, Env: s.env(), Dir: s.workspace,
		Home: s.home, Temp: []string{s.root + "/tmp"}, Copies: []string{s.home}, Stdout: &output, Stderr: &output,
	})
	if must(t, err); traced.Status != 0 {
		t.Fatalf("status %d\n%s", traced.Status, &output)
	}
	if !maps.Equal(before, s.entries(t)) {
		t.Error("tracing changed the real files")
	}
	for _, seen := range traced.Touches {
		real, remains := touch{seen.Access.Op, seen.Access.Resolved}, seen.Remains
		folder, existed := before[real.path]
		if real.op == sdk.Delete && remains {
			real.op = sdk.Write // it was replaced
		}
		switch {
		case seen.Failed, real.op == sdk.List, real.op == sdk.Execute, !sdk.Within(real.path, s.home):
		case !existed && !remains: // a temporary file
		case real.op == sdk.Read && (folder || !existed): // a listing, or its own output
		case s.names(command, real.path) && !slices.Contains(touches, real):
			touches = append(touches, real)
		}
	}
	return touches
}

func predicts(accesses []sdk.Access, real touch) bool {
	return slices.ContainsFunc(accesses, func(a sdk.Access) bool {
		if real.op == sdk.Read && filepath.Base(real.path) == watched {
			a.Recursive = false
		}
		return trace.Predicts(a, sdk.Access{Op: real.op, Resolved: real.path})
	})
}

// missed returns what the command did that the analyser had not predicted.
func missed(t *testing.T, e example) (touches []touch, predicted []sdk.Access) {
	s := plant(t, e)
	analyser, err := effects.New(effects.Options{Home: s.home, Temp: []string{s.root + "/tmp"}, Watch: []string{watched}})
	must(t, err)
	found, err := analyser.Analyse(sdk.Call{Tool: "Bash", Input: map[string]any{"command": e.command}, Workspace: s.workspace})
	must(t, err)
	if touches = s.observe(t, e.command); len(touches) == 0 {
		t.Error("it touched no file that it names, and so tests nothing")
	}
	return slices.DeleteFunc(touches, func(real touch) bool { return predicts(found.Accesses, real) }), found.Accesses
}

func TestProgramsDoWhatTheirRowsSay(t *testing.T) {
	all := examples(t)
	t.Logf("%d commands", len(all))
	for _, e := range all {
		t.Run(fmt.Sprint("line ", e.line), func(t *testing.T) {
			t.Parallel()
			t.Log(e.command)
			if touches, predicted := missed(t, e); len(touches) > 0 {
				t.Errorf("not predicted: %v\npredicted: %+v", touches, predicted)
			}
		})
	}
}

// The analyser does not look inside a Perl script, so all that this one does must be reported.
func TestAMissIsNoticed(t *testing.T) {
	touches, _ := missed(t, example{
		files:   []string{"sub/one.txt", "sub/two.txt"},
		prepare: []string{`echo 'chdir "sub"; open N, ">new.txt"; open O, "one.txt"; unlink "two.txt"' > hidden.pl`},
		command: "perl hidden.pl # one.txt two.txt new.txt",
	})
	var got []string
	for _, real := range touches {
		got = append(got, string(real.op)+" "+filepath.Base(real.path))
	}
	if want := []string{"write new.txt", "read one.txt", "delete two.txt"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
