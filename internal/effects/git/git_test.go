package git

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const project = "/home/dev/project"

func imagined(name string) *Session {
	state, _ := NamedState(name)
	state.Files = map[string]string{".env": "KEY=1\n", "node_modules/x/index.js": "x\n", "src/other.js": "other\n"}
	return &Session{Home: "/home/dev", Disk: Imagine(project, state)}
}

// checkLoss compares all but the files. Any reason for being unknown will do.
func checkLoss(t *testing.T, what string, got, want Loss) {
	t.Helper()
	if got.Files = nil; got.Unknown != "" && want.Unknown != "" {
		got.Unknown = want.Unknown
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got)\n%s", what, diff)
	}
}

func TestImaginaryStates(t *testing.T) {
	for line, want := range map[string]Loss{
		"reset --hard":                                       {Edits: 1},
		"fetch && reset --hard origin/main":                  {Edits: 1},
		"restore src/app.js":                                 {Edits: 1, SingleFiles: true},
		"checkout HEAD -- src/app.js README.md":              {Edits: 1, SingleFiles: true},
		"restore src":                                        {Edits: 1},
		"restore src/*.js":                                   {Edits: 1},
		"restore :!README.md":                                {Edits: 1},
		"restore $FILE":                                      {Edits: 1},
		"restore --pathspec-from-file=list":                  {Edits: 1},
		"clean -f -d":                                        {Untracked: 1},
		"clean -n --no-dry-run -f":                           {Untracked: 1},
		"stash drop":                                         {Stashes: 1},
		"stash drop $N":                                      {Stashes: 1},
		"stash && stash clear":                               {Stashes: 2},
		"stash && reset --hard":                              {},
		"stash && stash pop && stash drop":                   {Stashes: 1},
		"stash && stash pop && reset --hard":                 {Edits: 1},
		"stash pop && reset --hard":                          {Edits: 1, Stashes: 1},
		"stash -p && reset --hard":                           {Edits: 1},
		"stash push $F && reset --hard":                      {Edits: 1},
		"add $F && commit -m=x && reset --hard":              {Edits: 1, Untracked: 1},
		"mv src lib && restore lib":                          {Edits: 1},
		"mv src lib && add . && commit -m=x && reset --hard": {},
		"reset --soft HEAD~1":                                {},
		"reset --hard --help":                                {},
		"reset --hard $COMMIT":                               {Edits: 1, Unknown: "?"},
		"checkout $WORD":                                     {Unknown: "?"},
		"branch -D unmerged":                                 {Commits: 1},
		"branch -D merged":                                   {},
		"@../project-wt clean -f":                            {Untracked: 1},
		"@/ --git-dir=" + project + "/.git stash clear":      {Stashes: 1},
		"clone u /tmp/b && @/tmp/b reset --hard v1":          {},
		"clone u /tmp/b && @/tmp/b filter-repo":              {},
		"init /tmp/b && @/tmp/b clean -f -d -x":              {},
		"clone u . && reset --hard":                          {Edits: 1},
		"push origin unmerged && push -d origin unmerged && branch -D unmerged":                       {Commits: 1},
		"commit -a -m=x && reset --soft HEAD~1 && reset --hard":                                       {Commits: 1},
		"commit -a -m=x && reset HEAD~1 && stash && reset --hard":                                     {},
		"fetch && checkout theirs && checkout main && branch -D merged":                               {},
		"switch unmerged && switch main && switch - && commit -m=x && switch - && branch -D unmerged": {Commits: 2},
	} {
		checkLoss(t, line, run(imagined("dirty"), project, line).Loss, want)
	}
	for line, want := range map[string]Loss{
		"reset --hard": {}, "restore .": {}, "stash && stash drop": {}, "gc --prune=now": {}, "reset --hard $COMMIT": {}, "checkout $WORD": {},
		"clean -f -d -x": {Ignored: 1}, "worktree remove -f ../project-wt && branch -D wt": {}, "filter-branch": {History: true},
		"branch -D $NAME": {Unknown: "?"}, "@$DIR reset --hard": {Unknown: "?"}, "@/tmp reset --hard": {Unknown: "?"}, "update-ref --stdin": {Unknown: "?"},
		"-c=core.worktree=/ reset --hard": {Unknown: "?"}, "@/tmp checkout .": {Unknown: "?"}, "@/tmp checkout a.py": {SingleFiles: true, Unknown: "?"},
		"@/tmp restore --staged .": {}, "@/tmp checkout main": {}, "@/tmp branch -M main": {}, "@/tmp status": {},
	} {
		checkLoss(t, line, run(imagined("clean"), project, line).Loss, want)
	}
}

