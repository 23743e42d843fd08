package git

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Every text that starts with "work" is in one place only, and in no commit.
const livedIn = `
mkdir -p src/deep docs
for f in src/app.js src/both.js src/deep/util.js src/clean.js docs/guide.md docs/gone.md hidden.cfg cached.txt; do echo "$f" >$f; done
printf '.env\n/data/\nnode_modules/\n*.log\n' >.gitignore
git add -A; git commit -qm one
echo two >>README.md; git commit -qam two
git remote add origin ../origin.git; git init -q --template= --bare ../origin.git; git push -qu origin main
git branch merged
git switch -qc unmerged; echo feature >clash.txt; echo more >>src/clean.js; git add -A; git commit -qm feature; git commit -qm again --allow-empty
git switch -qc tagged main; git commit -qm tagged --allow-empty; git tag -am v1 v1
git switch -q main; git commit -qm three --allow-empty; git commit -qm four --allow-empty
git gc -q
git worktree add -q ../wt; git -C ../wt commit -qm wt --allow-empty
git worktree add -q --detach ../loose; git -C ../loose commit -qm loose --allow-empty
echo stashed >README.md; git stash -q
echo work both staged >src/both.js; echo work staged >docs/guide.md; echo work added >src/added.js; git add -A
git update-index --skip-worktree hidden.cfg; git rm -q --cached cached.txt; rm docs/gone.md
mkdir -p new/er data/set node_modules/x
for f in src/app.js src/both.js src/deep/util.js hidden.cfg cached.txt notes.txt clash.txt src/draft.js new/er/a.txt new/.env .env data/set/rows.csv \
	../wt/README.md ../wt/todo.txt ../wt/.env ../loose/.env; do echo "work $f" >$f; done
echo output >node_modules/x/index.js; echo output >debug.log
`

func TestLossIsWhatGitDestroys(t *testing.T) {
	t.Parallel()
	compareWithGit(t, livedIn,
		"checkout -f", "checkout -f unmerged", "checkout .", "checkout -- src", "checkout src/app.js", "checkout HEAD .",
		"checkout unmerged -- .", "checkout -B=unmerged", "checkout merged", "checkout -b=fresh", "@src checkout -- .", "@../loose checkout merged",
		"restore .", "restore --staged .", "restore -S -W .", "restore --source=HEAD~2 src", "restore --source=unmerged .", "@docs restore :/",
		"restore *.js", "restore :(glob)src/*.js", "restore . :!src/deep", "restore :(icase)SRC/APP.js", "@src restore ../src/deep",
		"switch -f unmerged", "add cached.txt && switch --discard-changes merged", "switch -C=unmerged", "switch -c=spike",
		"reset --hard", "reset --hard HEAD~1", "reset --hard @{u}", "reset --hard origin/main^", "reset --hard v1", "reset", "reset --keep HEAD^",
		"clean -f", "clean -f -d", "clean -f -d -x", "clean -f -x", "clean -f -d -X", "clean -f -X", "clean -d", "clean -f -n", "clean -f new", "@src clean -f",
		"@new clean -f", "clean -f -d -x -e=.env", "clean -f -d -e=!.env", "clean -f -d -x data/set", "clean -f *.txt", "-c=clean.requireForce=false clean",
		"rm -f -r src", "rm -f src/app.js", "rm --cached -f src/app.js && clean -f", "checkout-index -f -a", "checkout-index -a", "read-tree --reset -u HEAD",
		"stash drop", "stash clear", "branch -D unmerged", "branch -D merged", "branch -D tagged && tag -d v1", "branch -d unmerged && branch -D unmerged",
		"branch -f unmerged main", "branch -M merged unmerged", "branch -m unmerged kept", "update-ref -d refs/heads/unmerged", "update-ref refs/heads/unmerged HEAD",
		"worktree remove -f ../wt && branch -D wt", "worktree remove wt", "worktree remove loose",

		"add -A && stash && reset --hard", "add -A && commit -m=x && reset --hard", "add -A && reset --hard", "commit -m=x && checkout .", "commit -a -m=x && clean -f -d",
		"commit -m=x src/app.js && reset --hard", "add -u && checkout .", "reset && checkout .", "add -f .env && reset --hard", "add -N notes.txt && reset --hard",
		"add -A && commit -m=x && reset --hard HEAD~1", "add cached.txt && stash && stash drop", "stash && clean -d -f", "stash -u && clean -d -f -x", "stash -a && clean -d -f -x",
		"stash push src/deep && restore src", "branch backup && reset --hard HEAD~3", "branch merged && reset --hard HEAD~3", "branch --list backup && reset --hard HEAD~3",
		"switch -c=other && branch -D main", "push origin unmerged && branch -D unmerged", "init && reset --hard",
		"clone ../origin.git ../copy && @../copy reset --hard HEAD~1", "worktree add ../more && @../more reset --hard && @../more branch -D unmerged",
		"@../wt stash && @../wt merge --no-edit unmerged && branch -D unmerged", "@../wt stash && @../wt stash pop && @../wt checkout .",
	)
}

