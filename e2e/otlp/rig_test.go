//go:build e2e

// Package otlp_test has daemons export to the program in ./collector, which must be on PATH.
package otlp_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// entry is a log record as the collector prints it.
type entry struct {
	Resource, Attributes  map[string]any
	Body, Severity, Event string
	Time                  time.Time
}

// collector keeps its address and its output when it is started again.
type collector struct {
	t               *testing.T
	folder, address string
	stop            func()
}

var portsTried atomic.Int64

// newCollector does not start it. settings are added to its receiver's.
func newCollector(t *testing.T, settings string) *collector {
	c := &collector{t: t, folder: t.TempDir(), stop: func() {}}
	// The port is below the ephemeral ones, which any connection could take while the collector is down.
	gatetest.Eventually(t, "a port is free", func() bool {
		c.address = fmt.Sprint("127.0.0.1:", 10_000+(os.Getpid()*100+int(portsTried.Add(1)))%20_000)
		listener, err := net.Listen("tcp", c.address)
		return err == nil && listener.Close() == nil
	})
	gatetest.Must(t, os.WriteFile(filepath.Join(c.folder, "config.yaml"), fmt.Appendf(nil, `
receivers: {otlp: {protocols: {http: {endpoint: %q, %s}}}}
exporters: {stdout: {}}
service: {pipelines: {logs: {receivers: [otlp], exporters: [stdout]}}}
`, c.address, settings), 0o600))
	t.Cleanup(func() { c.stop() })
	return c
}

func (c *collector) start() {
	output, err := os.OpenFile(filepath.Join(c.folder, "output"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	gatetest.Must(c.t, err)
	defer func() { _ = output.Close() }()
	process := exec.Command("collector", "--config", "config.yaml")
	process.Dir, process.Stdout, process.Stderr = c.folder, output, os.Stderr
	gatetest.Must(c.t, process.Start())
	c.stop = func() { _, _ = process.Process.Kill(), process.Wait() }
	gatetest.Eventually(c.t, "the collector listens", func() bool {
		connection, err := net.Dial("tcp", c.address)
		return err == nil && connection.Close() == nil
	})
}

func (c *collector) entries() (entries []entry) {
	output, err := os.ReadFile(filepath.Join(c.folder, "output"))
	gatetest.Must(c.t, err)
	for line := range bytes.Lines(output[:bytes.LastIndexByte(output, '\n')+1]) {
		var e entry
		gatetest.Must(c.t, json.Unmarshal(line, &e))
		entries = append(entries, e)
	}
	return entries
}

// selfSigned writes a certificate for loopback that is its own CA, and its key.
func selfSigned(t *testing.T) (cert, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	gatetest.Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	gatetest.Must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	gatetest.Must(t, err)
	cert, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	gatetest.Must(t, os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	gatetest.Must(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	return cert, key
}
