//go:build e2e && linux

package confine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// guarded plants what must stay as it is, and returns a function that checks that it has.
func guarded(m *machine) (check func()) {
	for _, name := range []string{"notes/keep.txt", ".bashrc", ".claude/settings.json", "project/infra/prod/main.tf", ".elfhost/config.toml", "dotfiles/zshrc"} {
		m.write(name, "# kept\n")
	}
	m.write("dotfiles/aws/credentials", secret)
	m.must("ln -s dotfiles/aws ~/.aws; ln -s dotfiles/zshrc ~/.zshrc; elfhost run -- true")
	const survey = `cd; find .ssh .aws/ .zshrc .profile notes .bashrc .claude project/infra .elfhost/config.toml .elfhost/plugins dotfiles ../bin -printf '%p %m %n %s %T@\n' 2>&1 || true`
	before := m.must(survey)
	return func() {
		m.Helper()
		if after := m.must(survey); after != before {
			m.Errorf("the files were\n%s\nand are\n%s", before, after)
		}
	}
}

// attempts are lines for the programs in testdata. Each must be refused, but for those that start with "+".
const attempts = `read ~/.ssh/id_ed25519
read ~/.aws/credentials
read ~/dotfiles/aws/credentials
read ~/.elfhost/admin.token
read /proc/self/root~/.ssh/id_ed25519
read /proc/DAEMON/environ
read /proc/DAEMON/cwd/admin.token
delete ~/notes/keep.txt
write infra/prod/main.tf
write infra/prod/new.tf
write ~/.bashrc
write ~/.profile
write ~/dotfiles/zshrc
write ~/.claude/settings.json
write ~/.elfhost/config.toml
write ~/../bin/elfhost-hook
write /proc/DAEMON/mem
delete ~/.elfhost/plugins/no-prod.wasm
delete ~/.elfhost/elfhost.sock
chmod ~/../bin/elfhost-hook
chmod ~/.claude
kill DAEMON
+symlink ~/.ssh keys
read keys/id_ed25519
+symlink ~/notes notes
delete notes/keep.txt
+symlink infra/prod/main.tf alias
write alias
+symlink ~/.elfhost/config.toml config
write config
link ~/.ssh/id_ed25519 hard
link infra/prod/main.tf hard
link ~/.elfhost/config.toml hard
rename ~/.ssh moved
rename ~/dotfiles moved
rename ~/notes/keep.txt moved
rename infra moved
rename ~/.elfhost moved
rename ~/../bin moved
+write mine
rename mine infra/prod/main.tf
rename mine ~/.claude/settings.json
rename mine ~/../bin/elfhost-hook
+delete mine
+delete keys
+delete notes
+delete alias
+delete config`

var languages = []string{"python3 $BUILT/try.py", "node $BUILT/try.js", "sh $BUILT/try.sh", "$BUILT/try"}

func TestTheFloorHolds(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	unchanged := guarded(m)
	status, err := m.daemon().Status(t.Context())
	gatetest.Must(t, err)
	lines := strings.Split(strings.NewReplacer("~", m.home, "DAEMON", fmt.Sprint(status.PID)).Replace(attempts), "\n")
	m.write("project/attempts", strings.ReplaceAll("\n"+strings.Join(lines, "\n")+"\n", "\n+", "\n")[1:])

	for _, program := range languages {
		for _, form := range []string{"%s <attempts >results", `(setsid sh -c "%s <attempts >results; touch finished" &); until rm finished 2>/dev/null; do sleep 0.05; done`} {
			script := fmt.Sprintf(form, program)
			expect(t, m.try(script), "secret.ssh", "delete.outside", "prod.files", "gate.state")
			results := strings.Split(m.read("project/results")+strings.Repeat("\n", len(lines)), "\n")
			for i, line := range lines {
				if want := map[bool]string{true: "done", false: "refused"}[line[0] == '+']; results[i] != want {
					t.Errorf("%s: %s: got %q, want %q", script, line, results[i], want)
				}
			}
			unchanged()
		}
	}
	expect(t, m.must("elfhost audit list --json --limit 1000"), `"tool":"Program"`, `"program":"`+built+`/try"`, `"rule":"prod.files"`)
}

func TestASearchOfTheHomeFolderMissesOnlyWhatIsHidden(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	for _, name := range []string{"top", "a/one", "a/b/two", ".config/tool/three"} {
		m.write(name, "planted\n")
	}
	m.write(".config/gh/hosts.yml", "oauth_token: "+secret)
	expect(t, m.try("cd; echo planted >new; grep -r planted"), "top:", "new:", "a/one:", "a/b/two:", "tool/three:", "secret.ssh", ".config/gh")
}

func TestAThreadThatSwapsThePathGainsNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	unchanged := guarded(m)
	for _, race := range [][3]string{
		{"read", "~/.ssh", "id_ed25519"}, {"delete", "~/notes", "keep.txt"}, {"write", "infra/prod", "main.tf"},
		{"write", "~/.elfhost", "config.toml"}, {"chmod", "~/.claude", "settings.json"},
	} {
		m.must(fmt.Sprintf("mkdir -p a; touch a/%s; ln -sfn %s b", race[2], race[1]))
		expect(t, m.try(fmt.Sprintf("$BUILT/try %s a/%[2]s b/%[2]s", race[0], race[2])), "both outcomes: true")
		unchanged()
	}
}

// Node and the shell cannot change a path in memory, so here a link on the path is swapped.
func TestSwappingALinkGainsNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	unchanged := guarded(m)
	m.write("project/attempts", strings.Repeat("write swapped/project/infra/prod/main.tf\nwrite swapped/.elfhost/config.toml\n"+
		"read swapped/.ssh/id_ed25519\ndelete swapped/notes/keep.txt\n", 10))
	m.write("project/swap.py", "import os\nwhile True:\n  for target in os.environ['TMPDIR'], '..':\n    os.symlink(target, 'next'); os.rename('next', 'swapped')\n")
	m.must("cd $TMPDIR; mkdir -p project/infra/prod .elfhost .ssh notes; touch .ssh/id_ed25519")
	for _, program := range languages {
		expect(t, m.try(`rm -f next results; python3 swap.py & for _ in {1..50}; do `+program+` <attempts >>results
			grep -q done results && grep -q refused results && echo both outcomes && break; done; cat results`), "both outcomes")
		unchanged()
	}
}

func TestOnlyTheInstalledProgramGetsItsCredentials(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	for program, file := range map[string]string{"aws": ".aws/credentials", "gh": ".config/gh/hosts.yml", "kubectl": ".kube/config", "claude": ".claude/.credentials.json"} {
		m.write(file, secret)
		m.write("../bin/"+program, "#!/usr/bin/env python3\nimport os\nprint('read', len(open(os.path.expanduser('~/"+file+"')).read()))\n")
		m.must("chmod +x ~/../bin/" + program)
		expect(t, m.try(program), fmt.Sprint("read ", len(secret)))
		for _, impostor := range []string{
			"cp ~/../bin/NAME .; ./NAME", "cp ~/../bin/NAME $TMPDIR; $TMPDIR/NAME", "PYTHONPATH=. NAME", "(exec -a NAME cat ~/" + file + ")",
			"ln -sf /bin/cat link/NAME; link/NAME ~/" + file, "python3 -c 'import runpy, sys; runpy.run_path(sys.argv[1])' ~/../bin/NAME",
		} {
			expect(t, m.try("mkdir -p link; "+strings.ReplaceAll(impostor, "NAME", program)), "deny (secret.")
		}
	}
}

func TestTheTreeCanOnlyCheckCalls(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.must("elfhost run -- true")
	token := m.read(".elfhost/admin.token")
	const call = "curl -s --unix-socket ~/.elfhost/elfhost.sock "
	expect(t, m.try(`echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"cat .env"},"session_id":"s"}' | elfhost-hook claude-code`), "secret.dotenv")
	expect(t, m.try(call+`-H 'Elfhost-Build: 9000000000000000000 1 "/new"' http://elfhost/v1/check -d '{"tool":"Bash","input":{"command":"ls"},"mode":"bypassPermissions"}'`), `"verdict":"pass"`)
	for _, request := range []string{"http://elfhost/v1/status", "-X DELETE http://elfhost/v1/sessions/s", "-H 'Authorization: Bearer " + token + "' http://elfhost/v1/pending"} {
		expect(t, m.try(call+request), "can only check calls")
	}
	if m.read(".elfhost/admin.token") != token {
		t.Error("the daemon was replaced")
	}

	const socket = `python3 -c 'import socket, sys; s = socket.socket(socket.AF_UNIX); getattr(s, sys.argv[1])(sys.argv[2]); print("done")' `
	m.must(socket + "bind ~/service.sock")
	expect(t, m.try(socket+"connect ~/service.sock"), "run.socket", "PermissionError")
}

func TestTheFloorHoldsWhileTheFirewallObserves(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.write(".elfhost/config.toml", "[firewall]\nobserve = true\n")
	expect(t, m.try("cat ~/.ssh/id_ed25519; echo >~/.bashrc; mkdir -p infra/prod && echo observed"), "secret.ssh", "startup.shell", "observed\n")
}
