package policy_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/shadow"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const projectRules = `[firewall]
deny = ["./customers/", "*.kdbx"]
deny_write = ["./infra/prod/"]
[rules]
"git.force-push" = "deny"
"system.info" = "ask"
"absent.force-push" = "deny"
[[commands]]
id = "acme.purge"
match = "acme purge"
verdict = "ask"
reason = "it empties the store"
`

func plant(t testing.TB, dir, name, text string) {
	t.Helper()
	name = filepath.Join(dir, name)
	gatetest.Must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	gatetest.Must(t, os.WriteFile(name, []byte(text), 0o600))
}

// expectIn checks commands, each followed by " => " and its verdict and rule.
func (l live) expectIn(t *testing.T, workspace string, cases ...string) {
	t.Helper()
	for _, c := range cases {
		command, want, _ := strings.Cut(c, " => ")
		call := l.Bash(command)
		call.Workspace = workspace
		if j, _ := l.Judge(t.Context(), call); strings.TrimSpace(string(j.Verdict)+" "+j.Rule) != want {
			t.Errorf("%s gets %s %s (%s), want %s", command, j.Verdict, j.Rule, j.Reason, want)
		}
	}
}

func TestAProjectTightensTheRulesForItself(t *testing.T) {
	l := mustOpenStore(t, gatetest.New(t, `rules."system.info" = "off"`))
	top := l.Workspace
	for name, text := range map[string]string{config.ProjectFile: projectRules, ".git/HEAD": "", "customers/list": "x", "app/customers/list": "x", "app/.git/HEAD": "", "vault/a.kdbx": "x"} {
		plant(t, top, name, text)
	}
	l.expectIn(t, top,
		"cat customers/list => deny project.deny", "grep -r x vault => deny project.deny", "cat app/customers/list => pass", "stat a.kdbx => pass",
		"cat infra/prod/a => pass", "touch infra/prod/a => deny project.deny-write", "rm -rf infra => deny project.deny-write",
		"git push -f => deny git.force-push", "cat /etc/os-release => ask system.info", "sh -c 'acme -v purge' => ask acme.purge", "acme list => pass")
	l.expectIn(t, top+"/app", "cat ../customers/list => deny project.deny", "cat customers/list => pass", "acme purge => ask acme.purge")
	gatetest.Must(t, os.Symlink(top, l.Home+"/link"))
	l.expectIn(t, l.Home+"/link/app", "cat ../customers/list => deny project.deny")
	l.expectIn(t, l.Home+"/other", "cat a.kdbx => pass", "git push -f => ask git.force-push", "acme purge => pass", "cat /etc/os-release => pass")

	if hidden := l.Current().Hidden(top + "/app"); !slices.Contains(hidden, filepath.ToSlash(top)+"/**/customers/") || slices.Contains(l.Current().Hidden(""), "*.kdbx") {
		t.Errorf("hidden from a running program: %q", hidden)
	}
	recorded := l.judge("acme purge").Effects
	if g := l.Current(); g.JudgeEffects(t.Context(), recorded, g.Plugins.Enforced(sdk.KindFirewall)...).Rule != "acme.purge" {
		t.Error("recorded effects are judged without the project's rules")
	}
	plant(t, l.Home, "folder/"+config.ProjectFile, projectRules)
	l.expectIn(t, l.Home+"/folder/unrelated", "acme purge => pass")
	gatetest.Must(t, os.Remove(filepath.Join(top, config.ProjectFile)))
	l.expectIn(t, top, "acme purge => pass")
}

func TestABrokenProjectFileLeavesItsLastGoodVersion(t *testing.T) {
	scratch := gatetest.New(t, "")
	l := mustOpenStore(t, scratch)
	plant(t, l.Workspace, config.ProjectFile, "\ufeff"+strings.ReplaceAll(strings.Replace(projectRules, `"ask"`, `"deny"`, 1), "\n", "\r\n"))
	l.expectIn(t, l.Workspace, "acme purge => ask acme.purge")
	broken := map[string]string{
		"[firewall]\nexcept = ['.env']":                      "line 2: firewall.except: a project can only tighten",
		"\nfirewall = { observe = true }":                    "line 2: firewall.observe",
		"[firewall]\n\nroots = ['/']":                        "line 3: firewall.roots",
		"[rules]\n'absent.rule' = 'off'":                     "line 2: rules.absent.rule: a project can only tighten",
		"[rules]\nsecret.dotenv = 'ask'":                     `line 2: rules.secret.dotenv: a project can only tighten the rules, and "ask" is milder`,
		"[tools.Bash]\nsafe = true":                          "line 1: tools",
		"[firewall]\ndeny = [":                               "line 2",
		"firewall.deny = ['terraform destroy']":              "line 1: firewall.deny: \"terraform destroy\" is taken for a path",
		"firewall.deny = ['" + braces + "', 'a']":            "a project may have 500 patterns",
		strings.Repeat("# filler\n", 10_000):                 "larger than 64 KiB",
		"[rules" + strings.Repeat(".a", 20_000) + "]\nb = 1": "a grade is",
	}
	for text, want := range broken {
		plant(t, l.Workspace, config.ProjectFile, text)
		l.expectIn(t, l.Workspace, "acme purge => ask acme.purge", "cat .env => deny secret.dotenv", "true => pass")
		if problems := l.ProjectProblems(); len(problems) != 1 || !problems[0].LastGood || !strings.Contains(problems[0].Cause, want) {
			t.Errorf("%.60q: %v", text, problems)
		}
	}
	if got := len(l.events.Of(audit.ConfigRejected)); got != len(broken) || len(l.Status().Problems) > 0 {
		t.Errorf("%d rejections are audited, and the store has the problems %v", got, l.Status().Problems)
	}
	gatetest.Must(t, l.Close())
	l = mustOpenStore(t, scratch)
	l.expectIn(t, l.Workspace, "acme purge => ask acme.purge")
	plant(t, l.Workspace, config.ProjectFile, "")
	if problems := l.ProjectProblems(); len(problems) > 0 {
		t.Errorf("once it is mended: %v", problems)
	}
	l.expectIn(t, l.Workspace, "acme purge => pass")
}

const braces = "{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}"

func TestAProjectFileThatWasNeverGoodStopsOnlyItsProject(t *testing.T) {
	l := mustOpenStore(t, gatetest.New(t, ""))
	for i, put := range []func(name string) error{
		func(name string) error { return os.WriteFile(name, []byte("deny = 1"), 0o600) },
		func(name string) error { return os.Symlink("/dev/zero", name) },
		func(name string) error { return os.Mkdir(name, 0o700) },
		func(name string) error { return exec.Command("mkfifo", name).Run() },
	} {
		top := filepath.Join(l.Home, fmt.Sprint(i))
		plant(t, top, "README", "")
		if err := put(filepath.Join(top, config.ProjectFile)); err != nil {
			t.Log(err) // Not every system has links and named pipes.
			continue
		}
		l.expectIn(t, top, "cat README => deny "+judge.RuleBadProject, "rm .elfhost.toml => ask gate.project")
	}
	l.expectIn(t, l.Workspace, "true => pass")
	l.expectIn(t, l.Home+"/0", "cat .elfhost.toml => ask "+judge.RuleBadProject)
	for tool, want := range map[string]string{"Read": "", "Write": "gate.project"} {
		call := l.Call(tool, "file_path", config.ProjectFile)
		call.Workspace = l.Home + "/0"
		if j, _ := l.Judge(t.Context(), call); j.Rule != want {
			t.Errorf("%s gets %v", tool, j.Finding)
		}
	}
}

func TestManyProjectsPushNoRulesOut(t *testing.T) {
	l := mustOpenStore(t, gatetest.New(t, ""))
	plant(t, l.Workspace, config.ProjectFile, "firewall.deny = ['a/"+strings.Repeat("**/", 40)+"b']")
	deep := "cat a/" + strings.Repeat("x/", 60)
	l.expectIn(t, l.Workspace, deep+"b => deny project.deny")
	plant(t, l.Workspace, config.ProjectFile, "broken")
	for i := range 40 {
		plant(t, l.Home, fmt.Sprint(i, "/", config.ProjectFile), fmt.Sprintf("firewall.deny = ['n%d']", i))
		l.expectIn(t, fmt.Sprint(l.Home, "/", i), fmt.Sprint("cat n", i, " => deny project.deny"))
	}
	l.expectIn(t, l.Workspace, deep+"b => deny project.deny", deep+"c => pass")
}

func TestAnAgentCannotChangeAProjectFileUnasked(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	l := mustOpenStore(t, gatetest.New(t, ""))
	git := func(line string) {
		cmd := exec.Command("git", strings.Fields("-c user.name=a -c user.email=a@example.org "+line)...)
		cmd.Dir, cmd.Env = l.Workspace, []string{"HOME=" + l.Home, "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %s", line, out)
		}
	}
	git("init -b main")
	for _, file := range []string{"README", config.ProjectFile, "src/a.toml"} {
		plant(t, l.Workspace, file, "# "+file)
		git("add .")
		git("commit -m " + file)
	}
	git("branch old HEAD~2")
	git("branch recent HEAD~1")
	plant(t, l.Home, "template/"+config.ProjectFile, "")
	expect := func(workspace, want string, commands ...string) {
		t.Helper()
		for _, command := range commands {
			call := l.Bash(command)
			call.Workspace = workspace
			j, _ := l.Judge(t.Context(), call)
			if guarded := strings.Contains(fmt.Sprint(j.Findings), "gate.project"); guarded != (want == "ask") || (j.Verdict == sdk.Pass) != (want == "pass") {
				t.Errorf("%s gets %v, want %s", command, j.Findings, want)
			}
		}
	}
	expect(l.Workspace, "ask", "echo > .elfhost.toml", "sed -i d .elf*", "rm .*.toml", "mv .elfhost.toml x", "mv README .elfhost.toml", "ln -sf README .elfhost.toml",
		"ln .elfhost.toml x", "chmod 0 .elfhost.toml", "touch src/.elfhost.toml", "find . -name '*.toml' -delete", "find . -name '*.toml' -exec rm {} +",
		"find . -name '*.toml' | xargs rm", "cp -r ../template/. .", "rsync -a ../template/ .", `python3 -c "open('.elfhost.toml', 'w')"`,
		"git rm .elfhost.toml", "git rm '*.toml'", "git mv .elfhost.toml x", "git checkout old", "git switch old", "git checkout -b new old", "git switch --orphan new",
		"git restore --source old .", "git reset --hard old", "git reset --keep HEAD~2", "git revert HEAD~1", "git rebase --onto old recent", "git checkout $X", "git read-tree -mu old")
	expect(l.Workspace+"/src", "ask", "rm ../.elfhost.toml", "git checkout old", "git rm ':/*.toml'")
	expect(l.Workspace, "pass", "cat .elfhost.toml", "grep -r x .", "cp .elfhost.toml /tmp/copy", "rm -rf src", "find . -name '*.pyc' -delete", "prettier --write .", "cp -r src/. .",
		"git add .", "git commit -am x", "git checkout recent", "git checkout -b new", "git switch -c new && git switch main", "git checkout old -- README", "git checkout .",
		"git stash && git pull --rebase && git stash pop", "git revert HEAD", "git merge recent", "git rebase --continue", "git reset --hard", "git rm 'src/*.toml'", "git merge --abort")
	plant(t, l.Workspace, config.ProjectFile, "# edited")
	expect(l.Workspace, "ask", "git stash", "git checkout .", "git restore .elfhost.toml", "git reset --hard")
	expect(l.Workspace, "pass", "git stash push README", "git checkout recent", "git stash list")
	git("checkout -f old")
	plant(t, l.Workspace, config.ProjectFile, "# untracked")
	expect(l.Workspace, "ask", "git stash -u", "git clean -fd")
	expect(l.Workspace, "pass", "git stash")
}

func TestCommandRulesInConfigAndRelease(t *testing.T) {
	rule := func(id, match string) string {
		return fmt.Sprintf("[[commands]]\nid = %q\nmatch = %q\nverdict = 'deny'\nreason = 'no'\n", id, match)
	}
	n := newNode(t, "rules = { 'git.own' = 'ask', 'acme.purge' = 'off' }\n"+rule("git.own", "git gui"))
	n.take(t, releaseOf(1, false, rule("acme.purge", "acme purge")))
	n.take(t, releaseOf(2, true, rule("acme.drop", "acme drop")))
	n.expectIn(t, n.Workspace, "git gui => ask git.own", "acme --yes purge => deny acme.purge", "acme drop => pass")
	if listed := fmt.Sprint(n.Current().List()); !strings.Contains(listed, "git.own config.toml ask deny") || !strings.Contains(listed, "acme.purge fleet/settings deny") {
		t.Errorf("listed: %s", listed)
	}
	if ignored := fmt.Sprint(n.Status().Ignored); !strings.Contains(ignored, "rules.acme.purge") {
		t.Errorf("ignored: %s", ignored)
	}
	j, g := n.Judge(t.Context(), n.Bash("acme drop"))
	n.Shadows.Add(g.Rules, n.Bash("acme drop"), j, "", true)
	gatetest.Eventually(t, "the release in shadow judges", func() bool { return strings.Contains(fmt.Sprint(n.events.Of(shadow.Judged)), "rule:acme.drop") })
}

func releaseOf(sequence uint64, inShadow bool, settings string) release.Release {
	return release.Release{Sequence: sequence, Audience: release.Audience{Shadow: inShadow}, Settings: settings}
}
