//go:build e2e

package otlp_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

// machine is a scratch home, whose daemon starts on demand.
type machine struct {
	gatetest.Scratch
	t      *testing.T
	client client.Client
}

func newMachine(t *testing.T, config string) machine {
	scratch := gatetest.New(t, config)
	m := machine{scratch, t, client.Client{Place: scratch.Place, Admin: true}}
	m.run("audit", "verify")
	return m
}

func (m machine) run(args ...string) string {
	output, _ := clitest.Command(m.t, m.Scratch, args...).CombinedOutput() // Tests look at the text.
	return string(output)
}

func (m machine) check(command string) {
	_, err := m.client.Check(m.t.Context(), elfhost.Request{Call: m.Bash(command), Session: "s1", Mode: permission.BypassPermissions})
	gatetest.Must(m.t, err)
}

func (m machine) await(what string, holds func(api.Status) bool) (status api.Status) {
	m.t.Helper()
	gatetest.Eventually(m.t, what, func() bool {
		var err error
		status, err = m.client.Status(m.t.Context())
		return err == nil && status.Export != nil && holds(status)
	})
	return status
}

func (m machine) awaitFailure(cause string) api.Status {
	m.t.Helper()
	return m.await("the export fails with "+cause, func(s api.Status) bool { return strings.Contains(fmt.Sprint(s.Faults()), cause) })
}

func (m machine) awaitSent() api.Status {
	m.t.Helper()
	return m.await("all is sent", func(s api.Status) bool { return s.Export.Lag == 0 && s.Audit.Queued == 0 && len(s.Faults()) == 0 })
}

func (m machine) metrics() string {
	dial := func(string, string) (net.Conn, error) { return net.Dial("unix", m.Dir.Socket()) }
	token, err := os.ReadFile(m.Dir.AdminToken())
	gatetest.Must(m.t, err)
	request, err := http.NewRequest(http.MethodGet, "http://elfhost/metrics", nil)
	gatetest.Must(m.t, err)
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	response, err := (&http.Transport{Dial: dial, DisableKeepAlives: true}).RoundTrip(request)
	gatetest.Must(m.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	gatetest.Must(m.t, err)
	return string(text)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// wantChain checks that the collector has each record once, in order and unchanged, at least as far as head.
func wantChain(t *testing.T, entries []entry, head string) {
	t.Helper()
	chain := audit.Verifier{Head: head}
	for _, e := range entries {
		gatetest.Must(t, chain.Add([]byte(e.Body)))
	}
	if report, err := chain.Finish(); err != nil || report.First != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestAnOutageWithRetentionAndACrashLosesNothing(t *testing.T) {
	t.Parallel()
	c := newCollector(t, "")
	c.start()
	m := newMachine(t, fmt.Sprintf("[audit]\nmax_age = '1s'\nmax_size = '1KB'\n[audit.otlp]\nurl = 'http://%s'", c.address))
	m.check("cat .env # \"é\u2028<\x1b")
	sent := m.awaitSent()
	entries := c.entries()
	denial := entries[slices.IndexFunc(entries, func(e entry) bool { return e.Attributes["elfhost.verdict"] == "deny" })]
	record, err := audit.Parse([]byte(denial.Body))
	if err != nil || !denial.Time.Equal(record.Time) || denial.Event != "elfhost.firewall_block" || denial.Severity == "Unspecified" {
		t.Errorf("got %+v, %v", denial, err)
	}
	wantText(t, fmt.Sprint(denial.Resource, denial.Attributes), "service.name:elfhost", "service.instance.id:"+sent.Audit.Log, "host.name:",
		"elfhost.rule:secret.dotenv", "elfhost.tool:Bash", "session.id:s1", "log.record.uid:"+record.Hash, fmt.Sprint("elfhost.seq:", record.Seq))

	m.run("stop") // Killing the collector between a record and its answer would rightly double the record.
	c.stop()
	m.run("audit", "verify")
	for i := range 300 {
		m.check(fmt.Sprint("echo ", i, strings.Repeat(" word", 300)))
	}
	down := m.awaitFailure("out of reach")
	wantText(t, m.run("status"), "lag 30", "otlp: FAILING", "failing: otlp")
	wantText(t, m.metrics(), "elfhost_audit_export_lag 30")
	gatetest.Must(t, syscall.Kill(down.PID, syscall.SIGKILL))
	gatetest.Eventually(t, "a new daemon serves", func() bool { return strings.Contains(m.run("audit", "verify"), "intact") })
	m.awaitFailure("out of reach")

	c.start()
	m.await("retention removes what was sent", func(s api.Status) bool { return s.Audit.First > 300 })
	m.check("echo last")
	last := m.await("the last record is written", func(s api.Status) bool { return s.Audit.Queued == 0 })
	m.run("stop")
	wantChain(t, c.entries(), last.Audit.Head)
}

func TestAPrivateCAAndAClientCertificate(t *testing.T) {
	t.Parallel()
	serverCert, serverKey := selfSigned(t)
	cert, key := selfSigned(t)
	c := newCollector(t, fmt.Sprintf("tls: {cert_file: %q, key_file: %q, client_ca_file: %q}", serverCert, serverKey, cert))
	c.start()
	m := newMachine(t, "")
	m.check("echo before")
	config := fmt.Sprintf("[audit.otlp]\nurl = 'https://%s'\n", c.address)
	m.Put(t, "config.toml", []byte(config))
	m.awaitFailure("failed to verify certificate")
	m.Put(t, "config.toml", fmt.Appendf(nil, "%stls_ca = %q\ntls_cert = %q\ntls_key = %q", config, serverCert, cert, key))
	sent := m.awaitSent()
	wantChain(t, c.entries(), sent.Audit.Head)
	wantText(t, m.run("check", "cat "+key), "deny")
}

func TestATokenAndASizeLimit(t *testing.T) {
	t.Parallel()
	c := newCollector(t, "max_request_body_size: 20000")
	c.start()
	relay := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", c.address }}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer renewed" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		relay.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	m := newMachine(t, fmt.Sprintf("[audit.otlp]\nurl = %q\nheader_file = 'otlp.headers'", front.URL))
	m.Put(t, "otlp.headers", []byte("Authorization: Bearer expired\n"))
	for i := range 40 {
		if m.check(fmt.Sprint("echo ", i)); i == 20 {
			m.check("echo " + strings.Repeat("long ", 5000))
		}
	}
	m.awaitFailure("401")
	m.Put(t, "otlp.headers", []byte("\ufeff# From Notepad\r\nAuthorization: Bearer renewed\r\n"))
	sent, entries := m.awaitSent(), c.entries()
	notes := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !strings.HasPrefix(e.Body, "the collector refused") })
	if uint64(len(entries)) != sent.Audit.Last || len(notes) != 1 || notes[0].Attributes["elfhost.verdict"] != "pass" {
		t.Errorf("of %d records, %d arrived, with the notes %+v", sent.Audit.Last, len(entries), notes)
	}
	wantText(t, m.run("status"), "lag 0, 1 missed", "too large")
	wantText(t, m.metrics(), "elfhost_audit_export_missed_total 1")
}
