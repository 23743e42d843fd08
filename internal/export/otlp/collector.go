package otlp

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/text/headerfile"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
)

const (
	requestTimeout = 30 * time.Second
	maxAnswerBytes = 64 << 10
	maxCause       = 200
)

// collector speaks OTLP over HTTP. Its errors never repeat the URL or a header, which may hold a key.
type collector struct {
	config.OTLP
	client *http.Client
	// notBefore is the time that the last Retry-After header named.
	notBefore time.Time
}

// refusal says that the collector took none of the entries because of what they are, so that others may do better.
type refusal struct{ error }

// post returns how many of a request's count entries the collector dropped, and why.
func (c *collector) post(ctx context.Context, request object, count int) (dropped uint64, cause string, err error) {
	response, body, err := c.exchange(ctx, request)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = fmt.Errorf("the collector is out of reach: %w", withURL.Err)
		}
		return 0, "", err
	}
	var answer struct {
		Message string `json:"message"`
		Partial struct {
			Rejected jsontext.Value `json:"rejectedLogRecords"` // a number, or one in a string
			Message  string         `json:"errorMessage"`
		} `json:"partialSuccess"`
	}
	understood := len(bytes.TrimSpace(body)) == 0 || json.Unmarshal(body, &answer) == nil
	dropped, err = strconv.ParseUint(cmp.Or(strings.Trim(string(answer.Partial.Rejected), `"`), "0"), 10, 64)
	answered := fmt.Sprintf("the collector answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	cause = plain.Shorten(plain.Line(redact.Text(cmp.Or(answer.Partial.Message, answer.Message, "it gives no reason"))), maxCause)
	c.notBefore = retryAfter(response.Header.Get("Retry-After"))
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return 0, "", errors.New(answered + "; it needs valid credentials in header_file") // Its own text may repeat them.
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge:
		return 0, "", refusal{errors.New(answered + ": " + cause)}
	case status/100 != 2:
		return 0, "", errors.New(answered + ": " + cause)
	case !understood || err != nil:
		return 0, "", errors.New(answered + ", but not in OTLP; check the url")
	case dropped >= uint64(count):
		return 0, "", refusal{errors.New("the collector rejects every record: " + cause)}
	}
	return dropped, cause, nil
}

func (c *collector) exchange(ctx context.Context, message object) (*http.Response, []byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := cmp.Or(json.MarshalWrite(packer, message, redact.Lenient()), packer.Close(), c.connect()); err != nil {
		return nil, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, &packed)
	if err == nil && c.HeaderFile != "" {
		err = headerfile.AddTo(request.Header, c.HeaderFile)
	}
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Content-Encoding", "gzip")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	return response, body, err
}

// connect reads the certificates, unless it has done so since [collector.disconnect].
func (c *collector) connect() error {
	if c.client != nil {
		return nil
	}
	settings := &tls.Config{}
	if c.TLSCA != "" {
		text, err := os.ReadFile(c.TLSCA)
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(text) {
			return fmt.Errorf("tls_ca: %w", cmp.Or(err, errors.New(c.TLSCA+" holds no PEM certificate")))
		}
	}
	if c.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return fmt.Errorf("tls_cert and tls_key: %w", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = settings
	// A redirect could take the headers elsewhere, or lead to a login page that answers 200.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.client = &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: stay}
	return nil
}

func (c *collector) disconnect() {
	if c.client != nil {
		c.client.CloseIdleConnections()
		c.client = nil
	}
}

func retryAfter(header string) time.Time {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	at, _ := http.ParseTime(header)
	return at
}
