package daemon_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// project is a daemon's workspace. The tests make a call's changes themselves, and never run it.
type project struct {
	daemontest.Daemon
	t *testing.T
}

func newProject(t *testing.T, config string) project {
	t.Parallel()
	return project{daemontest.Start(t, config), t}
}

func (p project) path(name string) string { return filepath.Join(p.Workspace, name) }

func (p project) write(name, text string) {
	gatetest.Must(p.t, errors.Join(os.MkdirAll(filepath.Dir(p.path(name)), 0o755), os.WriteFile(p.path(name), []byte(text), 0o644)))
}

func (p project) holds(name, want string) {
	p.t.Helper()
	if text, err := os.ReadFile(p.path(name)); string(text) != want {
		p.t.Errorf("%s holds %q (%v), want %q", name, text, err, want)
	}
}

func (p project) check(call sdk.Call, want sdk.Verdict) (d elfhost.Decision) {
	p.t.Helper()
	err := p.Client.Do(p.t.Context(), http.MethodPost, "/v1/check", elfhost.Request{Call: call, Mode: permission.BypassPermissions, CanAsk: true}, &d)
	if err != nil || d.Verdict != want {
		p.t.Fatalf("%v: got %v (%v), want %s", call.Input, d, err, want)
	}
	return d
}

func (p project) undo(record string) api.Restore {
	p.t.Helper()
	plan, err := p.Client.PlanRestore(p.t.Context(), record)
	gatetest.Must(p.t, err)
	done, err := p.Client.Restore(p.t.Context(), plan.ID)
	gatetest.Must(p.t, err)
	return done
}

func (p project) copies() []api.Copies {
	list, err := p.Client.Copies(p.t.Context(), true)
	gatetest.Must(p.t, err)
	return list
}

func (p project) lastRecord() (last audit.Record) {
	for record, err := range p.Client.Audit().List(p.t.Context(), audit.Query{Tail: 1}) {
		gatetest.Must(p.t, err)
		last = record
	}
	return last
}

func (p project) tree() map[string]string {
	tree := map[string]string{}
	gatetest.Must(p.t, filepath.Walk(p.Workspace, func(name string, info fs.FileInfo, err error) error {
		target, _ := os.Readlink(name)
		if tree[name] = fmt.Sprint(info.Mode(), target); info.Mode().IsRegular() {
			text, _ := os.ReadFile(name)
			tree[name] += fmt.Sprint(string(text), info.ModTime())
		}
		return err
	}))
	return tree
}

