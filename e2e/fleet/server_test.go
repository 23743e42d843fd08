//go:build e2e

package fleet_test

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

func TestDemo(t *testing.T) {
	t.Parallel()
	demo := exec.Command(filepath.Join(clitest.Root(), "examples", "fleet", "demo.sh"))
	demo.Env = append(os.Environ(), "ELFHOST="+clitest.Binary(t))
	output, err := demo.CombinedOutput()
	wantText(t, string(output), "laptop denies it", "runner denies it")
	gatetest.Must(t, err)
}

func TestAnOperatorsDay(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "max_payload: 8KB", "a", "b").init()
	wantText(t, r.run("fleet", "init", "--max-age", "7d", "--max-size", "1GB"), "7 days or 1.0 GB")
	wantText(t, r.run("fleet", "init"), "7 days or 1.0 GB")
	gatetest.Must(t, os.WriteFile(r.file("blank.toml"), []byte("\n"), 0o600))
	_, err := r.try("fleet", "publish", "--key", r.file("fleet.key"), "--settings", r.file("blank.toml"))
	wantText(t, fmt.Sprint(err), "blank.toml is empty")
	_, err = r.try("fleet", "init", "--replicas", "3")
	wantText(t, fmt.Sprint(err), "3 replicas need a cluster")
	a, b := r.join("a", "labels.env = 'prod'\n[firewall]\nobserve = true"), r.join("b", "")

	r.publish(wasmfile.AppendCustom(rule("1"), "padding", make([]byte, 50_000)))
	r.publish(rule("2"), "--label", "env=prod")
	r.publish(rule("3"), "--shadow")
	a.awaitRule("deploy", "acme.2")
	b.awaitRule("deploy", "acme.1")
	r.awaitHealth("a", "no-hook")
	wantText(t, r.run("fleet", "status"), "a     2        3", "env=prod", "a: ignores config.toml: line", "firewall.observe")
	status, _ := run(t, a.Scratch, "status")
	wantText(t, string(status), "2 (enforced) for nodes with env=prod", "Ignored")
	verdict, _ := run(t, a.Scratch, "check", "deploy")
	wantText(t, string(verdict), "acme.2")

	_, err = b.check("echo " + strings.Repeat("many words ", 3000)) // Its record is larger than max_payload.
	gatetest.Must(t, err)
	r.awaitForwarded(a, b)
	r.compareLogs([]*node{a, b})
	wantText(t, r.run("audit", "list", "--fleet", "--node", "b", "--since", "1h", "--verdict", "deny", "--csv"), "node,seq,", "\nb,")
	gatetest.Must(t, os.WriteFile(r.file("candidate.wasm"), wasmtest.Firewall("acme", "4"), 0o600))
	wantText(t, r.run("replay", "--fleet", r.file("candidate.wasm")), "acme.1", "a record ", "deploy")

	wantText(t, r.run("fleet", "rollback", "--key", r.file("fleet.key")), "Restored release 1 as 4 (enforced) for nodes with env=prod")
	a.awaitRule("deploy", "acme.1")

	// The broker loses everything, and a node its log.
	r.servers[0].kill()
	a.awaitFailure("out of reach")
	gatetest.Must(t, os.RemoveAll(r.file("server0")))
	b.kill()
	gatetest.Must(t, os.RemoveAll(b.Dir.Audit()))
	b.start()
	b.awaitRule("deploy", "acme.1")
	r.servers[0].start()
	retry(t, "fleet init works", func() error { _, err := r.try("fleet", "init"); return err })
	r.awaitForwarded(a, b)
	r.compareLogs([]*node{a, b})
	r.publish(rule("5"))
	a.awaitRule("deploy", "acme.5")

	_, err = a.check("echo last words")
	gatetest.Must(t, err)
	gatetest.Must(t, a.client.Stop(t.Context()))
	r.awaitHealth("a", "stopped")
	wantText(t, r.run("audit", "list", "--fleet", "--node", "a", "-n", "2"), "NODE", "last words")
}

func (n *node) awaitFailure(text string) {
	gatetest.Eventually(n.t, n.name+" reports "+text, func() bool {
		status, _ := n.client.Status(n.t.Context())
		return slices.ContainsFunc(status.Services, func(s api.Service) bool { return strings.Contains(s.Error, text) })
	})
}

func TestTLSAndRefusedLogins(t *testing.T) {
	t.Parallel()
	// Its certificate is for 127.0.0.1.
	donor, folder := httptest.NewTLSServer(nil), t.TempDir()
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	gatetest.Must(t, err)
	certFile, keyFile := filepath.Join(folder, "server.crt"), filepath.Join(folder, "server.key")
	gatetest.Must(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), 0o600))
	gatetest.Must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))

	r := newRig(t, 1, fmt.Sprintf("tls { cert_file: %q, key_file: %q }", certFile, keyFile), "a", "b", "c")
	r.url = strings.Replace(r.url, "nats://", "tls://", 1)
	r.more = fmt.Sprintf("tls_ca = %q", certFile)
	r.init().publish(rule("1"))
	r.join("a", "").awaitRule("deploy", "acme.1")

	_, err = run(t, r.machine("a", ""), "fleet", "status")
	wantText(t, fmt.Sprint(err), "need an operator's")
	gatetest.Must(t, os.WriteFile(r.file("passwords/b"), []byte(rand.Text()), 0o600))
	r.join("b", "").awaitFailure("uthorization")
	r.more = ""
	r.join("c", "").awaitFailure("certificate")
}
