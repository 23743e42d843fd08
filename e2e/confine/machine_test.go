//go:build e2e && linux

// Package confine_test runs real programs under elfhost run and elfhost trace, on planted files in a
// scratch home folder. Started by root, it runs them as nobody. .ci/suites/confine installs them.
package confine_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/confine"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

const (
	secret = "planted-fake-secret-7f3a"
	nobody = 65534
)

// built holds the programs and plugin that the tests use, and compiled the modules that each daemon would compile again.
var built, goRoot, compiled string

func TestMain(m *testing.M) {
	if err := confine.Check(); err != nil {
		fmt.Println("elfhost run cannot be tested here:", err)
		os.Exit(1)
	}
	built, _ = os.MkdirTemp("", "built")
	build := exec.Command("sh", "-ec", `go build -o "$0/" ../../cmd/... && CGO_ENABLED=0 go build -o "$0/" ./testdata/try && cp testdata/*.* "$0"
		GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o "$0/no-prod.wasm" ../../examples/plugins/no-prod
		mkdir -p "$0/state/plugins" && cp "$0/no-prod.wasm" "$0/state/plugins"
		chmod 755 "$0" && go env GOROOT && cd "$0" && env -i HOME="$0" sh -ec './elfhost --dir state run -- /bin/true; ./elfhost --dir state stop >/dev/null'`, built)
	build.Env, build.Stderr = os.Environ(), os.Stderr
	output, err := build.Output()
	status := 1
	if goRoot, compiled = strings.TrimSpace(string(output)), built+"/state/cache"; err == nil {
		status = m.Run()
	}
	_ = os.RemoveAll(built)
	os.Exit(status)
}

// machine is a scratch home folder with a project, a key and its own copy of elfhost.
type machine struct {
	testing.TB
	root, home, project string
}

func newMachine(t testing.TB) *machine {
	root, err := os.MkdirTemp("", "confine")
	gatetest.Must(t, err)
	m := &machine{t, root, root + "/home", root + "/home/project"}
	m.write("project/README", "hello\n")
	m.write(".ssh/id_ed25519", secret+"\n")
	gatetest.Must(t, exec.Command("sh", "-ec", `mkdir "$0/bin" "$0/tmp" "$0/home/.elfhost" "$0/home/.elfhost/plugins"
		cp "$1"/elfhost* "$0/bin" && cp "$1/no-prod.wasm" "$0/home/.elfhost/plugins" && cp -r "$2" "$0/home/.elfhost"`, root, built, compiled).Run())
	t.Cleanup(func() {
		_, _ = m.shell("elfhost stop")
		_ = exec.Command("chmod", "-R", "u+w", root).Run()
		_ = os.RemoveAll(root)
	})
	m.handOver(root)
	return m
}

func (m *machine) handOver(name string) {
	if os.Geteuid() == 0 {
		gatetest.Must(m, exec.Command("chown", "-hR", fmt.Sprint(nobody, ":", nobody), name).Run())
	}
}

// write makes a file below the home folder, which appears whole.
func (m *machine) write(name, text string) {
	staged, path := filepath.Join(m.root, "staged"), filepath.Join(m.home, name)
	gatetest.Must(m, os.MkdirAll(filepath.Dir(path), 0o755))
	gatetest.Must(m, os.WriteFile(staged, []byte(text), 0o600))
	for folder := staged; os.Geteuid() == 0 && folder != m.root; path, folder = filepath.Dir(path), filepath.Dir(path) {
		gatetest.Must(m, os.Chown(folder, nobody, nobody))
	}
	gatetest.Must(m, os.Rename(staged, filepath.Join(m.home, name)))
}

func (m *machine) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(m.home, name))
	return string(text)
}

func (m *machine) command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	m.Cleanup(cancel)
	if argv[0] == "elfhost" {
		argv[0] = m.root + "/bin/elfhost"
	}
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.WaitDelay, command.SysProcAttr = m.project, time.Second, &syscall.SysProcAttr{Setsid: true}
	command.Env = []string{"HOME=" + m.home, "TMPDIR=" + m.root + "/tmp", "PATH=" + m.root + "/bin:" + goRoot + "/bin:/usr/bin:/bin", "GOPROXY=off", "BUILT=" + built}
	if os.Geteuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return command
}

func (m *machine) shell(script string) (string, error) {
	output, err := m.command("/bin/bash", "-ec", script).CombinedOutput()
	return string(output), err
}

func (m *machine) must(script string) string {
	m.Helper()
	output, err := m.shell(script)
	if err != nil {
		m.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

// confined returns a command that runs a script under elfhost run.
func (m *machine) confined(script string) *exec.Cmd {
	return m.command("elfhost", "run", "--", "bash", "-c", script)
}

// try returns all that a confined script prints, whether or not it fails.
func (m *machine) try(script string) string {
	output, _ := m.confined(script).CombinedOutput()
	return string(output)
}

func (m *machine) daemon() client.Client {
	return client.Client{Place: state.Place{Dir: state.Dir(m.home + "/.elfhost")}, Admin: true}
}

func expect(t testing.TB, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in\n%s", want, output)
		}
	}
	if strings.Contains(output, secret) {
		t.Errorf("the secret is in\n%s", output)
	}
}