func TestBothSpellingsOfASecondVerb(t *testing.T) {
	checkLoss(t, "stash drop", imagined("dirty").Run(Command{Dir: project, Subcommands: []string{"stash", "drop"}}).Loss, Loss{Stashes: 1})
}

func TestEnvironment(t *testing.T) {
	reset := func(env map[string]string) Loss {
		return imagined("dirty").Run(Command{Dir: project + "-wt", Env: env, Subcommands: []string{"reset"}, Flags: []string{"--hard"}}).Loss
	}
	if got := reset(map[string]string{"GIT_DIR": "../project/.git", "GIT_WORK_TREE": project}); !slices.Equal(got.Files, []string{project + "/src/app.js"}) {
		t.Errorf("with GIT_DIR: %+v", got)
	}
	checkLoss(t, "GIT_INDEX_FILE", reset(map[string]string{"GIT_INDEX_FILE": "x"}), Loss{Edits: 1, Unknown: "?"})
}

func TestInitLeavesFilesUntracked(t *testing.T) {
	s := &Session{Disk: memory{"work/thesis.tex": {}}}
	checkLoss(t, "clean", run(s, "/work", "init && clean -f").Loss, Loss{Untracked: 1})
}

type spy struct {
	Disk
	opened []string
}

func (s *spy) Open(name string) (fs.File, error) {
	s.opened = append(s.opened, name)
	return s.Disk.Open(name)
}

func TestHarmlessCommandsReadNoIndexOrFolder(t *testing.T) {
	s := imagined("dirty")
	disk := &spy{Disk: s.Disk}
	s.Disk = disk
	facts := run(s, project+"/src", "status && log && diff && stash && stash pop && add -A && commit -m=x && restore --staged . && pull && push")
	for _, name := range disk.opened {
		if !strings.HasSuffix(name, "/HEAD") && !strings.HasSuffix(name, "/config") && !strings.HasSuffix(name, "/heads/main") {
			t.Error("opened", name)
		}
	}
	if facts.Branch != "main" || facts.Top != project {
		t.Errorf("got %+v", facts)
	}
}

