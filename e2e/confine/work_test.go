//go:build e2e && linux

package confine_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// succeeds runs a confined script, which must print want and meet no denial.
func (m *machine) succeeds(script, want string) {
	m.Helper()
	output, err := m.confined("set -e; " + script).CombinedOutput()
	if err != nil || !strings.Contains(string(output), want) {
		m.Errorf("%v, want %q in\n%s", err, want, output)
	}
	if records := m.must("elfhost audit list --json"); strings.Contains(records, `"tool":"Program"`) {
		m.Errorf("a rule objected:\n%s", records)
	}
}

// The supervisor makes each change itself, and so must make it just as the kernel would.
func TestChangesEndAsTheyDoUnconfined(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	bare, confined := strings.Split(m.must("python3 $BUILT/calls.py"), "\n"), strings.Split(m.try("python3 $BUILT/calls.py"), "\n")
	if len(bare) < 500 || len(confined) != len(bare) {
		t.Fatalf("got %d lines, want %d:\n%s", len(confined), len(bare), strings.Join(confined, "\n"))
	}
	for i := range bare {
		if confined[i] != bare[i] {
			t.Errorf("got  %s\nwant %s", confined[i], bare[i])
		}
	}
}

// Agents take a snapshot of the user's shell in this way.
func TestAProgramMayTakeTheEnvironmentFromEnv(t *testing.T) {
	t.Parallel()
	newMachine(t).succeeds(`for list in env printenv 'nice env' 'env -0'; do all=$($list | wc -c); done; echo listed`, "listed")
}

func TestOutputMayBeCapturedInADeletedFile(t *testing.T) {
	t.Parallel()
	newMachine(t).succeeds(`exec 3>log 4<log; rm log; (echo captured >/dev/stderr) 2>&3; (echo more >/dev/fd/4) && exit 1; cat <&4`, "captured")
}

func TestGoTest(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.write("project/go.mod", "module example.com/p\n")
	m.write("project/.env", "MODE=test\n")
	m.write("project/p_test.go", `package p
import ("os"; "testing")
func TestSettings(t *testing.T) {
	text, err := os.ReadFile(".env")
	if err != nil || os.WriteFile(t.TempDir()+"/.env", text, 0o600) != nil { t.Fail() }
}`)
	m.succeeds("go test -vet=off -gcflags='all=-N -l' ./...", "ok") // The cache is empty, and not optimising is faster.
}

func TestNpmInstallAndBuild(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.write(".npmrc", "//registry.invalid/:_authToken="+secret+"\n")
	for name, text := range map[string]string{
		"package.json": `{"name":"tool","version":"1.0.0","bin":"cli.js"}`, ".claude/settings.local.json": "{}", "test/id_rsa": "sample", ".env": "A=1",
		"cli.js": "#!/usr/bin/env node\nfs = require('fs'); fs.mkdirSync('dist'); fs.writeFileSync('dist/out.js', 'built')",
	} {
		m.write("source/package/"+name, text)
	}
	m.write("project/package.json", `{"name":"p","scripts":{"build":"rm -rf dist && tool"},"dependencies":{"tool":"file:tool.tgz"}}`)
	m.must("tar czf tool.tgz -C ~/source package")
	m.succeeds("npm install --offline --no-audit --no-update-notifier; npm run --no-update-notifier build; cat dist/out.js", "built")
}

func TestPipInstallInAVenv(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	for name, text := range map[string]string{
		"tool.py": "print('imported')", "tool-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tool\nVersion: 1\n",
		"tool-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", "tool-1.dist-info/RECORD": "",
	} {
		m.write("source/"+name, text)
	}
	m.must("cd ~/source; python3 -m zipfile -c ../project/tool-1-py3-none-any.whl *")
	m.succeeds("python3 -m venv .venv; . .venv/bin/activate; pip install --no-index tool-*.whl; python -c 'import tool'", "imported")
}

func TestGitPushOverSSH(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	// ssh takes its home folder from the list of users, so the scratch one is named.
	m.write(".ssh/config", fmt.Sprintf("Port %d\nIdentityFile %s/.ssh/id_ed25519\nUserKnownHostsFile %[2]s/.ssh/known_hosts\nStrictHostKeyChecking accept-new\n", serveGit(m), m.home))
	m.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[core]\nsshCommand = ssh -F "+m.home+"/.ssh/config\n")
	m.must("git init -q --bare ~/../remote.git")
	m.succeeds(`git init -q -b work; git add .; git commit -qm first; echo more >>README; git stash -q; git stash pop -q; git commit -qam second; git gc -q
		git remote add origin 127.0.0.1:remote.git; git push -u origin work`, "[new branch]")
	expect(t, m.must("git -C ~/../remote.git log --oneline work; cat ~/.ssh/known_hosts"), "second", "ssh-ed25519")
}

// serveGit plants a key, and takes pushes from whoever has it. It returns its port.
func serveGit(m *machine) int {
	_, key, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(key)
	block, _ := ssh.MarshalPrivateKey(key, "")
	m.write(".ssh/id_ed25519", string(pem.EncodeToMemory(block)))
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if string(offered.Marshal()) != string(signer.PublicKey().Marshal()) {
			return nil, io.EOF
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(signer)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	gatetest.Must(m, err)
	m.Cleanup(func() { _ = listener.Close() })
	receive := m.command("git", "receive-pack", m.root+"/remote.git")
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		channel, requests, _ := (<-channels).Accept()
		for request := range requests {
			if _ = request.Reply(true, nil); request.Type == "exec" {
				receive.Stdin, receive.Stdout = channel, channel
				_ = receive.Run()
				_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
				_ = channel.Close()
			}
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}
