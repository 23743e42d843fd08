package daemon_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestTCPServesTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // For its certificate, and a client that trusts it.
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	gatetest.Must(t, err)
	scratch := gatetest.New(t, "")
	scratch.Put(t, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	scratch.Put(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))

	d, base := serveTCP(t, scratch, "tls_cert = 'cert.pem'\ntls_key = 'key.pem'")
	if !strings.HasPrefix(base, "https://") {
		t.Fatalf("serving %s", base)
	}
	endpoint{lender.Client(), base, secretOf("near")}.expect(t, "POST /v1/check", bashJSON(d, "cat .env", ""), 200, "secret.dotenv")
}