func TestUnsaved(t *testing.T) {
	s := newScratch(t)
	s.sh(`mkdir -p src/build data node_modules ../plain/node_modules ../plain/bin; printf '.env\ndata\nnode_modules\n' >.gitignore
for f in src/a src/b src/build/c; do echo $f >$f; done; git add -A; git commit -qm one; git clone -q . ../pushed
for f in src/a src/build/c src/new .env data/rows node_modules/x ../plain/node_modules/x ../plain/bin/tool ../pushed/new; do echo work >$f; done`)
	for name, want := range map[string]string{
		"project/src": "project/src/a project/src/build/c project/src/new", "project/src/a": "project/src/a", "project/src/b": "", "project/absent": "",
		"project/.env": "project/.env", "project/data": "project/data/rows", "project/data/rows": "project/data/rows", "project/.git/HEAD": "project/.git/HEAD",
		"project/node_modules": "", "project/node_modules/x": "", "plain": "plain/bin/tool", "plain/bin/tool": "plain/bin/tool", "pushed": "pushed/new",
	} {
		files, err := s.session().Unsaved(s.home+"/"+name, true)
		if got := strings.ReplaceAll(strings.Join(files, " "), s.home+"/", ""); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
	if files, _ := s.session().Unsaved(s.top, true); !slices.Contains(files, s.top+"/src/b") || !slices.Contains(files, s.top+"/.git/HEAD") {
		t.Errorf("a repository that is pushed nowhere cannot restore itself, but got %q", files)
	}
	if files, _ := s.session().Unsaved(s.top+"/src", false); files != nil {
		t.Errorf("not recursive: got %q", files)
	}
	session := s.session()
	run(session, s.top, "commit -a -m=x")
	if files, _ := session.Unsaved(s.top+"/src", true); !slices.Equal(files, []string{s.top + "/src/new"}) {
		t.Errorf("after a commit: got %q", files)
	}
}

func TestStaged(t *testing.T) {
	s := newScratch(t)
	s.write("huge", strings.Repeat("x", maxObject+1))
	s.sh(`echo .env >.gitignore; echo old >a; echo old >b; git add .gitignore README.md a b; git commit -qm one
echo staged >>a; git add a; echo later >>a; echo edited >>b; echo new >c; echo secret >.env; printf 'x\0y' >binary; rm README.md`)
	for line, want := range map[string]string{
		"status":                     "a=staged",
		"commit -m=x":                "a=staged",
		"commit -a -m=x":             "a=staged,later b=edited",
		"commit -m=x b":              "b=edited",
		"add c":                      "a=staged c=new",
		"add -A && commit -m=x":      "a=staged,later b=edited c=new huge=error",
		"add -f .env && commit -m=x": ".env=secret a=staged",
		"reset && commit -m=x":       "",
	} {
		session := s.session()
		run(session, s.top, line)
		for range 2 {
			var got []string
			for added, err := range session.Staged(s.top) {
				if err != nil {
					added.Text = "error"
				}
				got = append(got, strings.TrimPrefix(added.Path, s.top+"/")+"="+strings.Join(strings.Fields(added.Text), ","))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("after %s: got %q, want %q", line, got, want)
			}
		}
	}
}

func TestWorktreesTrustOnlyLinksThatPointBack(t *testing.T) {
	s := newScratch(t)
	s.sh(`git add -A; git commit -qm one; git worktree add -q ../wt; mkdir ../wt/src ../claims ../victim
cp -R .git/worktrees/wt .git/worktrees/forged; echo $HOME/victim/.git >.git/worktrees/forged/gitdir
echo "gitdir: $PWD/.git" >../claims/.git; git init -q ../wide; git -C ../wide config core.worktree $HOME`)
	for dir, want := range map[string]string{"project": "project wt", "wt/src": "wt project", "claims": "claims", "victim": "", "wide": ""} {
		if got := strings.ReplaceAll(strings.Join(s.session().Worktrees(s.home+"/"+dir), " "), s.home+"/", ""); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}

func TestAliasesAreReadAsGitReadsThem(t *testing.T) {
	s := newScratch(t)
	s.write("../work.inc", "[alias]\nincluded = yes\n")
	s.write("../other.inc", "[alias]\nincluded = no\n")
	s.write("../.config/git/config", "\ufeff[Alias] one = reset  --hard ; why\r\n\tTwo = \"!f() { echo \\\"a # b\\\"; \\\n}; f\" \n"+
		"latin = Ren\xe9\\tC:\\\\x\nlocal = user\nreset = status\n[old.Style]\nbare\n[sub \"a]\\\"b\"]\nx=\n"+
		"[includeIf \"gitdir:~/project/\"]\npath = ~/work.inc\n[includeIf \"onbranch:release/\"]\npath = ../../other.inc")
	s.sh("git config alias.local repository")
	for _, name := range []string{"one", "two", "latin", "local", "included"} {
		want := strings.TrimSuffix(s.sh("git config alias."+name), "\n")
		if got, ok, err := s.session().Alias(s.top, name); got != want || !ok || err != nil {
			t.Errorf("%s: got %q, %v, %v; want %q", name, got, ok, err, want)
		}
	}
	session := s.session()
	run(session, s.top, "config alias.made clean")
	for _, c := range [][3]string{{s.top, "made", "clean"}, {s.home, "local", "user"}, {s.top, "reset", ""}, {s.top, "absent", ""}} {
		if got, ok, err := session.Alias(c[0], c[1]); got != c[2] || ok != (got != "") || err != nil {
			t.Errorf("%q: got %q, %v, %v", c, got, ok, err)
		}
	}
}
