package git

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// checkStatus compares with git status. Codes are "S" staged, "E" edited, "?" and "!".
func (s *scratch) checkStatus(dir string) {
	s.Helper()
	got, want := map[string]string{}, map[string]string{}
	session := s.session()
	defer session.begin()()
	t := session.locate(join(s.top, dir), "", "")
	t.status()
	t.openIgnored(pathspec{})
	for _, f := range t.status() {
		got[t.rel(f.path)] = map[bool]string{true: "S"}[f.staged] + map[bool]string{true: "E"}[f.edited] + []string{"", "?", "!"}[f.kind]
	}
	for line := range strings.SplitSeq(s.sh("git -C "+dir+" --no-optional-locks status --porcelain -z -uall --ignored --no-renames"), "\x00") {
		switch {
		case line == "" || line[:2] == "D ": // a staged deletion holds no work
		case line[0] == '?' || line[0] == '!':
			want[line[3:]] = line[:1]
		default:
			want[line[3:]] = map[bool]string{true: "S"}[line[0] != ' '] + map[bool]string{true: "E"}[line[1] != ' ']
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || t.err != nil {
		s.Errorf("%v (-git +ours)\n%s%s", t.err, diff, s.sh("find .. -name .gitignore | xargs grep '' /dev/null || true"))
	}
}

func TestStatusOfRandomTrees(t *testing.T) {
	t.Parallel()
	folders := []string{"a", "b", "a.b", "build", ".d", "x y"}
	names := []string{"f", "g.txt", "h.log", ".env", "é.c", "[i].js", "#n", "!m", "a-", "t "}
	patterns := []string{"*.log", "!*.log", "/f", "f", "!f", "a/", "!a/", "b/*", "!b/g.txt", "a/**", "**/b", "a/**/f", "**/a/*.txt", "[!f]", "[a-g].*", "?.c",
		`\[i\].js`, `\#n`, "#n", `\!m`, `t\ `, "g.txt  ", "*", "!*/", ".*", "!.gitignore", "build", "x y/", "*.txt\r", "/*/f", "[[:alpha:]]-", "a**", "[", "/"}
	for seed := range uint64(10) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, random := newScratch(t), rand.New(rand.NewPCG(seed, 0))
			pick := func(from []string) string { return from[random.IntN(len(from))] }
			folder := func() (dir string) {
				for range random.IntN(4) {
					dir = path.Join(dir, pick(folders))
				}
				return dir
			}
			all := map[string]bool{}
			shake := func() {
				for range 25 {
					name := path.Join(folder(), pick(names))
					_ = os.Remove(s.top + "/" + name)
					s.write(name, fmt.Sprint(random.IntN(3)))
					all[name] = true
				}
				for _, name := range slices.Sorted(maps.Keys(all)) {
					switch name = s.top + "/" + name; random.IntN(20) {
					case 0:
						_ = os.Remove(name)
					case 1:
						_ = os.Chmod(name, 0o755)
					case 2:
						_, _ = os.Remove(name), os.Symlink("nowhere", name)
					case 3:
						_ = os.Chtimes(name, time.Time{}, time.Unix(1e9, 0))
					}
				}
			}
			shake()
			s.sh(pick([]string{"true", "git add -A; git commit -qm one", "git add -A; git commit -qm one; git gc -q", "git add -A; git commit -qm one; git checkout -q --detach"}))
			for _, name := range []string{"../.config/git/ignore", ".git/info/exclude", ".gitignore", path.Join(folder(), ".gitignore"), pick(folders) + "/.gitignore"} {
				s.write(name, pick(patterns)+"\n"+pick(patterns)+"\n"+pick(patterns))
			}
			shake()
			s.sh("git add -A; git update-index --index-version " + pick([]string{"2", "3", "4"}) + "; git config core.fileMode " + pick([]string{"true", "false"}))
			shake()
			s.checkStatus(".")

			// Looking at one path gives the same as picking it from the whole.
			whole := s.session()
			whole.begin()
			whole.locate(s.top, "", "").status()
			for _, name := range slices.Concat(slices.Collect(maps.Keys(all)), folders) {
				want, _ := whole.Unsaved(s.top+"/"+name, true)
				if got, err := s.session().Unsaved(s.top+"/"+name, true); err != nil || !slices.Equal(got, want) {
					t.Errorf("Unsaved(%s) = %q, %v; want %q", name, got, err, want)
				}
			}
		})
	}
}