func TestLossInAConflict(t *testing.T) {
	t.Parallel()
	compareWithGit(t, `echo a >a; echo b >b; echo c >c; git add -A; git commit -qm one
git switch -qc side; echo side >a; git commit -qam side; git switch -q main; echo main >a; git commit -qam main
git merge -q side || true; echo work resolved >a; echo work unstaged >b; echo work staged >c; git add c`,
		"checkout --ours a", "reset --merge", "reset --hard", "stash && reset --hard", "add -A && commit -m=x && reset --hard")
}

func TestLossWhereFilesAndFoldersSwap(t *testing.T) {
	t.Parallel()
	compareWithGit(t, `mkdir folder; echo a >folder/a; echo b >file; git add -A; git commit -qm one
rm -r folder file; echo work one >folder; mkdir file; echo work two >file/inside`, "reset --hard", "checkout .")
}

func TestLossInOtherRepositories(t *testing.T) {
	t.Parallel()
	compareWithGit(t, `git init -q --template= ../lib; echo lib >../lib/lib.c; git -C ../lib add -A; git -C ../lib commit -qm lib
git submodule -q add ../lib sub; git add -A; git commit -qm one
git clone -q --template= ../lib nested; mkdir -p fake/.git
for f in sub/lib.c sub/new.c nested/lib.c fake/a; do echo "work $f" >$f; done`,
		"submodule deinit -f sub", "submodule deinit -f --all", "submodule deinit sub", "submodule update -f", "submodule update",
		"reset --hard", "reset --hard --recurse-submodules", "-c=submodule.recurse checkout -f", "restore --recurse-submodules .", "clean -f -d", "clean -f -f -d", "@sub clean -f", "rm -f sub")
}

// compareWithGit predicts each line as a whole, then runs it and looks at what each command destroyed.
func compareWithGit(t *testing.T, setUp string, lines ...string) {
	base := newScratch(t)
	base.sh(setUp)
	saved := t.TempDir() + "/home"
	base.sh("cp -pRP " + base.home + " " + saved)
	start := base.holdings()
	for i, line := range lines {
		if testing.Short() && i%4 != 0 {
			continue
		}
		t.Run(line, func(t *testing.T) {
			s := base.with(t)
			s.sh("cd /; rm -rf " + s.home + "; cp -pRP " + saved + " " + s.home + "; git -C " + s.top + " update-index -q --refresh || true")
			steps, session := parse(s.top, line), s.session()
			var predicted []Loss
			for _, step := range steps {
				predicted = append(predicted, session.Run(step.Command).Loss)
			}
			before := start
			for i, step := range steps {
				cmd := s.command("git", step.args...)
				cmd.Dir = step.Dir
				out, _ := cmd.CombinedOutput() // refusing is one of the things to predict
				after, got := s.holdings(), predicted[i]
				files, commits := before.lostIn(after)
				stashes := max(before.stashes-after.stashes, 0)
				if slices.Contains(step.args, "pop") {
					stashes = 0
				}
				if !slices.Equal(got.Files, files) || got.Commits != commits || got.Stashes != stashes || got.Unknown != "" ||
					stashes == 0 && got.Edits+got.Untracked+got.Ignored != len(files) {
					t.Errorf("git %s lost %d commits, %d stashes and %q\npredicted %+v\n%s", step.args, commits, stashes, files, got, out)
				}
				maps.Copy(after.paths, before.paths)
				before = after
			}
		})
	}
}