func (p project) git(args ...string) {
	command := exec.Command("git", append([]string{"-C", p.Workspace, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	command.Env = []string{"HOME=" + p.Home, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := command.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		p.t.Skip("git is not installed")
	} else if err != nil {
		p.t.Fatalf("%v: %s", err, out)
	}
}

func TestUndoPutsAFolderBackAsItWasAfterARestart(t *testing.T) {
	p := newProject(t, "")
	for _, name := range []string{"plan.md", "run.sh", "own/key", "-rf", "two\nlines", "caf\xe9", `a\b *`, strings.Repeat("n", 255)} {
		p.write("drafts/"+name, name)
	}
	gatetest.Must(t, errors.Join(os.Chmod(p.path("drafts/run.sh"), 0o750), os.Chmod(p.path("drafts/own"), 0o710), os.MkdirAll(p.path("drafts/a/empty"), 0o751),
		os.Symlink("../nowhere\xff", p.path("drafts/link")), os.Symlink(p.Home, p.path("drafts/home"))))
	before := p.tree()
	p.check(p.Bash("rm -rf drafts"), sdk.Pass)
	record := p.lastRecord()
	if record.Undo == nil || record.Undo.Files != 10 {
		t.Fatalf("the record says %+v", record.Undo)
	}
	gatetest.Must(t, os.RemoveAll(p.path("drafts")))

	p.Stop()
	p.Put(t, "undo/1.part", []byte("what a kill left"))
	p.Daemon = daemontest.Serve(t, p.Scratch, daemon.Options{})
	if list := p.copies(); len(list) != 1 || list[0].Record != record.Seq || list[0].Call != "rm -rf drafts" {
		t.Errorf("the list is %+v", list)
	}
	stored, _ := filepath.Glob(p.Dir.Join("undo", "*"))
	if info, err := os.Stat(stored[0]); len(stored) != 1 || err != nil || info.Mode() != 0o600 {
		t.Errorf("the store holds %q, %v", stored, err)
	}
	p.undo(fmt.Sprint(record.Seq))
	if diff := cmp.Diff(before, p.tree()); diff != "" {
		t.Error(diff)
	}
	if last := p.lastRecord(); last.Type != audit.UndoRestored || last.Actor != "terminal" || last.Details["created"] != "11" {
		t.Errorf("the restore's record is %s", last.Raw)
	}
}

func TestUndoKeepsExactlyWhatWouldBeLost(t *testing.T) {
	p := newProject(t, "")
	for _, name := range []string{"clean.go", "edited.go", "src/clean.go", "src/edited.go", "build/tracked.sh"} {
		p.write(name, "committed")
	}
	p.write(".gitignore", "*.local\n")
	p.git("init", "-q")
	p.git("add", ".")
	p.git("commit", "-qm", "first")
	for _, name := range []string{"edited.go", "src/edited.go", "build/tracked.sh", "src/new.tmp", "src/my.local", "notes.txt", "notes", "other/new.tmp",
		"node_modules/a/index.js", "../.npm/a", "../../tmp/a"} {
		p.write(name, "work")
	}
	for _, c := range []struct{ command, want string }{
		{"rm -rf src", "src/edited.go src/my.local src/new.tmp"},
		{"rm clean.go; echo > src/clean.go; echo >> notes; touch notes; chmod +x notes; cat notes; rm src", ""},
		{"rm -r node_modules/a; rm -r node_modules; rm -r ~/.npm $TMPDIR/a", ""},
		{"rm -r build", "build/tracked.sh"},
		{"rm notes*.txt src/*.tmp", "notes.txt src/new.tmp"},
		{"rimraf 'src/*.tmp'", "src/new.tmp"},
		{"find . -name '*.tmp' -delete", "other/new.tmp src/new.tmp"},
		{"find . -name other -exec rm -r {} +", "other/new.tmp"},
		{"find src -name '*.go' | xargs sed -i s/a/b/", "src/edited.go"},
		{"sed -i s/a/b/ edited.go clean.go", "edited.go"},
		{"cp -r other/. src", "src/new.tmp"},
		{"mv src lib; gzip notes; git mv edited.go a.go", ""},
		{"mv notes notes.txt", "notes notes.txt"}, // Else putting notes.txt back would leave no notes.
		{"mv notes clean.go", ""},
		{"mv clean.go notes; mv $TMPDIR/a notes.txt", "notes notes.txt"},
		{"rm -r other; mv -T src other", "other/new.tmp src/new.tmp"},
		{"mv notes $TMPDIR/b && rm $TMPDIR/b", "notes"},
		{"mv notes a; mv a other; rm -r other", "notes other/new.tmp"},
		{"shred notes; rm notes; shred -u notes.txt", ""},
		{`python3 -c "import shutil; shutil.rmtree('other')"`, "other/new.tmp"},
		{"git restore edited.go", "edited.go"},
		{"git reset --hard", "build/tracked.sh edited.go src/edited.go"},
		{"git clean -fd", "notes notes.txt other/new.tmp src/new.tmp"},
		{"git clean -nd; git stash; rm -r ~/.elfhost notes", ""},
	} {
		var decision elfhost.Decision
		request := elfhost.Request{Call: p.Bash(c.command), Mode: permission.BypassPermissions, CanAsk: true}
		gatetest.Must(t, p.Client.Do(t.Context(), http.MethodPost, "/v1/check", request, &decision))
		if decision.Verdict == sdk.Deny && !strings.Contains(c.command, ".elfhost") {
			t.Errorf("%s: %v", c.command, decision)
		}
		var kept []string
		plan, _ := p.Client.PlanRestore(t.Context(), fmt.Sprint(p.lastRecord().Seq))
		for _, change := range plan.Changes {
			kept = append(kept, strings.TrimPrefix(change.Path, p.Workspace+"/"))
		}
		if got := strings.Join(kept, " "); got != c.want {
			t.Errorf("%s: kept %q, want %q", c.command, got, c.want)
		}
	}

	p.write(".git/index", "damaged")
	p.check(p.Bash("rm -r src"), sdk.Pass)
	if kept := p.lastRecord().Undo; kept == nil || kept.Files != 4 {
		t.Errorf("with a damaged repository, kept %+v", kept)
	}
}

func TestUndoKeepsWhatItReplacesAndFollowsNoLink(t *testing.T) {
	p := newProject(t, "")
	p.write("notes", "mine")
	p.check(p.Call("Write", "file_path", p.path("notes"), "content", "theirs"), sdk.Pass)
	p.write("notes", "theirs")
	done := p.undo("last")
	p.holds("notes", "mine")
	p.undo(fmt.Sprint(done.Replaced.Record))
	p.holds("notes", "theirs")

	p.write("a/file", "kept")
	p.write("a/below/file", "kept")
	p.write("elsewhere/file", "untouched")
	p.check(p.Bash("rm -r a"), sdk.Pass)
	gatetest.Must(t, errors.Join(os.RemoveAll(p.path("a")), os.Mkdir(p.path("a"), 0o755),
		os.Symlink("../elsewhere/file", p.path("a/file")), os.Symlink("../elsewhere", p.path("a/below"))))
	if changes := p.undo("last").Changes; !strings.Contains(changes[0].Reason, "below is now a link") || changes[1].Action != "replace" {
		t.Errorf("got %+v", changes)
	}
	p.holds("elsewhere/file", "untouched")
	p.holds("a/file", "kept")
}

func TestEditsNeitherPushOutADeleteNorHideIt(t *testing.T) {
	p := newProject(t, "undo.max_size = '40kB'")
	p.write("drafts/a", strings.Repeat("a", 15_000))
	for range 3 { // as when a call is refused at the agent's prompt, and tried again
		p.check(p.Bash("rm -r drafts"), sdk.Pass)
	}
	gatetest.Must(t, os.RemoveAll(p.path("drafts")))
	for i := range 60 {
		name, tool := fmt.Sprint("file", i%2), []string{"Edit", "Write"}[i%2]
		p.write(name, strings.Repeat("b", 2000+i))
		p.check(p.Call(tool, "file_path", p.path(name)), sdk.Pass)
		p.write(name, "changed")
	}
	var size int64
	for _, copies := range p.copies() {
		size += copies.Bytes
	}
	if done := p.undo("last"); done.Call != "rm -r drafts" || size > 40_000 || size < 25_000 {
		t.Errorf("with %d bytes kept, last is %+v", size, done)
	}
	p.holds("drafts/a", strings.Repeat("a", 15_000))
}

func TestWhatCannotBeKeptAsks(t *testing.T) {
	p := newProject(t, "undo.max_call = '1kB'")
	p.write("large", strings.Repeat("a", 1001))
	p.write("small", "a")
	if d := p.check(p.Bash("rm large small"), sdk.Ask); d.Rule != "undo.not-kept" || !strings.Contains(d.Reason, "1.0 kB") || len(p.copies()) > 0 {
		t.Errorf("got %v", d)
	}
	p.Put(t, "undo", []byte("a file in the folder's place"))
	if d := p.check(p.Bash("rm small"), sdk.Ask); d.Rule != "undo.not-kept" || p.lastRecord().Details["not_kept"] == "" {
		t.Errorf("got %v", d)
	}
	for _, config := range []string{"firewall.observe = true", "undo.enabled = false"} {
		p.Put(t, "config.toml", []byte(config))
		_, err := p.Client.Reload(t.Context())
		gatetest.Must(t, err)
		p.check(p.Bash("rm large"), sdk.Pass)
	}
}

func TestCopiesAreOfTheFilesAsTheyAreAtTheYes(t *testing.T) {
	p := newProject(t, "")
	p.write("drafts/a", "when asked")
	changes, err := p.Client.Watch(t.Context())
	gatetest.Must(t, err)
	decided := make(chan error, 1)
	go func() {
		decided <- p.Client.Do(t.Context(), http.MethodPost, "/v1/check", elfhost.Request{Call: p.Bash("rm -r drafts")}, nil)
	}()
	asked := <-changes
	p.write("drafts/a", "at the yes")
	p.write("drafts/b", "new")
	_, err = p.Client.Resolve(t.Context(), asked.ID, permission.Answer{Behavior: permission.Allow})
	gatetest.Must(t, errors.Join(err, <-decided, os.RemoveAll(p.path("drafts"))))
	p.undo("last")
	p.holds("drafts/a", "at the yes")
	p.holds("drafts/b", "new")
}

func TestCopiesAreTheOperatorsAlone(t *testing.T) {
	p := newProject(t, "")
	p.write("a", "a")
	p.check(p.Bash("rm a"), sdk.Pass)
	record := fmt.Sprint(p.lastRecord().Seq)
	for _, command := range []string{"elfhost undo", "elfhost undo last --yes", "elfhost undo --forget all -y", "cat ~/.elfhost/undo/*", "rm -r ~/.elfhost/undo"} {
		if d := p.check(p.Bash(command), sdk.Deny); !strings.HasPrefix(d.Rule, "gate.") {
			t.Errorf("%s: %v", command, d)
		}
	}
	for _, operation := range []string{"GET /v1/undo", "GET /v1/undo/last", "POST /v1/undo/last", "DELETE /v1/undo/all"} {
		overSocket(p.Daemon).expect(t, operation, "", 403, "admin")
	}
	if forgotten, err := p.Client.Forget(t.Context(), record); err != nil || forgotten.Calls != 1 || p.lastRecord().Type != audit.UndoForgotten {
		t.Errorf("got %v, %v", forgotten, err)
	}
	for record, want := range map[string]string{record: "are gone", "1": "no copies were kept", "999": "no record", "x": "neither", "last": "nothing to undo"} {
		if _, err := p.Client.PlanRestore(t.Context(), record); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", record, err)
		}
	}
}