func TestStatusOfEachKindOfRepository(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"deltas":        "git repack -qadf; git clone -q --no-local . ../c",
		"deltas by ID":  "git clone -q --no-local . ../c; git -C ../c -c repack.useDeltaBaseOffset=false repack -qadf",
		"large offsets": "git clone -q --no-local . ../c; cd ../c; p=$(ls .git/objects/pack/*.pack); rm -f ${p%pack}idx; git index-pack --index-version=2,64 $p",
		"alternates":    "git clone -q --shared . ../c",
		"shallow":       "git clone -q --depth 2 file://$PWD ../c",
		"worktree":      "git worktree add -q ../c",
		"bare's tree":   "git clone -q --bare . ../b.git; git -C ../b.git worktree add -q ../c",
		"separate":      "git clone -q --separate-git-dir ../g . ../c",
		"autocrlf":      "git clone -q -c core.autocrlf=true . ../c; touch ../c/*",
		"filter":        "echo '* filter=up' >../attributes; git clone -q -c core.attributesFile=$HOME/attributes -c filter.up.smudge='tr a A' -c filter.up.clean='tr A a' . ../c; cd ../c; touch -t 200101010000 d/*; rm README.md; git add -A",
		"sparse":        "git clone -q . ../c; git -C ../c sparse-checkout set --no-cone /README.md",
		"own ignore":    "git clone -q . ../c; git config --global core.excludesFile '~/mine'; printf '\\357\\273\\277new\\r\\n' >../mine",
		"extensions":    "git clone -q -c core.untrackedCache=true -c index.threads=2 . ../c; git -C ../c status",
		"no checksum":   "git clone -q . ../c",
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.sh(`mkdir d; for i in $(seq 30); do echo a$i >d/$i; done; for i in 1 2 3 4; do echo $i >>d/$i; git add -A; git commit -qm $i; done
` + script + `; cd ../c; git reset -q --soft HEAD~1; echo edit >>README.md; echo new >new`)
			if name == "no checksum" {
				s.sh("cd ../c/.git; dd if=/dev/zero of=index bs=1 count=20 seek=$(($(wc -c <index) - 20)) conv=notrunc")
			}
			s.checkStatus("../c")
			if loss := run(s.session(), s.home+"/c", "commit -m=x && reset --hard HEAD~1").Loss; loss.Commits != 1 || loss.Unknown != "" {
				t.Errorf("got %+v, want one commit", loss)
			}
		})
	}
}

func TestAnEditThatKeepsSizeAndTime(t *testing.T) {
	s := newScratch(t)
	s.sh("touch -t 200101010000 README.md; git add -A; git commit -qm one; echo 'An ape.' >README.md; touch -t 200101010000 README.md")
	checkLoss(t, "set back", run(s.session(), s.top, "restore .").Loss, Loss{Edits: 1})

	info, _ := memory{"f": {ModTime: time.Unix(5, 0)}}.Stat("/f")
	for written, want := range map[int64]bool{5: false, 6: true} {
		if got := (&index{written: time.Unix(written, 0)}).vouchesFor(&indexEntry{ModifiedAt: time.Unix(5, 0)}, info); got != want {
			t.Errorf("an index of second %d trusts a file of second 5: %v", written, got)
		}
	}
}

func BenchmarkGitFact(b *testing.B) {
	s := newScratch(b)
	for i := range 50_000 {
		s.write(fmt.Sprintf("pkg%d/part%d/file%d.go", i/1000, i/20, i), fmt.Sprintln("package", i))
	}
	s.write(".gitignore", "node_modules/\n*.log\n.env*\n")
	s.sh("git -c core.bigFileThreshold=1 add -A; git commit -qm one; git gc -q; echo a >>README.md; git add -A; echo b >>pkg1/part50/file1000.go; echo c >notes.txt; git status")
	var theirs, ours, single time.Duration
	timed := func(total *time.Duration, work func() bool) {
		start := time.Now()
		if !work() {
			b.Fatal("wrong answer")
		}
		*total += time.Since(start)
	}
	for b.Loop() {
		timed(&theirs, func() bool { return s.command("git", "status", "--porcelain").Run() == nil })
		timed(&ours, func() bool { return run(s.session(), s.top, "reset --hard").Loss.Edits == 2 })
		timed(&single, func() bool {
			files, _ := s.session().Unsaved(s.top+"/README.md", false)
			return len(files) == 1
		})
	}
	b.ReportMetric(float64(ours)/float64(theirs), "x-git-status")
	b.ReportMetric(float64(single)/float64(theirs), "one-file-x-git-status")
	b.ReportMetric(float64(ours.Milliseconds())/float64(b.N), "ms/fact")
}