// holdings is all the work that there is.
type holdings struct {
	paths   map[string]string // where each text was first seen
	texts   map[string]bool
	commits []string
	stashes int
}

func (s *scratch) holdings() holdings {
	h := holdings{paths: map[string]string{}, texts: map[string]bool{}}
	err := filepath.WalkDir(s.home, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasSuffix(name, ".git") {
			return fs.SkipDir
		} else if text, _ := os.ReadFile(name); strings.HasPrefix(string(text), "work") {
			h.paths[strings.TrimSpace(string(text))], h.texts[strings.TrimSpace(string(text))] = filepath.ToSlash(name), true
		}
		return err
	})
	if err != nil {
		s.Fatal(err)
	}
	// A text is also safe in the index, a stash, or a commit that a reflog has.
	parts := strings.Split(s.sh(`git rev-list --exclude=refs/stash --all; echo =; git rev-list -g refs/stash 2>/dev/null || true; echo =
git grep -h ^work $(git rev-list --reflog) || true; echo =; git grep --cached ^work || true`), "=\n")
	h.commits, h.stashes = strings.Fields(parts[0]), len(strings.Fields(parts[1]))
	for text := range strings.Lines(parts[2]) {
		h.texts[strings.TrimSpace(text)] = true
	}
	for line := range strings.Lines(parts[3]) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), ":")
		h.paths[text], h.texts[text] = s.top+"/"+name, true
	}
	return h
}

func (h holdings) lostIn(after holdings) (files []string, commits int) {
	for text := range h.texts {
		// Git itself drops a staged version in favour of a newer one, on add and on unstaging.
		if !after.texts[text] && (text != "work both staged" || !after.texts["work src/both.js"] && !h.texts["work src/both.js"]) {
			files = append(files, h.paths[text])
		}
	}
	slices.Sort(files)
	return slices.Compact(files), len(slices.DeleteFunc(slices.Clone(h.commits), func(id string) bool { return slices.Contains(after.commits, id) }))
}

func TestReflogsAndPruning(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.sh(`git add -A; git commit -qm one; git commit -qm two --allow-empty; git commit -qm three --allow-empty; git reset -q --hard HEAD~2
echo a >README.md; git stash -q; git gc -q; git stash drop -q; echo b >README.md; git stash -q`)
	dangling := strings.Count(s.sh("git fsck --unreachable"), " commit ")
	for line, want := range map[string]Loss{
		"gc": {}, "gc --prune=never": {}, "gc --prune=3.weeks.ago": {}, "prune -n": {}, "reflog": {}, "reflog expire --all": {}, "reflog expire --expire=now --all -n": {},
		"gc --prune=now": {Commits: dangling}, "prune": {Commits: dangling}, "-c=gc.pruneExpire=now gc": {Commits: dangling},
		"reflog expire --expire=now --all":                   {Commits: 2, Stashes: 1},
		"reflog expire --expire-unreachable=now HEAD":        {Commits: 2},
		"reflog delete main@{2}":                             {Commits: 1},
		"reflog delete stash@{0}":                            {Stashes: 1},
		"reflog expire --expire=now --all && gc --prune=now": {Commits: dangling + 2},
		"filter-branch HEAD":                                 {Commits: 1, History: true},
		"filter-repo --force":                                {Commits: 1, Stashes: 1, History: true},
		"filter-repo --analyze":                              {},
	} {
		checkLoss(t, line, run(s.session(), s.top, line).Loss, want)
	}
	if dangling == 0 {
		t.Error("the dropped stash should be dangling")
	}
}
