//go:build e2e

// Package registry_test ships a plugin through a real registry, and checks keys and signatures
// against the minisign tool. .ci/suites/registry installs both.
package registry_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// person has a scratch home, and works in its project.
type person struct {
	gatetest.Scratch
	t *testing.T
}

func newPerson(t *testing.T, config string) person { return person{gatetest.New(t, config), t} }

func (p person) write(name string, data []byte) {
	p.t.Helper()
	name = filepath.Join(p.Workspace, name)
	gatetest.Must(p.t, os.MkdirAll(filepath.Dir(name), 0o700))
	gatetest.Must(p.t, os.WriteFile(name, data, 0o600))
}

func (p person) read(name string) []byte {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(p.Workspace, name))
	gatetest.Must(p.t, err)
	return data
}

func (p person) expect(command *exec.Cmd, status int, want string) string {
	p.t.Helper()
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status || !bytes.Contains(output, []byte(want)) {
		p.t.Fatalf("%q: %v, want status %d and %q:\n%s", command.Args[1:], err, status, want, output)
	}
	return string(output)
}

func (p person) elfhost(status int, want string, args ...string) string {
	p.t.Helper()
	return p.expect(clitest.Command(p.t, p.Scratch, args...), status, want)
}

func (p person) minisign(password, want string, args ...string) {
	p.t.Helper()
	command := exec.Command("minisign", args...)
	command.Dir, command.Env, command.Stdin = p.Workspace, clitest.Env(p.Scratch), strings.NewReader(password+"\n"+password+"\n")
	p.expect(command, 0, want)
}

// logIn stores what docker login would.
func (p person) logIn(registry, password string) {
	login := base64.StdEncoding.EncodeToString([]byte("acme:" + password))
	p.write("../.docker/config.json", fmt.Appendf(nil, `{"auths":{%q:{"auth":%q}}}`, registry, login))
}

func startRegistry(t *testing.T, password string) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	gatetest.Must(t, err)
	address = listener.Addr().String()
	gatetest.Must(t, listener.Close())
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	gatetest.Must(t, err)
	admin := newPerson(t, "")
	admin.write("users", append([]byte("acme:"), hash...))
	admin.write("config.yml", fmt.Appendf(nil, `{version: 0.1, http: {addr: %q}, storage: {filesystem: {rootdirectory: %q}},
  auth: {htpasswd: {realm: test, path: users}}}`, address, admin.Workspace))
	server := exec.CommandContext(t.Context(), "docker-registry", "serve", "config.yml")
	server.Dir, server.Env = admin.Workspace, clitest.Env(admin.Scratch)
	gatetest.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	gatetest.Eventually(t, "the registry listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return address
}

// release is as large as a plugin written in Go.
func release() []byte {
	wasm := wasmtest.FirewallIf("acme", "1.0.0", "deploy", sdk.Finding{Verdict: sdk.Deny, Rule: "acme.deploy", Reason: "not from here"})
	return wasmfile.AppendCustom(wasm, "padding", make([]byte, 5<<20))
}

func TestShipThroughARegistry(t *testing.T) {
	registry, vendor := startRegistry(t, "right"), newPerson(t, "")
	repository := "oci://" + registry + "/rules/acme"
	vendor.write("acme.wasm", release())
	vendor.elfhost(0, "elfhost.pub", "plugin", "keygen")
	vendor.elfhost(1, "docker login", "plugin", "push", "acme.wasm", repository+":unsigned")
	vendor.logIn(registry, "right")
	vendor.elfhost(0, "not signed", "plugin", "push", "acme.wasm", repository+":unsigned")
	vendor.elfhost(0, "Signed", "plugin", "sign", "acme.wasm")
	_, pinned, _ := strings.Cut(vendor.elfhost(0, repository+"@sha256:", "plugin", "push", "acme.wasm", repository+":1.0.0"), "Pushed acme 1.0.0: ")

	public, err := signing.ReadPublicKey(filepath.Join(vendor.Workspace, "elfhost.pub"))
	gatetest.Must(t, err)
	operator := newPerson(t, fmt.Sprintf(`trust = {required = true, keys = [{key = %q, plugins = ["acme"]}]}`, public))
	operator.logIn(registry, "wrong")
	operator.elfhost(1, "docker login", "plugin", "install", repository+":1.0.0")
	operator.logIn(registry, "right")
	operator.elfhost(1, "check the repository and the tag", "plugin", "install", repository+":9.9.9")
	operator.elfhost(1, "not signed", "plugin", "install", repository+":unsigned")
	operator.elfhost(0, "pass", "check", "make deploy")
	operator.elfhost(0, "Verified acme 1.0.0", "plugin", "verify", strings.TrimSpace(pinned))
	operator.elfhost(0, "Installed acme 1.0.0 (enforced): "+host.Digest(vendor.read("acme.wasm")), "plugin", "install", repository+":1.0.0")
	operator.elfhost(2, "acme.deploy", "check", "make deploy")
}

func TestMinisignAgrees(t *testing.T) {
	for _, password := range []string{"", "correct horse"} {
		p := newPerson(t, "")
		p.write("password", []byte(password+"\r\n"))
		p.write("body.wasm", release())
		ours, theirs := []string{"--password-file", "password"}, []string{"-G", "-s", "theirs.key", "-p", "theirs.pub"}
		if password == "" {
			ours, theirs = nil, append(theirs, "-W")
		}
		p.elfhost(0, "ours.pub", append([]string{"plugin", "keygen", "ours"}, ours...)...)
		p.minisign(password, "theirs.pub", theirs...)
		if password != "" {
			p.elfhost(1, "--password-file", "plugin", "sign", "body.wasm", "--key", "ours.key")
		}
		// With either's key, both make the very same signature, and minisign accepts it.
		for _, key := range []string{"ours", "theirs"} {
			p.elfhost(0, "Signed", append([]string{"plugin", "sign", "body.wasm", "-o", "signed.wasm", "--key", key + ".key"}, ours...)...)
			p.minisign(password, "", "-S", "-m", "body.wasm", "-s", key+".key", "-t", "elfhost-plugin v1 acme 1.0.0")
			if !bytes.Equal(p.read("signed.wasm"), wasmfile.AppendCustom(release(), "elfhost.signature", p.read("body.wasm.minisig"))) {
				t.Errorf("with %s.key, the signatures differ", key)
			}
			p.minisign("", "verified", "-V", "-m", "body.wasm", "-p", key+".pub")
			p.elfhost(0, "Verified", "plugin", "verify", "signed.wasm", "--key", key+".pub")
		}
	}
}
