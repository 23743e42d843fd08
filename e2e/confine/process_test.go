//go:build e2e && linux

package confine_test

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

// session is a confined script that a test talks to.
type session struct {
	*exec.Cmd
	input  io.WriteCloser
	output *bufio.Scanner
}

func (m *machine) start(script string) session {
	s := session{Cmd: m.confined("exec 2>&1; " + script)}
	s.input, _ = s.StdinPipe()
	output, _ := s.StdoutPipe()
	s.output = bufio.NewScanner(output)
	gatetest.Must(m, s.Start())
	m.Cleanup(func() { _ = s.input.Close(); _ = s.Process.Kill(); _ = s.Wait() })
	return s
}

// until returns what is printed up to a line.
func (s session) until(last string) (text string) {
	for s.output.Scan() && s.output.Text() != last {
		text += s.output.Text() + "\n"
	}
	return text
}

// evaluating runs each line of its input.
const evaluating = `while read -r line; do eval "$line"; echo end; done`

func (s session) do(line string) string {
	_, _ = fmt.Fprintln(s.input, line)
	return s.until("end")
}

func TestStatusSignalsAndTerminal(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	for script, want := range map[string]string{"exit 7": "exit status 7", "kill -TERM $$": "signal: terminated", "kill -SEGV $$": "signal: segmentation fault"} {
		if err := m.confined(script).Run(); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
	expect(t, m.must("elfhost run -- no-such-program || echo $?"), "no such program", "127")
	expect(t, m.must("elfhost run -- ./README || echo $?; elfhost run --workspace README -- true || true"), "permission denied\n126", "is not a folder")
	expect(t, m.must(`echo 'echo plain $1' >script; chmod +x script; PATH=.:$PATH elfhost run -- script text`), "plain text")
	expect(t, m.must("elfhost doctor || true"), "run: available")
	expect(t, m.try("elfhost run -- echo inner"), "nothing was started", "another elfhost run")
	expect(t, m.must("umask 027; elfhost run -- sh -c 'cat <&3; touch new; stat -c %a new' 3<README"), "hello", "640")
	expect(t, m.must(`python3 -c 'import pty; pty.spawn(["elfhost", "run", "--", "sh", "-c", "test -t 0 && echo on-a-terminal >/dev/tty"])' </dev/null`), "on-a-terminal")

	s := m.start("trap 'echo caught; exit 3' INT; echo ready; while :; do sleep 0.05; done")
	s.until("ready")
	gatetest.Must(t, s.Process.Signal(syscall.SIGINT))
	expect(t, s.until("")+fmt.Sprint(s.Wait()), "caught", "exit status 3")
}

func TestEachSignalArrivesOnceAndTheShellControlsTheJob(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	expect(t, m.must("python3 $BUILT/terminal.py"), "all steps passed")
}

func TestAProgramThatOnlyReadsMeetsNewRules(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	s := m.start(evaluating)
	for file, name := range map[string]string{".elfhost/config.toml": "ours", "project/.elfhost.toml": "theirs"} {
		m.write("project/"+name+"/a", "text\n")
		read := "read -r text <" + name + "/a" // The shell does this itself, so nothing is judged meanwhile.
		if output := s.do(read); output != "" {
			t.Fatal(output)
		}
		m.write(file, "[firewall]\ndeny = ['./"+name+"/']\n")
		gatetest.Eventually(t, file+" applies", func() bool { return strings.Contains(s.do(read), "Permission denied") })
	}
	expect(t, m.try("cp /bin/echo built; ./built started; cat theirs/a"), "started\n", "project.deny")
}

func TestAnAskWaitsWhileOthersGoOn(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.write("../bin/terraform", "#!/bin/sh\necho pretended to $1\n")
	m.write("project/deploy.c", "#include <unistd.h>\nint main(void) { return execlp(\"terraform\", \"terraform\", \"destroy\", (char *)0); }\n")
	m.must("chmod +x ~/../bin/terraform; cc -o deploy deploy.c")
	s := m.start(evaluating)
	if output := s.do("./deploy"); !strings.Contains(output, "infra.destroy") || strings.Contains(output, "pretended") {
		t.Errorf("with no approver: %s", output)
	}
	m.must("elfhost allow last --once --yes")
	expect(t, s.do("./deploy"), "pretended to destroy")
	expect(t, m.must("elfhost audit list"), "terraform destroy")
	changes, err := m.daemon().Watch(t.Context())
	gatetest.Must(t, err)
	s.do("./deploy >answer 2>&1 &")
	for change := range changes {
		expect(t, s.do("touch other && cat README answer && echo nothing yet"), "hello\nnothing yet")
		_, err := m.daemon().Resolve(t.Context(), change.ID, permission.Answer{Behavior: permission.Allow})
		gatetest.Must(t, err)
		break
	}
	expect(t, s.do("wait; cat answer"), "pretended to destroy")
}

func TestRulesChangeAndFailClosed(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	s := m.start(evaluating)
	expect(t, s.do("mkdir later && echo 1 >later/a && echo written"), "written")
	m.write(".elfhost/config.toml", "[firewall]\ndeny = ['later/']\n")
	m.must("elfhost reload")
	expect(t, s.do("echo 2 >later/a"), "config.deny")
	expect(t, s.do("grep -r 1 ."), "config.deny")

	expect(t, s.do("mkdir -p infra/prod"), "prod.files")
	m.must("mv ~/.elfhost/plugins/no-prod.wasm ~; elfhost reload")
	expect(t, s.do("mkdir -p infra/prod && echo made"), "made\n")
	m.must("mv ~/no-prod.wasm ~/.elfhost/plugins; elfhost reload")
	expect(t, s.do("touch infra/prod/a"), "prod.files")

	m.must("elfhost stop")
	expect(t, s.do("echo >unjudged; /bin/echo started"), "could not check this", "unjudged: Permission denied", "/bin/echo: Permission denied")
	m.must("elfhost run -- true") // starts the daemon
	expect(t, s.do("/bin/echo started"), "started")

	orphan := m.start(`sh -c 'echo ready; read -r line; true >orphaned; true <README; echo end'; true`)
	orphan.until("ready")
	gatetest.Must(t, orphan.Process.Kill())
	_, _ = orphan.Process.Wait()
	expect(t, orphan.do(""), "orphaned: Function not implemented", "README: Function not implemented")
	m.must("test ! -e unjudged -a ! -e orphaned")
}

func TestTrace(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.write("project/infra/prod/main.tf", "kept")
	m.write("project/job.c", `#include <netdb.h>
#include <stdio.h>
int main(void) { fopen("infra/prod/main.tf", "w"); remove("README"); fopen("../.ssh/id_ed25519", "r"); gethostbyname("planted.invalid"); return 4; }`)
	m.must("cc -o job job.c; mv ~/.elfhost/plugins/no-prod.wasm .")
	output := strings.Join(strings.Fields(m.must("elfhost trace --candidate no-prod.wasm -- ./job")), " ")
	expect(t, output, "yes yes run "+m.project+"/job", "yes no write "+m.project+"/infra/prod/main.tf", "yes no delete "+m.project+"/README",
		"tried no read "+m.home+"/.ssh/id_ed25519", "tried no contact planted.invalid", "status 4", "firewall-rules deny pass", "no-prod deny pass")
	expect(t, m.must("elfhost trace -- sh -c 'cat ~/.ssh/* ~/.elfhost/*; ls -A ~ | xargs echo home:'"), "home: project\n")
	expect(t, m.read("project/README")+m.read("project/infra/prod/main.tf"), "hello\nkept")

	expect(t, m.must("elfhost trace --json -- ./job >job.jsonl; elfhost eval job.jsonl"), "secret.ssh")
	m.must("cp /bin/touch unknown; elfhost trace --json -- ./unknown infra/prod/new.tf >unknown.jsonl")
	expect(t, m.must("elfhost replay no-prod.wasm --from unknown.jsonl"), "prod.files")
	expect(t, m.must("elfhost trace -- sh -c 'test -d README && cat .env'"), "secret.dotenv") // which is only predicted
	expect(t, m.must("cd; elfhost trace -- true || true"), "cannot be the workspace")
	expect(t, m.must("PATH=~/../bin elfhost trace -- /bin/true || true"), "apt install bubblewrap")

	m.must("truncate -s 1G large") // The copy is then an overlay.
	expect(t, m.must("elfhost trace -- sh -c 'cat README; rm README'; ls README"), "hello", "delete")
}
